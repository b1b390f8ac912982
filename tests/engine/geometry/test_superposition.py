import mdtraj as md
import numpy as np

from engine.geometry.superposition import superpose_positions


def test_rmsd_matches_mdtraj_including_a_mirror_image(training):
    reference_positions = training.xyz[0]
    frames = training[1:20] + md.Trajectory(-reference_positions, training.topology)
    superposed = superpose_positions(frames.xyz.astype(float), reference_positions)
    rmsd = np.sqrt(((superposed - reference_positions) ** 2).sum(axis=2).mean(axis=1))
    np.testing.assert_allclose(rmsd, md.rmsd(frames, training[0]), atol=1e-5)
