"""Posterior replicates of a Monte Carlo EM fit, to first order in θ, so that no replicate needs a new simulation."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from engine.core.types import Array
from engine.inference.bootstrap import draw_bootstrap_weights
from engine.inference.monte_carlo_em import Estimate, ParameterPrior, compute_observed_information

REPLICATE_COUNT = 200
# Fixes a pruned parameter at its estimate.
FIXED_PARAMETER_PRECISION = 1e12


@dataclass(frozen=True, eq=False)
class LinearResponse:
    """The first-order change of θ, and of any mean under the model, in each replicate.

    `model_statistics` and `data_statistics` are the arrays that a `Sampler` returns at the fitted θ.
    """

    frame_weights: Array
    """The normalized bootstrap weights, as (replicates, frames). A Laplace posterior has no columns."""
    parameter_shifts: Array
    """(replicates, parameters)."""
    weight_shifts: Array
    """The change in the weight of each sample from the model, as (replicates, samples)."""

    @classmethod
    def from_bootstrap(
        cls,
        model_statistics: Array,
        data_statistics: Array,
        *,
        prior: ParameterPrior,
        weights: Array,
        statistical_inefficiency: float,
        rng: np.random.Generator,
    ) -> LinearResponse:
        """Linearize bootstrap refits. ARD is omitted, because a pruned parameter is not known to be zero."""
        frame_count = len(weights)
        frame_weights = weights * np.array(
            [draw_bootstrap_weights(frame_count, statistical_inefficiency, rng) for _ in range(REPLICATE_COUNT)]
        )
        frame_weights /= frame_weights.sum(axis=1, keepdims=True)
        prior_curvature = np.diag(prior.precisions) * statistical_inefficiency / frame_count
        curvature = compute_observed_information(model_statistics, data_statistics) + prior_curvature
        statistic_shifts = (frame_weights - weights / weights.sum()) @ data_statistics.mean(axis=1)
        parameter_shifts = -np.linalg.solve(curvature, statistic_shifts.T).T
        return cls(frame_weights, parameter_shifts, _compute_weight_shifts(parameter_shifts, model_statistics))

    @classmethod
    def from_laplace(
        cls,
        model_statistics: Array,
        estimate: Estimate,
        *,
        prior: ParameterPrior,
        sample_count: float,
        rng: np.random.Generator,
    ) -> LinearResponse:
        """Sample the published Laplace posterior. It uses the complete-data information and fixes pruned parameters."""
        precisions = np.where(estimate.is_pruned, FIXED_PARAMETER_PRECISION, prior.precisions)
        complete_information = np.atleast_2d(np.cov(model_statistics.T))
        cholesky_factor = np.linalg.cholesky(sample_count * complete_information + np.diag(precisions))
        noise = rng.standard_normal((len(cholesky_factor), REPLICATE_COUNT))
        parameter_shifts = linalg.solve_triangular(cholesky_factor.T, noise).T
        frame_weights = np.empty((REPLICATE_COUNT, 0))
        return cls(frame_weights, parameter_shifts, _compute_weight_shifts(parameter_shifts, model_statistics))

    def compute_replicate_means(self, values: Array) -> Array:
        """The mean of an observable in each replicate, from its `values` at the samples from the model."""
        return values.mean(axis=0) + self.weight_shifts @ values


def _compute_weight_shifts(parameter_shifts: Array, model_statistics: Array) -> Array:
    return -parameter_shifts @ (model_statistics - model_statistics.mean(axis=0)).T / len(model_statistics)
