"""Monte Carlo EM for any model p(x, X) ∝ exp(−θ·T(x, X)) with a latent coarse state X.

θ holds the parameters of both the coarse potential and the map. The gradient of the log-likelihood is the mean of T
under the model minus its mean under p(X | x) of the data. The observed information is the difference of the two
covariances (Louis's identity).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import linalg

from engine.core.types import Array
from engine.inference.ard import update_precisions

# The difference of two sample covariances is noisy, so it is bounded below by this fraction of the first.
MIN_INFORMATION_FRACTION = 0.1
# Shortens the steps along statistics with a lower variance than this, such as pair counts in the repulsive core.
DAMPING = 0.03
INFORMATION_JITTER = 1e-3 * DAMPING
MAX_BURN_IN_STEP_COUNT = 40
# A step longer than this fraction of the previous one is dominated by sampling noise.
STAGNATION_RATIO = 0.7
ARD_SWEEP_COUNT = 2
# A parameter is pruned if its prior supplies this fraction of the posterior precision,
PRUNING_PRIOR_FRACTION = 0.5
# and ARD has increased its prior precision by this factor.
PRUNING_PRECISION_FACTOR = 10


class Sampler(Protocol):
    def sample_model_statistics(self, parameters: Array) -> Array:
        """T of samples from p(x, X), as (samples, parameters)."""

    def sample_data_statistics(self, parameters: Array) -> Array:
        """T of samples from p(X | x) for each observation x, as (observations, samples, parameters)."""


@dataclass(frozen=True, eq=False)
class ParameterPrior:
    """Independent Gaussians, with one entry per parameter in each array."""

    mean: Array
    std: Array
    is_sparse: Array
    """Whether ARD may increase the precision."""
    lower_bounds: Array

    @property
    def precisions(self) -> Array:
        return self.std**-2.0


@dataclass(frozen=True, eq=False)
class Estimate:
    parameters: Array
    covariance: Array
    """Of the Laplace posterior, which accounts for the missing information of the latent state."""
    is_pruned: Array
    """Whether ARD has pruned each parameter."""

    @property
    def std(self) -> Array:
        return np.sqrt(np.diag(self.covariance))


def iterate_estimates(
    sampler: Sampler,
    prior: ParameterPrior,
    initial_parameters: Array,
    weights: Array,
    *,
    max_energy_change: float,
    averaging_step_count: int,
) -> Iterator[Estimate]:
    """Yield the estimate before each step, after `sampler` has sampled the model there, and then the final estimate.

    During burn-in, Newton steps approach the optimum. Each limits the standard deviation of the change in θ·T to
    `max_energy_change`. Then the quadratic approximations of `averaging_step_count` steps are averaged to reduce their
    noise, and ARD starts: at the initial parameters it would prune everything. `weights` sum to the number of
    independent observations.
    """
    sample_count = weights.sum()
    parameter_count = len(initial_parameters)
    parameters = initial_parameters
    precisions = prior.precisions
    covariance: Array = np.diag(1 / precisions)
    mean_curvature = np.zeros((parameter_count, parameter_count))
    mean_natural_parameter = np.zeros(parameter_count)
    # 0 during burn-in, and then the 1-based index of the averaging step.
    averaging_step = 0
    previous_energy_change = np.inf
    for step_index in range(MAX_BURN_IN_STEP_COUNT + averaging_step_count + 1):
        model_statistics = sampler.sample_model_statistics(parameters)
        yield Estimate(parameters, covariance, _find_pruned_parameters(prior, precisions, covariance))
        if averaging_step > averaging_step_count:
            return
        data_statistics = sampler.sample_data_statistics(parameters)
        gradient = sample_count * model_statistics.mean(axis=0) - weights @ data_statistics.mean(axis=1)
        information = compute_observed_information(model_statistics, data_statistics)
        curvature = sample_count * (information + DAMPING * np.eye(parameter_count))

        is_averaging = averaging_step > 0
        averaging_weight = 1 / max(averaging_step, 1)
        mean_curvature += averaging_weight * (curvature - mean_curvature)
        mean_natural_parameter += averaging_weight * (gradient + curvature @ parameters - mean_natural_parameter)
        likelihood = _QuadraticLikelihood(mean_curvature, mean_natural_parameter)
        if is_averaging and prior.is_sparse.any():
            for _ in range(ARD_SWEEP_COUNT):
                precisions = likelihood.update_prior_precisions(prior, precisions)
        mode, covariance = likelihood.compute_posterior(prior.mean, precisions)

        step = np.maximum(mode, prior.lower_bounds) - parameters
        energy_change = (model_statistics @ step).std()
        parameters = parameters + step / max(1, energy_change / max_energy_change, np.linalg.norm(step / prior.std))
        is_stationary = STAGNATION_RATIO * previous_energy_change < energy_change < max_energy_change
        if is_averaging or is_stationary or step_index >= MAX_BURN_IN_STEP_COUNT - 1:
            averaging_step += 1
        previous_energy_change = energy_change


def compute_observed_information(model_statistics: Array, data_statistics: Array) -> Array:
    """The observed Fisher information per observation, from the two arrays that a `Sampler` returns."""
    observation_count, samples_per_observation, parameter_count = data_statistics.shape
    complete_information = np.atleast_2d(np.cov(model_statistics.T))
    if samples_per_observation == 1:
        return complete_information
    deviations = (data_statistics - data_statistics.mean(axis=1, keepdims=True)).reshape(-1, parameter_count)
    missing_information = deviations.T @ deviations / (len(deviations) - observation_count)
    regularized_information = complete_information + INFORMATION_JITTER * np.eye(parameter_count)
    missing_fractions, eigenvectors = linalg.eigh(missing_information, regularized_information)
    # Far from the optimum an eigenvalue can be negative. Its absolute value still gives a usable step length.
    observed_fractions = np.maximum(np.abs(1 - missing_fractions), MIN_INFORMATION_FRACTION)
    dual_basis = regularized_information @ eigenvectors
    return (dual_basis * observed_fractions) @ dual_basis.T


@dataclass(frozen=True, eq=False)
class _QuadraticLikelihood:
    """The approximation −½ θᵀ·curvature·θ + natural_parameter·θ of the log-likelihood."""

    curvature: Array
    natural_parameter: Array

    def compute_posterior(self, prior_mean: Array, precisions: Array) -> tuple[Array, Array]:
        """The mode and the covariance under a Gaussian prior."""
        covariance = np.linalg.inv(self.curvature + np.diag(precisions))
        return covariance @ (self.natural_parameter + precisions * prior_mean), covariance

    def update_prior_precisions(self, prior: ParameterPrior, precisions: Array) -> Array:
        """Make one ARD update of the sparse parameters. No precision falls below that of `prior`."""
        mode, covariance = self.compute_posterior(prior.mean, precisions)
        # In units of each parameter's likelihood precision, the Gamma hyperprior is uninformative at any scale.
        scales = np.diag(self.curvature)
        scaled_precisions = update_precisions(
            mean=(mode - prior.mean) * np.sqrt(scales),
            variances=np.diag(covariance) * scales,
            precisions=precisions / scales,
        )
        return np.where(prior.is_sparse, np.maximum(scales * scaled_precisions, prior.precisions), prior.precisions)


def _find_pruned_parameters(prior: ParameterPrior, precisions: Array, covariance: Array) -> Array:
    is_prior_dominated = precisions * np.diag(covariance) > PRUNING_PRIOR_FRACTION
    return prior.is_sparse & is_prior_dominated & (precisions > PRUNING_PRECISION_FACTOR * prior.precisions)
