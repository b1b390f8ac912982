import numpy as np
import pytest

from tests.support.datasets import FRAME_TIMES, load_input, load_timed_frames


def test_effective_frame_count_is_the_ess_over_the_statistical_inefficiency(frames):
    dataset = load_input(frames, log_weights=np.log([1, 3] * 12))
    assert dataset.compute_effective_frame_count(4) == pytest.approx(48**2 / 120 / 4)


def test_take_frames_normalizes_the_weights_and_keeps_the_times(frames):
    dataset = load_timed_frames(frames, log_weights=np.log(np.arange(1, 25))).take_frames(np.array([0, 2]))
    np.testing.assert_allclose(dataset.weights, [0.5, 1.5])
    np.testing.assert_array_equal(dataset.times, FRAME_TIMES[[0, 2]])
