import mdtraj as md
import numpy as np

from engine.geometry.bond_graph import get_bond_pairs
from engine.geometry.distances import compute_distances, compute_gyration_radii
from tests.support.molecules import wrap_into_box


def test_minimum_image_distances_match_mdtraj(frames):
    wrapped = wrap_into_box(frames, angles=(70, 80, 65))
    bonds = get_bond_pairs(frames.topology)
    distances = compute_distances(wrapped.xyz, bonds, wrapped.unitcell_vectors)
    np.testing.assert_allclose(distances, md.compute_distances(wrapped, bonds), atol=1e-6)


def test_gyration_radii_match_mdtraj(frames):
    np.testing.assert_allclose(compute_gyration_radii(frames.xyz.astype(float)), md.compute_rg(frames), atol=1e-6)
