"""Time series with a known autocorrelation."""

import numpy as np
from scipy import signal


def simulate_ar1_series(autocorrelation, shape, rng):
    """Independent AR(1) columns of unit stationary variance. Their statistical inefficiency is (1 + ρ) / (1 − ρ)."""
    noise = rng.standard_normal(shape)
    return signal.lfilter([np.sqrt(1 - autocorrelation**2)], [1, -autocorrelation], noise, axis=0)
