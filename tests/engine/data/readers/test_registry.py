"""Behavior that the readers of all formats share."""

import bz2
import gzip
import lzma

import pytest

from engine import InputError
from tests.support.datasets import load_input
from tests.support.input_files import (
    NON_PERIODIC_BOUNDS,
    assert_same_geometry,
    assert_same_molecule,
    write_dump,
)
from tests.support.molecules import wrap_into_box

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


@pytest.mark.parametrize("extension", ["xtc", "trr", "dcd", "nc", "h5", "pdb", "pdb.gz", "gro", "lammpstrj"])
@pytest.mark.parametrize("angles", [(90, 90, 90), (70, 80, 65)])
def test_format_gives_whole_molecules_under_a_non_ascii_name(frames, top, tmp_path, extension, angles):
    wrap_into_box(frames, angles=angles).save(str(tmp_path / f"plain.{extension}"))
    renamed_path = (tmp_path / f"plain.{extension}").rename(tmp_path / f"mes données v1.2.{extension.upper()}")
    dataset = load_input(renamed_path, None if extension in {"h5", "pdb", "pdb.gz", "gro"} else top, frames=12)
    assert_same_molecule(dataset, frames[::2])
    assert "Made split molecules whole" in dataset.notes[-1]


@pytest.mark.parametrize("extension", ["pdb", "gro", "lammpstrj", "xyz"])
def test_crlf_line_endings(frames, top, tmp_path, extension):
    path = tmp_path / f"frames.{extension}"
    (frames if extension == "xyz" else wrap_into_box(frames)).save(str(path))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert_same_molecule(load_input(path, top), frames)


@pytest.mark.parametrize("extension", ["gro", "xyz", "pdb", "lammpstrj"])
def test_missing_final_newline_keeps_the_last_frame(frames, top, tmp_path, extension):
    path = tmp_path / f"frames.{extension}"
    (frames if extension == "xyz" else wrap_into_box(frames)).save(str(path))
    path.write_bytes(path.read_bytes().rstrip())
    assert_same_geometry(load_input(path, top), frames)


@pytest.mark.parametrize("extension", ["xtc", "trr", "dcd", "nc", "h5", "pdb", "gro", "lammpstrj"])
def test_random_bytes_raise_input_error(top, tmp_path, extension, rng):
    (tmp_path / f"random.{extension}").write_bytes(rng.bytes(3000))
    with pytest.raises(InputError, match=f"random.{extension}"):
        load_input(tmp_path / f"random.{extension}", top)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_trajectory_and_topology(frames, top, tmp_path, suffix, module):
    frames.save(str(tmp_path / "run.xtc"))
    for name in ("run.xtc", "top.pdb"):
        (tmp_path / f"{name}.{suffix}").write_bytes(module.compress((tmp_path / name).read_bytes()))
    assert_same_molecule(load_input(tmp_path / f"run.xtc.{suffix}", tmp_path / f"top.pdb.{suffix}"), frames)


def test_error_names_the_compressed_file(frames, top, tmp_path):
    dump = write_dump(tmp_path / "run.dump", frames.xyz, NON_PERIODIC_BOUNDS, units="lj")
    path = tmp_path / "run.dump.gz"
    path.write_bytes(gzip.compress(dump.read_bytes()))
    with pytest.raises(InputError) as raised:
        load_input(path, top)
    assert str(raised.value).startswith(f"Cannot read {path}: it is in reduced units.")
