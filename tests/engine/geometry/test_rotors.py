import mdtraj as md
import numpy as np

from engine.geometry.rotors import ThreefoldRotors

ALANINE_METHYL_QUARTET = [11, 10, 8, 6]


def compute_resultant_length(frames):
    return abs(np.exp(1j * md.compute_dihedrals(frames, [ALANINE_METHYL_QUARTET])).mean())


def test_canonical_order_makes_methyl_dihedral_unimodal(training):
    rotors = ThreefoldRotors(training.topology)
    positions = rotors.canonicalize_hydrogens(training.xyz, rotors.fit_phases(training.xyz))
    assert compute_resultant_length(training) < 0.2
    assert compute_resultant_length(md.Trajectory(positions, training.topology)) > 0.9
