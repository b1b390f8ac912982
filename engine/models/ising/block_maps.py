"""Maps between blocks of `ratio` fine spins and their coarse parents. The last axis of every array is the ring."""

import numpy as np
from scipy import special

from engine.core.types import Array


def compute_block_sums(fine_spins: Array, ratio: int) -> Array:
    return fine_spins.reshape(*fine_spins.shape[:-1], -1, ratio).sum(axis=-1, dtype=np.int32)


def compute_site_fields(block_sums: Array, log_odds: float) -> Array:
    """The field on each coarse spin that turns p(X) into p(X | x) under the Bernoulli map."""
    return log_odds / 2 * block_sums


def sample_bernoulli_children(coarse_spins: Array, ratio: int, log_odds: float, rng: np.random.Generator) -> Array:
    """Each fine spin equals its parent with the probability p₀ = expit(`log_odds`)."""
    parents = np.repeat(coarse_spins, ratio, axis=-1)
    return np.where(rng.random(parents.shape, np.float32) < special.expit(log_odds), parents, -parents)


def apply_majority_rule(fine_spins: Array, ratio: int, rng: np.random.Generator) -> Array:
    """Ties are broken at random. Mapping them to +1, as the thesis does, would bias the magnetization."""
    block_sums = compute_block_sums(fine_spins, ratio)
    return np.sign(block_sums + rng.choice([-0.5, 0.5], block_sums.shape)).astype(np.int8)


def sample_majority_children(coarse_spins: Array, ratio: int, rng: np.random.Generator) -> Array:
    """Sample uniformly distributed fine spins, conditional on the majority rule mapping them to `coarse_spins`."""
    shape = (*coarse_spins.shape[:-1], coarse_spins.shape[-1] * ratio)
    fine_spins = rng.choice(np.array([-1, 1], np.int8), shape)
    block_signs = coarse_spins * apply_majority_rule(fine_spins, ratio, rng)
    return fine_spins * np.repeat(block_signs, ratio, axis=-1)
