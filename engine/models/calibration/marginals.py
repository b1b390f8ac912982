"""One- and two-dimensional summaries of posterior draws, for plots."""

from typing import NamedTuple

import numpy as np

from engine.core.types import Array

RANGE_QUANTILES = (0.005, 0.995)
ELLIPSE_VERTEX_COUNT = 61
# A parameter with a fixed prior has no variance.
MIN_VARIANCE = 1e-30
MIN_RANGE_WIDTH = 1e-300


class MarginalHistograms(NamedTuple):
    lower: Array
    """With `upper`, the central 99% range of each column."""
    upper: Array
    scaled_particles: Array
    """The particles, with each range mapped to [0, 1] and clipped to it."""
    relative_counts: Array
    """Shape (columns, bins), over each range, with a maximum of 1 in each row."""


def compute_marginal_histograms(particles: Array, bin_count: int) -> MarginalHistograms:
    lower, upper = np.quantile(particles, RANGE_QUANTILES, axis=0)
    scaled_particles = np.clip((particles - lower) / np.maximum(upper - lower, MIN_RANGE_WIDTH), 0, 1)
    counts = np.zeros((particles.shape[1], bin_count))
    for column, values in enumerate(scaled_particles.T):
        counts[column], _ = np.histogram(values, bin_count, (0, 1))
    return MarginalHistograms(lower, upper, scaled_particles, counts / counts.max(axis=1, keepdims=True))


def compute_credible_ellipse(points: Array, level: float) -> Array:
    """The closed outline (vertices, 2) of the covariance ellipse that contains a fraction `level` of `points`.

    `points` has the shape (draws, 2). The radius is an empirical quantile, so they need not be Gaussian.
    """
    mean = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    covariance_factor = axes * np.sqrt(np.maximum(variances, MIN_VARIANCE))
    mahalanobis_distances = np.linalg.norm(np.linalg.solve(covariance_factor, (points - mean).T), axis=0)
    angles = np.linspace(0, 2 * np.pi, ELLIPSE_VERTEX_COUNT)
    unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return mean + np.quantile(mahalanobis_distances, level) * unit_circle @ covariance_factor.T
