from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, list_symbols, write_xyz


def test_non_periodic_lattice_is_ignored(frames, tmp_path):
    path = write_xyz(
        tmp_path / "run.extxyz", list_symbols(frames), frames.xyz, 'Lattice="4 0 0 0 4 0 0 0 4" pbc="F F F"'
    )
    assert_same_molecule(load_input(path), frames)
