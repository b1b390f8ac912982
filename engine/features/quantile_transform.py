"""Monotone maps that give each column a standard normal distribution.

A long chain has more multimodal dihedrals than its latent space can resolve. Gaussian noise on such a dihedral would
populate the barriers between its modes, whereas Gaussian noise on its normal score preserves its distribution.
"""

import numpy as np
from scipy import special

from engine.core.types import Array

MAX_SCORE = 4
KNOT_SCORES = np.linspace(-MAX_SCORE, MAX_SCORE, 129)
KNOT_SPACING = KNOT_SCORES[1] - KNOT_SCORES[0]
# Keeps a clipped score inside the last interval.
CLIP_MARGIN = 1e-4
MAX_FIT_ROW_COUNT = 2_000
KERNEL_POINT_COUNT = 15
NORMAL_IQR_IN_STD = 1.34
MIN_ROBUST_STD = 1e-3
TAIL_COEFFICIENT = 0.02


def fit_quantiles(values: Array, max_scales: Array) -> Array:
    """The quantiles at `KNOT_SCORES` of each column's kernel density estimate, of shape (columns, knots).

    The bandwidth follows Silverman's rule, with each column's scale capped at `max_scales`.
    """
    values = values[:: len(values) // MAX_FIT_ROW_COUNT + 1]
    interquartile_ranges = np.ptp(np.quantile(values, [0.25, 0.75], axis=0), axis=0)
    robust_stds = interquartile_ranges / NORMAL_IQR_IN_STD + MIN_ROBUST_STD
    scales = np.minimum(np.minimum(values.std(axis=0), robust_stds), max_scales)
    silverman_factor = 0.9 * len(values) ** -0.2
    kernel_points = special.ndtri((np.arange(KERNEL_POINT_COUNT) + 0.5) / KERNEL_POINT_COUNT)
    smoothed_values = values[:, None] + silverman_factor * np.outer(kernel_points, scales)
    quantiles = np.quantile(smoothed_values.reshape(-1, values.shape[1]), special.ndtr(KNOT_SCORES), axis=0).T
    # The cubic term extends the tails beyond the extreme values.
    return quantiles + TAIL_COEFFICIENT * np.outer(scales, KNOT_SCORES**3) / MAX_SCORE


def map_to_normal_scores(values: Array, quantiles: Array) -> Array:
    return np.transpose(
        [np.interp(column, knots, KNOT_SCORES) for column, knots in zip(values.T, quantiles, strict=True)]
    )


def map_from_normal_scores(scores: Array, quantiles: Array) -> Array:
    clipped_scores = np.clip(scores, KNOT_SCORES[0], KNOT_SCORES[-1] - CLIP_MARGIN)
    fractional_indices = (clipped_scores - KNOT_SCORES[0]) / KNOT_SPACING
    indices = fractional_indices.astype(np.intp)
    columns = np.arange(len(quantiles))
    lower = quantiles[columns, indices]
    upper = quantiles[columns, indices + 1]
    return lower + (fractional_indices - indices) * (upper - lower)
