"""The layout of the Ising model's parameter vector, and its prior."""

from typing import NamedTuple, Self

import numpy as np

from engine.core.types import Array
from engine.inference.monte_carlo_em import ParameterPrior
from engine.models.ising.coarse_ring import FIELD_TERM_INDEX, INTERACTION_TERM_SLICE, CoarseRing

FIELD_PRIOR_STD = 2.0
NEAREST_NEIGHBOR_PRIOR_STD = 0.5
LOG_ODDS_PRIOR_MEAN = 1.5
LOG_ODDS_PRIOR_STD = 1.0
MIN_LOG_ODDS = 0.0
"""p₀ ≥ ½. A smaller p₀ gives the same distribution of fine spins with all coarse spins flipped."""


class IsingParameters(NamedTuple):
    """The parts of the flat vector that Monte Carlo EM estimates, in their order."""

    coefficients: Array
    """θ, with one entry for each term of the `CoarseRing`."""
    log_odds: float
    """logit(p₀), where p₀ is the probability that a fine spin equals its parent."""

    @classmethod
    def from_vector(cls, vector: Array) -> Self:
        return cls(coefficients=vector[:-1], log_odds=vector[-1])

    def to_vector(self) -> Array:
        return np.append(self.coefficients, self.log_odds)


def create_coefficient_prior(ring: CoarseRing, has_ard: bool) -> ParameterPrior:
    std = np.empty(ring.term_count)
    std[FIELD_TERM_INDEX] = FIELD_PRIOR_STD
    # The prior narrows with distance. Unconstrained long-range couplings freeze the ring into patterns that fit noise.
    std[INTERACTION_TERM_SLICE] = NEAREST_NEIGHBOR_PRIOR_STD / ring.term_offsets[INTERACTION_TERM_SLICE].sum(axis=1)
    is_sparse = np.full(ring.term_count, has_ard)
    is_sparse[FIELD_TERM_INDEX] = False
    return ParameterPrior(
        mean=np.zeros(ring.term_count), std=std, is_sparse=is_sparse, lower_bounds=np.full(ring.term_count, -np.inf)
    )


def append_log_odds_prior(coefficient_prior: ParameterPrior) -> ParameterPrior:
    """The prior of the whole parameter vector."""
    return ParameterPrior(
        mean=IsingParameters(coefficient_prior.mean, LOG_ODDS_PRIOR_MEAN).to_vector(),
        std=IsingParameters(coefficient_prior.std, LOG_ODDS_PRIOR_STD).to_vector(),
        is_sparse=IsingParameters(coefficient_prior.is_sparse, log_odds=False).to_vector(),
        lower_bounds=IsingParameters(coefficient_prior.lower_bounds, MIN_LOG_ODDS).to_vector(),
    )
