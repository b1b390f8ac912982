"""Files whose last frame is incomplete."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.datasets import load_input
from tests.support.input_files import assert_same_geometry
from tests.support.molecules import wrap_into_box

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
EXTENSIONS = ("xtc", "trr", "dcd", "nc", "pdb", "gro", "xyz", "lammpstrj", "mdcrd", "cif")


@pytest.fixture(scope="module")
def complete_files(training, tmp_path_factory):
    """A directory with files of 13 frames, and for each extension the byte range of the last frame."""
    directory = tmp_path_factory.mktemp("complete")
    frames = wrap_into_box(training[:13], edge=2.5)
    byte_ranges = {}
    for extension in EXTENSIONS:
        for count in (12, 13):
            (frames if extension != "xyz" else training)[:count].save(str(directory / f"{count}.{extension}"))
        content = (directory / f"13.{extension}").read_bytes()
        # In a PDB file, bonds follow the last model.
        stop = content.rindex(b"ATOM") + 54 if extension == "pdb" else len(content.rstrip()) - 4
        start = content.rindex(b"MODEL") + 20 if extension == "pdb" else (directory / f"12.{extension}").stat().st_size
        byte_ranges[extension] = start + 6, stop - (60 if extension == "nc" else 0)
    return directory, byte_ranges


@pytest.mark.parametrize("extension", EXTENSIONS)
@given(fraction=st.floats(0, 0.999))
def test_truncated_last_frame_is_dropped(training, complete_files, extension, fraction):
    directory, byte_ranges = complete_files
    start, stop = byte_ranges[extension]
    path = directory / f"cut.{extension}"
    path.write_bytes((directory / f"13.{extension}").read_bytes()[: int(start + fraction * (stop - start))])
    wrap_into_box(training[0], edge=2.5).save(str(directory / "top.pdb"))
    dataset = load_input(path, directory / "top.pdb")
    assert_same_geometry(dataset, training[:12])
    assert "cut off" in dataset.notes[0]


@pytest.mark.parametrize("extension", ["h5", "pdb.gz"])
def test_truncated_container_gives_its_complete_frames(training, tmp_path, extension):
    path = tmp_path / f"cut.{extension}"
    training.save(str(path))
    path.write_bytes(path.read_bytes()[: int(0.8 * path.stat().st_size)])
    dataset = load_input(path, training.topology)
    assert 400 < dataset.frame_count < 1000
    assert_same_geometry(dataset, training[: dataset.frame_count])
