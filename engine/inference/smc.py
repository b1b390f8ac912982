"""Adaptive sequential Monte Carlo (SMC) between any two densities.

Particles follow initial(x) · ratio(x)^γ as γ increases from 0 to 1. With a prior as the initial density and a
likelihood as the ratio, this is likelihood tempering, and the normalizer is the evidence.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from engine.core.types import Array
from engine.inference.weights import compute_relative_ess, normalize_log_weights, resample_indices

# Divided by √dimensions, the optimal random-walk scale for a Gaussian target.
INITIAL_PROPOSAL_SCALE = 2.38
TARGET_ACCEPTANCE_RATE = 0.3
# An increment can be arbitrarily small, so only the root finder's relative tolerance should apply.
INCREMENT_ABSOLUTE_TOLERANCE = 1e-300

type LogDensity = Callable[[Array], Array]
"""Maps (particles, dimensions) to (particles,); −inf outside the support."""


@dataclass(frozen=True, eq=False)
class TemperingStage:
    particles: Array
    """Equally weighted."""
    exponent: float
    log_normalizer: float
    """The logarithm of the mean of ratio^exponent under the initial density."""
    log_normalizer_error: float
    """The Monte Carlo standard error, estimated from the total weight of each initial particle's descendants."""


def iterate_tempering_stages(
    particles: Array,
    compute_log_initial: LogDensity,
    compute_log_ratio: LogDensity,
    rng: np.random.Generator,
    *,
    target_relative_ess: float = 0.6,
    move_count: int = 10,
) -> Iterator[TemperingStage]:
    """Yield each stage, the last at γ = 1. `particles` are samples of the initial density.

    Each increment of γ reduces the relative effective sample size to `target_relative_ess`. Resampling follows, and
    then `move_count` random-walk Metropolis moves with a covariance proportional to that of the particles.
    """
    particle_count, dimensions = particles.shape
    log_initials = compute_log_initial(particles)
    log_ratios = compute_log_ratio(particles)
    exponent = 0.0
    log_normalizer = 0.0
    proposal_scale = INITIAL_PROPOSAL_SCALE / np.sqrt(dimensions)
    ancestors: Array = np.arange(particle_count)
    while exponent < 1:
        increment = solve_tempering_increment(
            log_ratios, max_increment=1 - exponent, target_relative_ess=target_relative_ess
        )
        exponent = 1.0 if increment == 1 - exponent else exponent + increment
        normalized = normalize_log_weights(increment * log_ratios)
        log_normalizer += normalized.log_normalizer - np.log(particle_count)
        ancestor_weights = np.bincount(ancestors, normalized.weights, particle_count)
        log_normalizer_error = float(np.linalg.norm(ancestor_weights - 1 / particle_count))

        indices = resample_indices(normalized.weights, particle_count, rng)
        ancestors = ancestors[indices]
        particles = particles[indices]
        log_initials = log_initials[indices]
        log_ratios = log_ratios[indices]

        covariance_factor = _compute_covariance_factor(particles)
        for _ in range(move_count):
            proposals = particles + proposal_scale * rng.standard_normal(particles.shape) @ covariance_factor.T
            proposed_log_initials = compute_log_initial(proposals)
            is_in_support = np.isfinite(proposed_log_initials)
            proposed_log_ratios = np.full(particle_count, -np.inf)
            proposed_log_ratios[is_in_support] = compute_log_ratio(proposals[is_in_support])
            log_acceptance = proposed_log_initials - log_initials + exponent * (proposed_log_ratios - log_ratios)
            is_accepted = log_acceptance > -rng.standard_exponential(particle_count)
            particles = np.where(is_accepted[:, None], proposals, particles)
            log_initials = np.where(is_accepted, proposed_log_initials, log_initials)
            log_ratios = np.where(is_accepted, proposed_log_ratios, log_ratios)
            # The scale adapts because the covariance of a multimodal target far exceeds that of each mode.
            proposal_scale *= np.exp(is_accepted.mean() - TARGET_ACCEPTANCE_RATE)
        yield TemperingStage(
            particles=particles,
            exponent=exponent,
            log_normalizer=float(log_normalizer),
            log_normalizer_error=log_normalizer_error,
        )


def solve_tempering_increment(log_ratios: Array, *, max_increment: float, target_relative_ess: float) -> float:
    """The largest δ ≤ `max_increment` at which the weights exp(δ · `log_ratios`) reach `target_relative_ess`.

    Particles with an infinite log ratio are excluded from the relative effective sample size.
    """
    if np.isnan(log_ratios).any() or not np.isfinite(log_ratios).any():
        raise ValueError("The log density ratio is NaN at some particle, or finite at none.")
    finite_log_ratios = log_ratios[np.isfinite(log_ratios)]

    def compute_ess_excess(increment: float) -> float:
        return compute_relative_ess(increment * finite_log_ratios) - target_relative_ess

    if compute_ess_excess(max_increment) >= 0:
        return max_increment
    return brentq(compute_ess_excess, 0, max_increment, xtol=INCREMENT_ABSOLUTE_TOLERANCE)


def _compute_covariance_factor(particles: Array) -> Array:
    """L such that L Lᵀ is the sample covariance, which may be singular."""
    eigenvalues, eigenvectors = np.linalg.eigh(np.atleast_2d(np.cov(particles.T)))
    return eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))
