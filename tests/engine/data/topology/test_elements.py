import warnings

import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from engine.observables.backbone import Phi
from tests.support.datasets import BULK_REQUIREMENTS, load_input
from tests.support.input_files import assert_same_molecule, list_masses, list_symbols, write_dump, write_gro, write_pdb
from tests.support.structures import add_noise, create_perchlorate_file


def create_substituted_benzene(length):
    ring = np.column_stack([np.cos(np.arange(6) * np.pi / 3), np.sin(np.arange(6) * np.pi / 3), np.zeros(6)])
    return add_noise(np.vstack([0.139 * ring, (0.139 + length) * ring[:1], 0.247 * ring[1:]]))


@pytest.mark.parametrize("is_read_by_mdtraj", [False, True])
def test_metal_like_names_need_no_element_column(frames, tmp_path, is_read_by_mdtraj):
    names = {"H": ["HG1", "HE2", "HO"], "C": ["CA", "CD", "CL", "CE1", "CO"], "N": ["NE", "NA"], "O": ["OS"]}
    atoms = [
        (1, "ALAD", names[symbol][index % len(names[symbol])]) for index, symbol in enumerate(list_symbols(frames))
    ]
    path = write_pdb(tmp_path / "charmm.pdb", atoms, frames.xyz)
    with warnings.catch_warnings(action="ignore"):
        dataset = load_input(md.load(path) if is_read_by_mdtraj else path)
    assert_same_molecule(dataset, frames)
    phi = Phi(dataset.frames[0]).compute_values(dataset.frames)
    np.testing.assert_allclose(phi, np.degrees(md.compute_phi(frames)[1]), atol=0.2)


@pytest.mark.parametrize(
    ("name", "length", "symbol"),
    [
        ("CL1", 0.173, "Cl"),
        ("BR", 0.189, "Br"),
        ("I7", 0.21, "I"),
        ("F1", 0.135, "F"),
        ("SE", 0.192, "Se"),
        ("CL1", 0.151, "C"),
    ],
)
def test_two_letter_element_is_resolved_by_bond_length(tmp_path, name, length, symbol):
    atoms = [(1, "LIG", atom_name) for atom_name in (*(f"C{i}" for i in range(6)), name, *(f"H{i}" for i in range(5)))]
    frames = load_input(write_gro(tmp_path / "ligand.gro", atoms, create_substituted_benzene(length))).frames
    assert (list_symbols(frames)[6], frames.topology.n_bonds) == (symbol, 12)


@pytest.mark.parametrize(("name", "mass"), [("AR", 39.948), ("KR", 83.798), ("NE", 20.18), ("XE", 131.293)])
def test_noble_gas_has_its_mass(tmp_path, rng, name, mass):
    lattice = 0.4 * np.argwhere(np.ones((4, 4, 4))) + rng.normal(0, 0.02, (6, 64, 3))
    path = write_gro(tmp_path / "gas.gro", [(number, name, name) for number in range(1, 65)], lattice, 1.6)
    for source in (path, md.load(path)):
        frames = load_input(source, requirements=BULK_REQUIREMENTS).frames
        assert (frames.topology.n_bonds, list_masses(frames)) == (0, pytest.approx([mass] * 64, abs=0.01))


def test_ambiguous_element_gives_a_note(tmp_path):
    assert "`elements` overrides it, as in CL=" in " ".join(load_input(create_perchlorate_file(tmp_path)).notes)


def test_override_resolves_an_ambiguous_element(tmp_path):
    dataset = load_input(create_perchlorate_file(tmp_path), elements={"CL": "Cl"})
    assert list_symbols(dataset.frames) == ["Cl", *"OOOO"]


def test_unknown_element_requires_an_override(tmp_path):
    positions = 10 * create_substituted_benzene(0.173)
    path = write_dump(tmp_path / "run.dump", positions, "ss ss ss\n" + "-5 5\n-5 5\n-5 5", [1] * 6 + [2] + [3] * 5)
    with pytest.raises(InputError, match="named 2 is unknown"):
        load_input(path)
    assert list_symbols(load_input(path, elements={"2": "Cl"}).frames) == [*"CCCCCC", "Cl", *"HHHHH"]


@pytest.mark.parametrize(("elements", "message"), [({"XX": "C"}, "no atom has that name"), ({"CA": "Qq"}, "cannot be")])
def test_invalid_override_raises_input_error(frames, elements, message):
    with pytest.raises(InputError, match=message):
        load_input(frames, elements=elements)
