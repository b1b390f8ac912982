"""Regular grids over a latent space."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from engine.core.types import Array, Interval

HISTOGRAM_BIN_COUNT = 48
SMOOTHING_STD_IN_BINS = 1.5


@lru_cache
def get_cell_centers(cell_count: int) -> Array:
    """The centers of equal cells on the unit interval. The array is cached, and must not be modified."""
    return (np.arange(cell_count) + 0.5) / cell_count


def create_grid_points(cell_count: int, dimension_count: int, span: Interval = (0.0, 1.0)) -> Array:
    """The cell centers, of shape (cell_count ** dimension_count, dimension_count), in row-major order."""
    lower, _ = span
    centers = lower + np.ptp(span) * get_cell_centers(cell_count)
    axes = np.meshgrid(*[centers] * dimension_count, indexing="ij")
    return np.stack(axes, axis=-1).reshape(-1, dimension_count)


def compute_smoothed_histogram(points: Array, span: Interval, weights: Array | None = None) -> Array:
    """The Gaussian-filtered counts of two-dimensional `points`, over `span` on both axes."""
    counts, _ = np.histogramdd(points, HISTOGRAM_BIN_COUNT, [span] * 2, weights=weights)
    return ndimage.gaussian_filter(counts, SMOOTHING_STD_IN_BINS)
