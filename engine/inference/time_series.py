"""Autocorrelation of time series."""

import numpy as np
from scipy import fft

from engine.core.types import Array

# Avoids a division by zero for a constant series.
MIN_VARIANCE = 1e-300


def compute_statistical_inefficiencies(series: Array) -> Array:
    """The number of frames per independent sample, at least 1, for each column of `series` (frames, columns).

    This is Geyer's initial positive sequence estimator: the autocorrelation is summed over pairs of adjacent lags, up
    to the first pair whose sum is not positive.
    """
    frame_count = len(series)
    power_spectrum = np.abs(fft.rfft(series - series.mean(axis=0), 2 * frame_count, axis=0)) ** 2
    autocovariance = fft.irfft(power_spectrum, axis=0)[: frame_count - frame_count % 2]
    pair_sums = (autocovariance[0::2] + autocovariance[1::2]) / np.maximum(autocovariance[0], MIN_VARIANCE)
    # The first pair includes lag 0. A lag-1 autocorrelation within its standard error is treated as 0.
    is_correlated = pair_sums[0] - 1 > 1 / np.sqrt(frame_count)
    inefficiencies = 2 * (pair_sums * np.cumprod(pair_sums > 0, axis=0)).sum(axis=0) - 1
    return np.where(is_correlated, np.maximum(inefficiencies, 1.0), 1.0)
