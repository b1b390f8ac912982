"""Model discrepancy: the true curve is the model's plus a bias, which the data show through sampling noise.

Each residual between data and model is shrunk by the fraction of its variance that is noise (empirical Bayes).
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from engine.core.types import Array

WINDOW_FRACTION = 0.1
"""The variance of a local discrepancy is pooled over this fraction of each axis."""
MAX_DEGREES_OF_FREEDOM = 30
EPSILON = 1e-40


@dataclass(frozen=True, eq=False, kw_only=True)
class CurvePosterior:
    center: Array
    draws: Array
    extra_variance: Array
    """The variance that `draws` do not contain."""


def correct_contrast(posterior: CurvePosterior, observed: Array, observed_draws: Array) -> CurvePosterior:
    """Raise or lower all peaks of a histogram together, as far as the data support it.

    A model of few frames tends to be too smooth. No single bin has the counts to show that, but all together do.
    """
    heights = posterior.center.astype(float)
    contrast = heights - (heights**2).sum() / (heights.sum() + EPSILON)
    direction = heights * contrast
    projection = contrast.ravel() / ((direction * contrast).sum() + EPSILON)
    residual = projection @ (observed - heights).ravel()
    residual_draws = (observed_draws - posterior.draws).reshape(len(observed_draws), -1) @ projection
    noise_variance = residual_draws.var(ddof=1)
    fraction = _compute_discrepancy_fraction(residual**2 / (noise_variance + EPSILON), 1.0)
    return CurvePosterior(
        center=heights + fraction * residual * direction,
        draws=posterior.draws + np.multiply.outer(fraction * residual_draws, direction),
        extra_variance=posterior.extra_variance + fraction * (1 - fraction) * noise_variance * direction**2,
    )


def correct_locally(
    posterior: CurvePosterior, observed: Array, observed_draws: Array, repair_shift: Array | float
) -> CurvePosterior:
    """`repair_shift` is a change of the estimate that its draws lack. It adds variance where the model dominates."""
    residuals = (observed - posterior.center).astype(float)
    residual_draws = observed_draws - posterior.draws
    noise_variances = residual_draws.var(axis=0, ddof=1).astype(float)
    window = WINDOW_FRACTION * np.array(residuals.shape)
    pooled_square = ndimage.gaussian_filter(residuals**2, window) + EPSILON
    pooled_variance = ndimage.gaussian_filter(noise_variances, window) + EPSILON
    # Satterthwaite's approximation, for the positions within the window.
    window_cell_count = np.prod(np.maximum(2 * np.sqrt(np.pi) * window, 1))
    pooled_squared_variance = ndimage.gaussian_filter(noise_variances**2, window / np.sqrt(2)) + EPSILON**2
    degrees_of_freedom = np.clip(
        window_cell_count * pooled_variance**2 / pooled_squared_variance, 1, MAX_DEGREES_OF_FREEDOM
    )
    fraction = _compute_discrepancy_fraction(pooled_square / pooled_variance, degrees_of_freedom)
    return CurvePosterior(
        center=posterior.center + fraction * residuals,
        draws=posterior.draws + fraction * residual_draws,
        extra_variance=posterior.extra_variance + (1 - fraction) * (fraction * noise_variances + repair_shift**2),
    )


def _compute_discrepancy_fraction(variance_ratio: Array, degrees_of_freedom: Array | float) -> Array:
    """The posterior mean of discrepancy variance / (discrepancy variance + noise variance), under a flat prior.

    `variance_ratio` is the mean square of the residuals over the variance of their noise.
    """
    shape = degrees_of_freedom / 2 + 1
    rate = np.maximum(degrees_of_freedom * variance_ratio / 2, 1e-3)
    return 1 - shape / rate * special.gammainc(shape + 1, rate) / special.gammainc(shape, rate)
