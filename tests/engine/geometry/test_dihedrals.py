import mdtraj as md
import numpy as np
import pytest

from engine.geometry.dihedrals import find_named_dihedrals
from tests.support.molecules import create_topology


@pytest.mark.parametrize(("name", "compute_expected"), [("φ ALA2", md.compute_phi), ("ψ ALA2", md.compute_psi)])
def test_backbone_quartets_match_mdtraj(training, name, compute_expected):
    (expected_quartet,), _ = compute_expected(training[0])
    np.testing.assert_array_equal(find_named_dihedrals(training[0])[name], expected_quartet)


@pytest.mark.parametrize(("last_position", "expected"), [([0.35, 0, 0.14], ["LIG1 C1–C2"]), ([0.45, 0, 0], [])])
def test_collinear_atoms_define_no_dihedral(last_position, expected):
    positions = np.array([[0.1, 0.14, 0], [0.15, 0, 0], [0.3, 0, 0], last_position])
    structure = md.Trajectory(positions, create_topology("CCCC", [(0, 1), (1, 2), (2, 3)]))
    assert list(find_named_dihedrals(structure)) == expected
