"""The shape of each rotatable dihedral's density around any value, tabulated on a periodic grid."""

from typing import NamedTuple

import numpy as np

from engine.core.jit import jit_inline
from engine.core.types import Array

BIN_COUNT = 180
WINDOW_STD = np.radians(25)
MIN_WELL_STD = np.radians(2)
MAX_WELL_STD = np.radians(20)
# A well's variance is estimated as if it had this many further frames with at most this standard deviation.
PRIOR_FRAME_COUNT = 1.5
PRIOR_WELL_STD = np.radians(15)
BANDWIDTH_FACTOR = 1.1
BANDWIDTH_EXPONENT = -0.22
EPSILON = 1e-12


class WellTable(NamedTuple):
    """Each array is (dihedrals, `BIN_COUNT`), in radians."""

    stds: Array
    """Of the well that the value lies in."""
    bandwidths: Array
    """The standard deviation of the smoothing noise, which is larger where frames are sparse."""
    drifts: Array
    """Half the squared bandwidth times the gradient of the log density. With it, noise does not broaden a well."""


def fit_well_table(dihedrals: Array, weights: Array) -> WellTable:
    """Fit a Gaussian to the density within a window around each bin. `weights` sum to the effective frame count."""
    bin_width = 2 * np.pi / BIN_COUNT
    bin_indices = np.floor(dihedrals / bin_width).astype(int) % BIN_COUNT
    counts = np.array([np.bincount(column, weights, BIN_COUNT) for column in bin_indices.T]).reshape(-1, BIN_COUNT)
    centers = bin_width * np.arange(BIN_COUNT)
    offsets = (centers[:, None] - centers + np.pi) % (2 * np.pi) - np.pi
    window = np.exp(-((offsets / WINDOW_STD) ** 2) / 2)
    frame_counts = counts @ window + EPSILON
    mean_offsets = counts @ (window * offsets) / frame_counts
    scatter = counts @ (window * offsets**2) - frame_counts * mean_offsets**2
    circular_variances = 2 * (1 - np.abs(counts @ np.exp(1j * centers)) / weights.sum())
    prior_variances = np.minimum(circular_variances[:, None] + bin_width**2, PRIOR_WELL_STD**2)
    variances = (scatter + PRIOR_FRAME_COUNT * prior_variances) / (frame_counts + PRIOR_FRAME_COUNT)
    # The window narrows the Gaussian by adding its own precision.
    stds = np.clip(1 / variances - WINDOW_STD**-2, MAX_WELL_STD**-2, MIN_WELL_STD**-2) ** -0.5
    bandwidths = BANDWIDTH_FACTOR * stds * np.maximum(frame_counts, 1) ** BANDWIDTH_EXPONENT
    drifts = np.clip(bandwidths**2 / 2 * mean_offsets / variances, -bandwidths, bandwidths)
    return WellTable(stds=stds, bandwidths=bandwidths, drifts=drifts)


@jit_inline
def find_bin(dihedral: float) -> int:
    return int(np.floor(dihedral * (BIN_COUNT / (2 * np.pi)))) % BIN_COUNT


@jit_inline
def wrap_angle(angle: float) -> float:
    """Into [−π, π)."""
    return angle - 2 * np.pi * np.floor(angle * (0.5 / np.pi) + 0.5)
