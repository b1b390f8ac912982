"""Loading datasets by the keywords of `engine.fit`, and trajectories and tables with known times and weights."""

import numpy as np

from engine.data.loading import DEFAULT_REQUIREMENTS, load_dataset
from engine.data.options import LoadingOptions
from engine.data.requirements import DatasetRequirements
from tests.support.input_files import save_with_times, write_colvar

BULK_REQUIREMENTS = DatasetRequirements(is_bulk=True, min_frame_count=5)
SUBSAMPLING_REQUIREMENTS = DatasetRequirements(default_frame_count=50)
KT_AT_300_K = 0.00831446262 * 300
FRAME_TIMES = 2.0 * np.arange(1, 25)
BIAS_OPTIONS = {"log_weights": "opes.bias", "bias_temperature": 300, "bias_unit": "kJ/mol"}


def load_input(data, top=None, *, requirements=DEFAULT_REQUIREMENTS, base=None, **options):
    return load_dataset(data, LoadingOptions(top=top, **options), requirements=requirements, base=base)


def load_timed_frames(frames, **options):
    """As a trajectory with `FRAME_TIMES`."""
    timed_frames = frames[:]
    timed_frames.time = FRAME_TIMES.astype(np.float32)
    return load_input(timed_frames, **options)


def save_part(directory, frames, start, stop, extension="xtc"):
    """The frames from `start` to `stop` of a simulation with a frame every 0.1 ps."""
    path = directory / f"part{start}-{stop}.{extension}"
    return save_with_times(path, frames[start:stop], 0.1 * np.arange(start, stop))


def compute_bias(times):
    """In kJ/mol."""
    return 3 * np.sin(times)


def write_bias(path, times, time_offset=0.0):
    """Append rows of `compute_bias` to a COLVAR file."""
    return write_colvar(path, times, **{"psi": times, "opes.bias": compute_bias(times + time_offset)})


def assert_bias_weights(dataset, bias):
    factors = np.exp(bias / KT_AT_300_K)
    np.testing.assert_allclose(dataset.weights, factors / factors.mean(), rtol=1e-4)
