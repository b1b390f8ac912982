"""The Bayesian block bootstrap, for frames that are correlated in time."""

import numpy as np

from engine.core.types import Array

# Blocks of several statistical inefficiencies preserve the autocorrelation of slow and fast observables alike.
BLOCK_LENGTH_FACTOR = 3
MIN_BLOCK_COUNT = 5
MIN_CONCENTRATION = 0.2


def draw_bootstrap_weights(frame_count: int, statistical_inefficiency: float, rng: np.random.Generator) -> Array:
    """Draw Dirichlet weights with a mean of 1, equal within each block of consecutive frames."""
    max_block_length = max(frame_count // MIN_BLOCK_COUNT, 1)
    block_length = int(np.clip(round(BLOCK_LENGTH_FACTOR * (statistical_inefficiency - 1)), 1, max_block_length))
    # The blocks are circular with a random offset, so that no frame is always at a block boundary.
    block_indices = np.roll(np.arange(frame_count) // block_length, rng.integers(frame_count))
    block_count = block_indices.max() + 1
    # This concentration gives a weighted mean the sampling variance of the mean of the series.
    variance_fraction = _compute_within_block_fraction(statistical_inefficiency, block_length)
    concentration = max(((block_count - 1) * variance_fraction - 1) / block_count, MIN_CONCENTRATION)
    weights = rng.standard_gamma(concentration, block_count)[block_indices]
    return weights / weights.mean()


def _compute_within_block_fraction(statistical_inefficiency: float, block_length: int) -> float:
    """The fraction of the mean's variance that remains without correlations across blocks, for an AR(1) series."""
    autocorrelation = (statistical_inefficiency - 1) / (statistical_inefficiency + 1)
    boundary_loss = (statistical_inefficiency - 1 / statistical_inefficiency) * (1 - autocorrelation**block_length)
    return 1 - boundary_loss / (2 * block_length)
