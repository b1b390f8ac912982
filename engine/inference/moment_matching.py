"""Fitting an exponential family to target moments by Newton's method."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.inference.weights import normalize_log_weights

# On the squared Newton decrement, which is twice the predicted increase of the log posterior.
DECREMENT_TOLERANCE = 1e-8
MIN_STEP_SIZE = 1e-10


@dataclass(frozen=True, eq=False)
class MomentFit:
    coefficients: Array
    posterior_precision: Array
    """The negative Hessian of the log posterior: the precision matrix of its Laplace approximation."""


class _Iterate(NamedTuple):
    coefficients: Array
    log_posterior: float
    probabilities: Array


def match_moments(
    features: Array,
    *,
    log_weights: Array,
    target_moments: Array,
    sample_count: float,
    prior_precision: float,
    initial_coefficients: Array,
    max_step_count: int = 20,
) -> MomentFit:
    """The MAP estimate of θ in p(z) ∝ exp(−θ·φ(z)), given `sample_count` observations with mean φ `target_moments`.

    `features` holds φ at quadrature nodes or particles, as (features, nodes), and `log_weights` their log quadrature
    weights. θ has an isotropic Gaussian prior. The log posterior is concave; a step that decreases it is halved.
    """

    def evaluate_posterior(coefficients: Array) -> _Iterate:
        density = normalize_log_weights(log_weights - coefficients @ features)
        log_likelihood = -sample_count * (coefficients @ target_moments + density.log_normalizer)
        log_posterior = log_likelihood - prior_precision * (coefficients @ coefficients) / 2
        return _Iterate(coefficients, log_posterior, density.weights)

    current = evaluate_posterior(initial_coefficients)
    for _ in range(max_step_count):
        mean = features @ current.probabilities
        covariance = (features * current.probabilities) @ features.T - np.outer(mean, mean)
        posterior_precision = sample_count * covariance + prior_precision * np.eye(len(mean))
        gradient = sample_count * (mean - target_moments) - prior_precision * current.coefficients
        step = np.linalg.solve(posterior_precision, gradient)
        if gradient @ step < DECREMENT_TOLERANCE:
            break
        trial = evaluate_posterior(current.coefficients + step)
        while trial.log_posterior < current.log_posterior and np.abs(step).max() > MIN_STEP_SIZE:
            step = step / 2
            trial = evaluate_posterior(current.coefficients + step)
        current = trial
    return MomentFit(current.coefficients, posterior_precision)
