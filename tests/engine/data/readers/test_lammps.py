import numpy as np
import pytest

from engine import InputError
from engine.geometry.bond_graph import get_bond_pairs
from tests.support.datasets import BULK_REQUIREMENTS, load_input
from tests.support.examples import load_example_frames
from tests.support.input_files import (
    NON_PERIODIC_BOUNDS,
    assert_same_molecule,
    list_masses,
    list_symbols,
    wrap_atoms,
    write_dump,
    write_lammps_data,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def test_scaled_and_unsorted_coordinates(frames, top, tmp_path, rng):
    with (tmp_path / "scaled.lammpstrj").open("w") as file:
        for positions in frames.xyz:
            file.write("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n22\nITEM: BOX BOUNDS pp pp pp\n" + "-10 20\n" * 3)
            file.write("ITEM: ATOMS type id xs ys zs\n")
            file.writelines(
                f"1 {index + 1} {' '.join(map(str, (10 * positions[index] + 10) / 30))}\n"
                for index in rng.permutation(22)
            )
    np.testing.assert_allclose(load_input(tmp_path / "scaled.lammpstrj", top).frames.xyz, frames.xyz, atol=1e-5)


def test_non_periodic_bounds_leave_positions_unchanged(frames, top, tmp_path):
    path = write_dump(tmp_path / "run.lammpstrj", 10 * frames.xyz, "ss fm ff\n0 4\n0 4\n0 4")
    np.testing.assert_allclose(load_input(path, top).frames.xyz, frames.xyz, atol=1e-5)


@pytest.fixture
def slab_path(frames, tmp_path):
    positions = frames.xyz.copy()
    positions[..., :2] %= 2
    return write_dump(tmp_path / "run.dump", 10 * positions, "pp pp ss\n0 20\n0 20\n0 2")


def test_slab_is_unwrapped_along_its_periodic_directions(slab_path, frames, top):
    assert_same_molecule(load_input(slab_path, top), frames)


def test_slab_as_a_liquid_raises_input_error(slab_path, top):
    with pytest.raises(InputError, match="periodic in all three"):
        load_input(slab_path, top, requirements=BULK_REQUIREMENTS)


@pytest.mark.parametrize(
    ("units", "length_unit", "time_unit"), [("real", 0.1, 1e-3), ("nano", 1, 1e3), ("si", 1e9, 1e12)]
)
def test_unit_style_sets_length_and_time_units(frames, top, tmp_path, units, length_unit, time_unit):
    bounds = "pp pp pp" + f"\n0 {2 / length_unit}" * 3
    dataset = load_input(
        write_dump(tmp_path / "dump.run", wrap_atoms(frames.xyz, 2 * np.eye(3)) / length_unit, bounds, units=units), top
    )
    assert_same_molecule(dataset, frames)
    np.testing.assert_allclose(dataset.times, 0.5 * time_unit * np.arange(24))


def test_reduced_units_require_length_unit(frames, top, tmp_path):
    path = write_dump(tmp_path / "run.dump", frames.xyz / 0.34, NON_PERIODIC_BOUNDS, units="lj")
    with pytest.raises(InputError, match="`length_unit`"):
        load_input(path, top)
    assert_same_molecule(load_input(path, top, length_unit=0.34), frames)


@pytest.mark.parametrize("style", ["full", "molecular", "charge", "atomic"])
def test_data_file_in_each_atom_style(frames, tmp_path, style):
    assert_same_molecule(
        load_input(frames.xyz, write_lammps_data(tmp_path / "data.ala", frames, list_masses(frames), style)), frames
    )


def test_dump_without_a_topology_gives_elements_and_bonds(frames, tmp_path):
    water = load_example_frames("water", "training")[:10]
    for source, edge, options in ((frames, 30, {}), (water, 14.546, {"requirements": BULK_REQUIREMENTS})):
        types = np.unique(list_symbols(source), return_inverse=True)[1] + 1
        path = write_dump(tmp_path / "run.dump", 10 * source.xyz % edge, "pp pp pp" + f"\n0 {edge}" * 3, types)
        loaded = load_input(path, **options).frames
        assert list_symbols(loaded) == list_symbols(source)
        np.testing.assert_array_equal(get_bond_pairs(loaded.topology), get_bond_pairs(source.topology))
