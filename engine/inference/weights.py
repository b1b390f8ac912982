"""Importance weights: normalization, effective sample size (ESS) and resampling. This module imports only NumPy."""

from typing import NamedTuple

import numpy as np

from engine.core.types import Array


class NormalizedWeights(NamedTuple):
    weights: Array
    """They sum to 1."""
    log_normalizer: float
    """The logarithm of the sum of the unnormalized weights."""


def normalize_log_weights(log_weights: Array) -> NormalizedWeights:
    max_log_weight = log_weights.max()
    weights = np.exp(log_weights - max_log_weight)
    total = weights.sum()
    return NormalizedWeights(weights / total, float(max_log_weight + np.log(total)))


def compute_ess(weights: Array) -> float:
    """Kish's effective sample size, (Σ w)² / Σ w². `weights` need not be normalized."""
    return float(weights.sum() ** 2 / (weights @ weights))


def compute_relative_ess(log_weights: Array) -> float:
    """The effective sample size divided by the number of weights: 1 if all are equal."""
    weights = normalize_log_weights(log_weights).weights
    # The numerator is exactly 1. `compute_ess` would add the rounding error of the sum.
    return float(1 / (weights @ weights) / len(weights))


def resample_indices(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Draw `count` indices, in ascending order, from normalized `weights`.

    Systematic resampling has a lower variance than multinomial resampling.
    """
    quantiles = (rng.random() + np.arange(count)) / count
    return np.minimum(np.searchsorted(np.cumsum(weights), quantiles), len(weights) - 1)
