"""The sufficient statistics that Monte Carlo EM needs, for the predictive model and the relative-entropy baseline.

`fine_spins` are the training configurations at one field, of shape (configurations, sites).
"""

import numpy as np

from engine.core.types import Array
from engine.models.ising.block_maps import (
    apply_majority_rule,
    compute_block_sums,
    compute_site_fields,
    sample_bernoulli_children,
)
from engine.models.ising.coarse_ring import CoarseRing
from engine.models.ising.parameters import IsingParameters

CHAIN_COUNT = 4
SAMPLES_PER_CONFIGURATION = 4
MIN_SAMPLE_COUNT = 240
MAX_SAMPLE_COUNT = 4_000
# Latent spins are much more strongly ordered than block majorities, so their chains mix more slowly.
LATENT_SAMPLE_FACTOR = 4
MIN_PREIMAGE_COUNT = 2


class CoarseSampler:
    """Persistent Gibbs chains of p(X), which start at the block majorities of random training configurations."""

    def __init__(self, ring: CoarseRing, fine_spins: Array, rng: np.random.Generator) -> None:
        self.ring = ring
        self.ratio = fine_spins.shape[1] // ring.site_count
        self.sample_count = int(
            np.clip(SAMPLES_PER_CONFIGURATION * len(fine_spins), MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT)
        )
        self._rng = rng
        self._preimages = apply_majority_rule(fine_spins, self.ratio, rng)
        self._chains = self._preimages[rng.integers(len(fine_spins), size=CHAIN_COUNT)]

    def sample_coarse_spins(self, coefficients: Array) -> Array:
        """Of shape (sample_count, coarse sites)."""
        samples = self.ring.sample_spins(self._chains, coefficients, self.sample_count // CHAIN_COUNT, self._rng)
        return samples.reshape(-1, self.ring.site_count)


class MajoritySampler(CoarseSampler):
    """The relative-entropy method. The coarse spins are the block majorities, so θ is the only parameter."""

    def sample_model_statistics(self, parameters: Array) -> Array:
        return -self.ring.compute_features(self.sample_coarse_spins(parameters))

    def sample_data_statistics(self, parameters: Array) -> Array:
        return -self.ring.compute_features(self._preimages)[:, None]


class BernoulliSampler(CoarseSampler):
    """The predictive model. The coarse spins are latent, and the parameters are those of `IsingParameters`."""

    def __init__(self, ring: CoarseRing, fine_spins: Array, rng: np.random.Generator) -> None:
        super().__init__(ring, fine_spins, rng)
        self.sample_count *= LATENT_SAMPLE_FACTOR
        self.latest_fine_spins: Array = np.empty((0, fine_spins.shape[1]), np.int8)
        """The samples behind the latest result of `sample_model_statistics`."""
        self._block_sums = compute_block_sums(fine_spins, self.ratio)

    def sample_model_statistics(self, parameters: Array) -> Array:
        coefficients, log_odds = IsingParameters.from_vector(parameters)
        coarse_spins = self.sample_coarse_spins(coefficients)
        self.latest_fine_spins = sample_bernoulli_children(coarse_spins, self.ratio, log_odds, self._rng)
        return self._compute_statistics(coarse_spins, compute_block_sums(self.latest_fine_spins, self.ratio))

    def sample_data_statistics(self, parameters: Array) -> Array:
        coefficients, log_odds = IsingParameters.from_vector(parameters)
        preimage_count = max(self.sample_count // len(self._block_sums), MIN_PREIMAGE_COUNT)
        site_fields = compute_site_fields(self._block_sums, log_odds)
        preimages = self.ring.sample_spins(self._preimages, coefficients, preimage_count, self._rng, site_fields)
        return self._compute_statistics(preimages, self._block_sums[:, None])

    def _compute_statistics(self, coarse_spins: Array, block_sums: Array) -> Array:
        parent_child_overlap = (coarse_spins * block_sums).sum(axis=-1, keepdims=True) / 2
        return -np.concatenate([self.ring.compute_features(coarse_spins), parent_child_overlap], axis=-1)
