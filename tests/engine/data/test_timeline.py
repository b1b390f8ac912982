"""Restarts, replicas and time windows."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openmm import app

from engine import InputError
from tests.support.datasets import load_input, save_part
from tests.support.input_files import NON_PERIODIC_BOUNDS, assert_same_geometry, save_with_times, write_dump


@given(
    cuts=st.lists(st.integers(1, 5), min_size=1, max_size=3, unique=True),
    overlap=st.integers(0, 8),
    extension=st.sampled_from(["xtc", "nc", "dcd"]),
    seed=st.integers(0, 100),
)
def test_restart_parts_join_without_their_overlap(training, tmp_path_factory, cuts, overlap, extension, seed):
    directory = tmp_path_factory.mktemp("parts")
    bounds = [0, *sorted(10 * cut for cut in cuts), 60]
    paths = [
        save_part(directory, training, start, min(stop + overlap, 60), extension) for start, stop in pairwise(bounds)
    ]
    if extension != "dcd":
        paths = np.random.default_rng(seed).permutation([*paths, paths[0]]).tolist()
    dataset = load_input(paths, training.topology)
    assert_same_geometry(dataset, training[:60])
    if extension != "dcd":
        np.testing.assert_allclose(dataset.times, 0.1 * np.arange(60), rtol=1e-6)
        assert (dataset.available_frame_count, dataset.segments.max()) == (60, 0)


@pytest.mark.parametrize("is_concatenated", [False, True])
def test_diverging_restart_supersedes_the_overlap(training, tmp_path, is_concatenated):
    paths = [save_part(tmp_path, training, 0, 40), save_part(tmp_path, training[500:], 32, 60)]
    if is_concatenated:
        paths[0].write_bytes(paths[0].read_bytes() + paths.pop().read_bytes())
    assert_same_geometry(load_input(paths, training.topology), training[:32] + training[532:560])


def test_dumps_join_by_step(frames, top, tmp_path):
    bounds = NON_PERIODIC_BOUNDS
    first = write_dump(tmp_path / "1.dump", 10 * frames.xyz[:15], bounds)
    second = write_dump(tmp_path / "2.dump", 10 * frames.xyz[12:], bounds, first_step=12)
    assert_same_geometry(load_input([second, first], top), frames)


def test_dcd_parts_join_by_header_time(training, tmp_path):
    for name, start, stop in (("1.dcd", 0, 40), ("2.dcd", 30, 60)):
        with (tmp_path / name).open("wb") as file:
            writer = app.DCDFile(file, training.topology.to_openmm(), 0.002, firstStep=500 * (start + 1), interval=500)
            for positions in training.xyz[start:stop]:
                writer.writeModel(positions)
    dataset = load_input([tmp_path / "2.dcd", tmp_path / "1.dcd"], training.topology, begin=3)
    assert_same_geometry(dataset, training[2:60])
    np.testing.assert_allclose(dataset.times, np.arange(3, 61))


@pytest.mark.parametrize("first_time", [0, 3])
def test_replicas_with_equal_first_frames_are_separate_segments(training, tmp_path, first_time):
    replicas = [training[:30], training[0] + training[101:130]]
    paths = [
        save_with_times(tmp_path / f"{index}.xtc", replica, index * first_time + np.arange(30))
        for index, replica in enumerate(replicas)
    ]
    dataset = load_input([*paths, paths[0]], training.topology)
    assert_same_geometry(dataset, replicas[0] + replicas[1])
    assert dataset.segments.tolist() == [0] * 30 + [1] * 30


def test_restarts_join_their_own_replica(training, tmp_path):
    paths = []
    for replica in (0, 1):
        (tmp_path / str(replica)).mkdir()
        paths += [
            save_part(tmp_path / str(replica), training[100 * replica :], *bounds) for bounds in ((0, 20), (20, 40))
        ]
    dataset = load_input(paths, training.topology)
    assert_same_geometry(dataset, training[:40] + training[100:140])
    assert dataset.segments.tolist() == [0] * 40 + [1] * 40


def test_duplicate_frames_within_a_source_are_kept(training, rng):
    timed = training[:40]
    timed.time = np.arange(40.0)
    assert load_input(timed[rng.integers(40, size=100)]).frame_count == 100


def test_time_window_is_inclusive(training, tmp_path):
    dataset = load_input(save_part(tmp_path, training, 0, 100), training.topology, begin=1.1, end=4.3)
    assert dataset.frame_indices.tolist() == list(range(11, 44))


@pytest.mark.parametrize(
    ("extension", "begin", "message"),
    [("dcd", 1, "does not record"), ("xtc", 100, r"The frames run from 0 to 2\.9 ps")],
)
def test_time_window_without_frames_raises_input_error(training, tmp_path, extension, begin, message):
    with pytest.raises(InputError, match=message):
        load_input(save_part(tmp_path, training, 0, 30, extension), training.topology, begin=begin)
