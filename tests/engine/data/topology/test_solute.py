import mdtraj as md
import numpy as np
import pytest

from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, list_atoms, list_symbols, write_gro
from tests.support.molecules import create_topology
from tests.support.structures import extend_bond

WATER = np.array([[0, 0, 0], [0.096, 0, 0], [-0.024, 0.093, 0]])


@pytest.fixture
def solvated_frames(frames):
    def create_static_residue(positions, symbols, name):
        return md.Trajectory(np.tile(positions, (len(frames), 1, 1)), create_topology(symbols, [], name))

    water = create_static_residue(2 + WATER, "OHH", "HOH")
    return frames.stack(water).stack(create_static_residue([[3, 3, 3]], ["Na"], "NA"))


def test_water_and_free_ions_are_dropped(solvated_frames, frames):
    dataset = load_input(solvated_frames)
    assert_same_molecule(dataset, frames)
    assert dataset.notes == ("Kept 22 of 26 atoms; dropped atoms of HOH, NA.",)


def test_selection_can_include_solvent(solvated_frames):
    assert load_input(solvated_frames, select="water or mass > 2").frames.n_atoms == 14


@pytest.mark.parametrize("residue_name", ["LYSH", "ASH", "DALA", "C", "PEO", "SOL"])
def test_bonded_residues_are_kept_under_any_name(chain, tmp_path, residue_name):
    atoms = [(number, residue_name if name == "ALA" else name, atom) for number, name, atom in list_atoms(chain)]
    dataset = load_input(write_gro(tmp_path / "chain.gro", atoms, chain.xyz))
    assert_same_molecule(dataset, chain)


def test_only_bound_ions_and_ligands_are_kept(frames, tmp_path, rng):
    carbon, oxygen = frames.topology.select("resname ACE and name C O")
    second_carbon, second_oxygen = frames.topology.select("resname ALA and name C O")
    bound_ligand = (
        extend_bond(frames, second_carbon, second_oxygen, 0.3),
        extend_bond(frames, second_carbon, second_oxygen, 0.413),
    )
    atoms = [*list_atoms(frames), (4, "ZN", "ZN"), (5, "CMO", "C"), (5, "CMO", "O")]
    parts = [frames.xyz, extend_bond(frames, carbon, oxygen, 0.21), *bound_ligand]
    for number in range(6, 60, 3):
        atoms += [(number, "ZN", "ZN"), (number + 1, "CMO", "C"), (number + 1, "CMO", "O")]
        atoms += [(number + 2, "T4P", name) for name in ("OW", "HW1", "HW2")]
        offsets = [np.zeros((1, 3)), np.array([[0, 0, 0], [0.113, 0, 0]]), WATER]
        parts += [rng.uniform(3, 9, (len(frames), 1, 3)) + offset for offset in offsets]
    dataset = load_input(write_gro(tmp_path / "complex.gro", atoms, np.hstack(parts)))
    assert dataset.input_atom_indices.tolist() == list(range(25))
    assert list_symbols(dataset.frames)[22:] == ["Zn", "C", "O"]
