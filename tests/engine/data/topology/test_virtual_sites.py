import numpy as np
import pytest

from engine.geometry.bond_graph import get_bond_pairs
from tests.support.datasets import BULK_REQUIREMENTS, load_input
from tests.support.examples import load_example_frames
from tests.support.input_files import assert_same_molecule, list_atoms, list_masses, list_symbols, write_gro, write_psf
from tests.support.structures import extend_bond


@pytest.mark.parametrize(
    ("name", "distance", "mass"),
    [("LP1", 0.035, 0), ("EPW", 0.07, 0), ("LPH", 0.164, 0), ("DO", 0.008, 0.4), ("MCB1", 0.06, 7.5), ("OM", 0.015, 0)],
)
@pytest.mark.parametrize("has_masses", [False, True])
def test_virtual_sites_and_drude_particles_are_dropped(frames, tmp_path, name, distance, mass, has_masses):
    carbon, oxygen = frames.topology.select("resname ACE and name C O")
    atoms = list_atoms(frames)
    atoms.insert(oxygen + 1, (*atoms[oxygen][:2], name))
    positions = np.insert(frames.xyz, [oxygen + 1], extend_bond(frames, carbon, oxygen, distance), axis=1)
    bonds = get_bond_pairs(frames.topology)
    bonds = [*(bonds + (bonds > oxygen)), (oxygen, oxygen + 1)]
    psf = write_psf(tmp_path / "top.psf", atoms, np.insert(list_masses(frames), oxygen + 1, mass), bonds)
    path = write_gro(tmp_path / "frames.gro", atoms, positions)
    for select in (None, "all"):
        assert_same_molecule(load_input(path, psf if has_masses else None, select=select), frames)


@pytest.mark.parametrize(
    ("residue_name", "site_name"), [("SOL", "MW"), ("TIP4", "OM"), ("HOH", "EPW"), ("W4", "MW4"), ("W4", "OM")]
)
def test_four_site_water_has_three_atoms(tmp_path, residue_name, site_name):
    water = load_example_frames("water", "training")[:5]
    molecules = water.make_molecules_whole().xyz.reshape(5, -1, 3, 3)
    sites = 0.744 * molecules[:, :, :1] + 0.128 * molecules[:, :, 1:].sum(axis=2, keepdims=True)
    atoms = [(number, residue_name, name) for number in range(1, 101) for name in ("OW", "HW1", "HW2", site_name)]
    positions = np.concatenate([molecules, sites], axis=2).reshape(5, -1, 3)
    frames = load_input(
        write_gro(tmp_path / "water.gro", atoms, positions, 1.4546), requirements=BULK_REQUIREMENTS
    ).frames
    assert (list_symbols(frames), frames.topology.n_bonds) == (list("OHH") * 100, 200)
