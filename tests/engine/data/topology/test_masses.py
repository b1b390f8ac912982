import mdtraj as md
import numpy as np
import pytest

from engine.geometry.bond_graph import get_bond_pairs, get_heavy_atom_mask
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, list_atoms, list_masses, write_lammps_data, write_psf
from tests.support.structures import repartition_masses


@pytest.mark.parametrize("hydrogen_mass", [1.5, 2.016, 3.024, 4.032])
@pytest.mark.parametrize("source", ["psf", "data", "mdtraj"])
def test_repartitioned_masses_are_restored(frames, tmp_path, hydrogen_mass, source):
    masses = repartition_masses(frames, hydrogen_mass)
    topology = write_psf(tmp_path / "hmr.psf", list_atoms(frames), masses, get_bond_pairs(frames.topology))
    topology = {
        "psf": topology,
        "mdtraj": md.load_psf(topology),
        "data": write_lammps_data(tmp_path / "hmr.data", frames, masses),
    }[source]
    dataset = load_input(frames.xyz, topology)
    assert_same_molecule(dataset, frames)
    np.testing.assert_array_equal(list_masses(dataset.frames), list_masses(frames))


@pytest.mark.parametrize("extension", ["psf", "data"])
def test_united_atoms_keep_their_masses(frames, tmp_path, extension):
    is_heavy = get_heavy_atom_mask(frames.topology)
    masses = repartition_masses(frames, 0.0)[is_heavy].round(3)
    united = frames.atom_slice(np.flatnonzero(is_heavy))
    write_psf(tmp_path / "united.psf", list_atoms(united), masses, get_bond_pairs(united.topology))
    write_lammps_data(tmp_path / "united.data", united, masses)
    dataset = load_input(united.xyz, tmp_path / f"united.{extension}")
    assert_same_molecule(dataset, united)
    np.testing.assert_allclose(list_masses(dataset.frames), masses, atol=2e-3)
