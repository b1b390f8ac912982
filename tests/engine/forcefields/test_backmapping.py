import mdtraj as md
import numpy as np
import pytest

from engine.forcefields.backmapping import Backmapper
from engine.forcefields.mapping import BeadMapping

FRAME_COUNT = 20


def reconstruct_trajectory(mapping):
    backmapper = Backmapper(mapping)
    rng = np.random.default_rng(0)
    trajectory = mapping.trajectory[:FRAME_COUNT]
    trajectory.xyz = np.array(
        [backmapper.reconstruct_atoms(centers, mapping.mean_box, rng) for centers in mapping.centers[:FRAME_COUNT]]
    )
    return trajectory


@pytest.fixture(scope="module")
def reconstructed(water_mapping):
    return reconstruct_trajectory(water_mapping)


def test_beads_are_centers_of_mass(reconstructed, water_mapping):
    np.testing.assert_allclose(BeadMapping(reconstructed).centers, water_mapping.centers[:FRAME_COUNT], atol=1e-6)


def test_hydrogen_bond_peak_matches_data(reconstructed, water):
    pairs = water.topology.select_pairs("name O", "element H")
    _, expected = md.compute_rdf(water, pairs, (0.15, 0.23), n_bins=1)
    _, actual = md.compute_rdf(reconstructed, pairs, (0.15, 0.23), n_bins=1)
    assert actual == pytest.approx(expected, rel=0.2)


def test_bonds_are_preserved_if_molecules_are_not_contiguous(water):
    """The topology lists all oxygens, and then all hydrogens."""
    order = np.argsort([atom.element.symbol != "O" for atom in water.topology.atoms], kind="stable")
    topology = md.Topology()
    residue = topology.add_residue("HOH", topology.add_chain())
    atoms = {
        atom.index: topology.add_atom(atom.name, atom.element, residue) for atom in map(water.topology.atom, order)
    }
    for first, second in water.topology.bonds:
        topology.add_bond(atoms[first.index], atoms[second.index])
    reordered = md.Trajectory(water.xyz[:, order], topology, None, water.unitcell_lengths, water.unitcell_angles)

    bonds = [(first.index, second.index) for first, second in topology.bonds]
    bond_lengths = md.compute_distances(reconstruct_trajectory(BeadMapping(reordered)), bonds, periodic=False)
    np.testing.assert_allclose(bond_lengths, 0.1, atol=0.002)
