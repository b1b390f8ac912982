import pytest

from engine import InputError
from tests.support.datasets import SUBSAMPLING_REQUIREMENTS, load_input, save_part
from tests.support.input_files import assert_same_geometry


@pytest.fixture
def continued_dataset(training, tmp_path):
    base = load_input(save_part(tmp_path, training, 0, 40), training.topology)
    return load_input(save_part(tmp_path, training, 30, 60), base=base)


@pytest.fixture
def two_replica_dataset(continued_dataset, training, tmp_path):
    return load_input(save_part(tmp_path, training[500:], 0, 20), base=continued_dataset)


@pytest.mark.parametrize("extension", ["xtc", "dcd"])
def test_grown_trajectory_replaces_its_subsampled_frames(training, tmp_path, extension):
    first = load_input(
        save_part(tmp_path, training, 0, 140, extension), training.topology, requirements=SUBSAMPLING_REQUIREMENTS
    )
    grown = load_input(
        save_part(tmp_path, training, 0, 330, extension), base=first, requirements=SUBSAMPLING_REQUIREMENTS
    )
    assert (grown.available_frame_count, grown.frame_indices.tolist()) == (330, list(range(0, 330, 7)))


def test_added_restart_continues_its_segment(continued_dataset, training):
    assert_same_geometry(continued_dataset, training[:60])
    assert continued_dataset.available_frame_count == 60
    assert continued_dataset.segments.max() == 0


def test_added_replica_starts_a_segment(two_replica_dataset):
    assert two_replica_dataset.segments.tolist() == [0] * 60 + [1] * 20


def test_covered_time_range_raises_input_error(two_replica_dataset, training, tmp_path):
    with pytest.raises(InputError, match="already holds"):
        load_input(save_part(tmp_path, training, 10, 50), base=two_replica_dataset)
