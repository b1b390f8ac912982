import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.geometry.bond_graph import get_bond_pairs, label_molecules
from engine.simulation.alanine import build_capped_alanine
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, list_atoms, list_symbols, write_gro, write_pdb, write_xyz
from tests.support.molecules import create_ethylbenzene
from tests.support.structures import add_noise


def test_missing_bonds_are_inferred():
    assert_same_molecule(load_input(create_ethylbenzene(has_bonds=False)), create_ethylbenzene())


def test_overlong_peptide_bond_is_opened(rng):
    chain = build_capped_alanine(3)
    positions = chain.xyz + rng.normal(0, 0.001, (12, chain.n_atoms, 3))
    positions[:, chain.topology.select("resid >= 3")] += 1
    assert load_input(positions, chain).notes == ("Opened a gap in the chain: ALA3-C – ALA4-N.",)


def test_haem_iron_is_bonded_and_atom_na_is_nitrogen(tmp_path):
    square = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])
    atoms = [(1, "HEM", name) for name in ("FE", "NA", "NB", "NC", "ND", "CAA", "CAB", "CAC", "CAD")]
    positions = add_noise(np.vstack([np.zeros(3), 0.2 * square, 0.338 * square]))
    frames = load_input(write_pdb(tmp_path / "haem.pdb", atoms, positions)).frames
    assert list_symbols(frames) == ["Fe", *"NNNNCCCC"]
    assert not label_molecules(frames.topology).any()


def test_hydrogen_names_that_differ_from_the_template_are_accepted(frames, tmp_path):
    swapped_names = {"HA": "HB1", "HB1": "HA"}
    atoms = [(number, residue, swapped_names.get(name, name)) for number, residue, name in list_atoms(frames)]
    assert_same_molecule(load_input(write_gro(tmp_path / "frames.gro", atoms, frames.xyz)), frames)


@given(seed=st.integers(0, 2**32))
def test_inferred_bonds_are_independent_of_atom_order(training, tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    frames = training[rng.choice(1000, 10, replace=False)]
    order = rng.permutation(22)
    path = write_xyz(
        tmp_path_factory.mktemp("xyz") / "frames.xyz", np.array(list_symbols(frames))[order], frames.xyz[:, order]
    )
    bonds = order[get_bond_pairs(load_input(path).frames.topology)]
    np.testing.assert_array_equal(np.unique(np.sort(bonds, axis=1), axis=0), get_bond_pairs(frames.topology))
