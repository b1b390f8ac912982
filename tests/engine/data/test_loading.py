import subprocess
import sys

import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from engine.data.loading import load_matching_frames
from tests.support.datasets import load_input
from tests.support.examples import load_example_frames
from tests.support.input_files import assert_same_molecule
from tests.support.molecules import wrap_into_box


def test_frames_are_subsampled_evenly_across_sources(frames, top, tmp_path):
    frames[:7].save(str(tmp_path / "first.dcd"))
    dataset = load_input([tmp_path / "first.dcd", frames[7:15], frames.xyz[15:]], top, frames=12)
    assert (dataset.available_frame_count, dataset.frame_indices.tolist()) == (24, list(range(0, 24, 2)))
    assert_same_molecule(dataset, frames[::2], 1e-6)


def test_input_trajectory_is_not_modified(frames):
    boxed = wrap_into_box(frames)
    before = boxed.xyz.copy()
    load_input(boxed)
    np.testing.assert_array_equal(boxed.xyz, before)


def replace_coordinate(positions, value):
    positions = positions.copy()
    positions[4, 8, 1] = value
    return positions


@pytest.mark.parametrize(
    ("corrupt", "options", "message"),
    [
        (lambda positions: replace_coordinate(positions, np.nan), {}, r"NaN.*frame 5, atom ALA2-CA"),
        (lambda positions: replace_coordinate(positions, 3.0), {}, "In frame 5 the bond"),
        (lambda positions: positions * 10, {}, "in Å"),
        (lambda positions: positions / 10, {}, "ten times too short"),
        (lambda positions: positions[:, ::-1], {}, "another order"),
        (lambda positions: positions[:, 1:], {}, "topology has 22 atoms.*has 21"),
        (lambda positions: positions[:3], {}, "Too few frames"),
        (lambda positions: positions[0], {}, "shape"),
        (lambda positions: positions, {"frames": 25}, "only 24"),
        (lambda positions: positions, {"frames": 0}, "Too few frames"),
        (lambda positions: positions, {"select": "name ("}, "Cannot parse"),
        (lambda positions: positions, {"select": "water"}, "matches no atom"),
    ],
)
def test_invalid_frames_raise_input_error(frames, corrupt, options, message):
    with pytest.raises(InputError, match=message):
        load_input(corrupt(frames.xyz), frames.topology, **options)


def test_missing_topology_names_top(frames):
    with pytest.raises(InputError) as raised:
        load_input(frames.xyz)
    assert raised.value.parameters == ("top",)


def test_loaded_dataset_is_subsampled_again(frames):
    dataset = load_input(load_input(frames), frames=12, temperature=300)
    assert dataset.frame_indices.tolist() == list(range(0, 24, 2))
    assert dataset.temperature == 300


@pytest.mark.parametrize("extension", ["xtc", "mdcrd"])
@pytest.mark.parametrize("has_solvent", [False, True])
def test_matching_frames_may_include_the_dropped_solvent(frames, tmp_path, extension, has_solvent):
    water = load_example_frames("water", "training")[:24]
    solvated = frames.stack(md.Trajectory(water.xyz + 5, water.topology))
    path = tmp_path / f"frames.{extension}"
    (solvated if has_solvent else frames).save(str(path))
    np.testing.assert_allclose(load_matching_frames(path, load_input(solvated)).xyz, frames.xyz, atol=1e-3)


def test_loader_does_not_import_numba():
    code = "import sys, engine.data.loading, engine.data.roles; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
