"""The noise model. A row's variance is that of the fitted noise plus its stated uncertainty squared."""

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.measurements import MeasurementTable

MAX_VALUE_RATIO_FOR_ABSOLUTE_NOISE = 20.0


def is_noise_relative(noise: str, table: MeasurementTable) -> bool:
    """Resolve the `noise` setting: absolute, relative or auto."""
    if noise == "auto":
        return bool(0 < MAX_VALUE_RATIO_FOR_ABSOLUTE_NOISE * table.values.min() < table.values.max())
    if noise == "relative" and not table.values.all():
        raise InputError("`noise=relative` needs non-zero measurements, but the table has a value of 0.")
    return noise == "relative"


def compute_noise_scales(table: MeasurementTable, is_relative: bool) -> Array:
    """For each row, the factor that multiplies the fitted noise."""
    return np.abs(table.values) if is_relative else np.ones(table.row_count)


def compute_noise_variances(table: MeasurementTable, noise_stds: Array, is_relative: bool) -> Array:
    """From `noise_stds` of shape (particles,) to (particles, rows)."""
    return np.outer(noise_stds**2, compute_noise_scales(table, is_relative) ** 2) + table.uncertainties**2


def compute_gaussian_log_likelihood(residuals: Array, variances: Array) -> Array:
    """Summed over the last axis; −inf where a residual is undefined."""
    with np.errstate(all="ignore"):
        log_likelihoods = -(residuals**2 / variances + np.log(2 * np.pi * variances)).sum(axis=-1) / 2
        return np.nan_to_num(log_likelihoods, nan=-np.inf, neginf=-np.inf)
