"""The observables of fine spins: the magnetization, and the correlations ⟨xᵢ xᵢ₊ₖ⟩ for k = 1, 2, …"""

import numpy as np
from scipy import fft

from engine.core.types import Array

MAX_CORRELATION_DISTANCE = 16
# The layout of the last axis of `compute_spin_observables`.
MAGNETIZATION_COLUMN = 0
CORRELATION_COLUMNS = slice(1, None)


def compute_spin_observables(fine_spins: Array) -> Array:
    """From shape (configurations, sites) to (configurations, observables)."""
    site_count = fine_spins.shape[-1]
    autocorrelations = fft.irfft(np.abs(fft.rfft(fine_spins.astype(np.float32))) ** 2, site_count) / site_count
    max_distance = min(MAX_CORRELATION_DISTANCE, site_count // 2)
    return np.column_stack([fine_spins.mean(axis=-1), autocorrelations[:, 1 : max_distance + 1]])
