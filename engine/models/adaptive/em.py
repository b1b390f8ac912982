"""Variational expectation-maximization (EM) for a given set of kernels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.types import Array
from engine.inference.linear_map_fit import MapStatistics
from engine.inference.moment_matching import match_moments
from engine.models.adaptive.e_step import approximate_posteriors
from engine.models.adaptive.feature_model import AdaptiveFeatureModel
from engine.models.adaptive.kernels import GaussianKernels, KernelPotential, concatenate_kernels
from engine.models.adaptive.quadrature import Quadrature
from engine.models.adaptive.score_likelihood import center_scores, compute_log_constants, compute_score_likelihood

COEFFICIENT_PRIOR_STD_KT = 4.0
INITIAL_POSTERIOR_STD = 0.03
INITIAL_MAP_UPDATE_COUNT = 9


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingData:
    features: Array
    weights: Array
    """They sum to the number of independent frames of a typical feature, which the map is fitted with."""
    effective_frame_count: float
    """The number of independent frames of the slowest motion, which the potential is fitted with."""
    unit_scores: Array | None = None
    """Principal scores from 0 to 1. If given, they are the observations of z, and the map is not refitted."""


class VariationalEM:
    """The mutable state of one fit.

    Attributes
    ----------
    posteriors : LatentPosteriors
        The frames' posteriors under `model`.
    coefficient_precision : numpy.ndarray
        The precision matrix of the Laplace posterior of θ, as of the last step.
    """

    def __init__(
        self, data: TrainingData, model: AdaptiveFeatureModel, quadrature: Quadrature, rng: np.random.Generator
    ) -> None:
        linear_map = model.linear_map
        self.data = data
        self.model = model
        self.quadrature = quadrature
        self._rng = rng
        self._kernel_values = model.potential.kernels.compute_values(quadrature.nodes)
        if data.unit_scores is None:
            self._likelihood = linear_map.compute_latent_likelihood(data.features)
            self._elbo_constant = np.nan
        else:
            self._likelihood = compute_score_likelihood(data.unit_scores)
            self._elbo_constant = float(data.weights @ compute_log_constants(data.unit_scores))
        self.coefficient_precision: Array = COEFFICIENT_PRIOR_STD_KT**-2 * np.eye(len(model.potential.kernels))
        self.posteriors = approximate_posteriors(model.potential, self._likelihood, data.weights)

    def add_kernel(self, kernel: GaussianKernels) -> None:
        """Its coefficient starts at 0, so the model's density is unchanged."""
        potential = self.model.potential
        kernels = concatenate_kernels(potential.kernels, kernel)
        potential = replace(potential, kernels=kernels, coefficients=np.append(potential.coefficients, 0))
        self.model = replace(self.model, potential=potential)
        self._kernel_values = np.vstack([self._kernel_values, kernel.compute_values(self.quadrature.nodes)])

    def run_step(self, *, is_map_fixed: bool = False) -> None:
        """An M step for the map and the potential, followed by an E step."""
        linear_map = self.model.linear_map
        if not is_map_fixed and self.data.unit_scores is None:
            fit = self._statistics.fit_map(self.posteriors.centered_means, self.posteriors.second_moment, linear_map)
            linear_map = fit.linear_map
            self._elbo_constant = fit.elbo_constant
            self._likelihood = linear_map.compute_latent_likelihood(self.data.features)
        self.model = AdaptiveFeatureModel(self._fit_potential(), linear_map)
        self.posteriors = approximate_posteriors(self.model.potential, self._likelihood, self.data.weights)

    def compute_elbo(self) -> float:
        """In nats per frame, for the scores. Without scores it is for the features, and NaN before a map update."""
        total = self.data.weights @ self.posteriors.log_normalizers + self._elbo_constant
        return float(total / self.data.weights.sum())

    def compute_log_evidence(self) -> float:
        """The ELBO of the effective frames, with θ integrated out by Laplace's method."""
        standardized = self.model.potential.coefficients / COEFFICIENT_PRIOR_STD_KT
        log_occam_factor = -np.linalg.slogdet(self.coefficient_precision * COEFFICIENT_PRIOR_STD_KT**2).logabsdet / 2
        log_likelihood = self.data.effective_frame_count * self.compute_elbo()
        return float(log_likelihood - standardized @ standardized / 2 + log_occam_factor)

    @cached_property
    def _statistics(self) -> MapStatistics:
        linear_map = self.model.linear_map
        return MapStatistics(self.data.features, self.data.weights, linear_map.neighbors, linear_map.dimensions)

    def _fit_potential(self) -> KernelPotential:
        """Take one Newton step in θ. The quadrature is replaced if its effective sample size has become too low."""
        kernels = self.model.potential.kernels
        fit = match_moments(
            self._kernel_values,
            log_weights=self.quadrature.log_weights,
            target_moments=self.posteriors.aggregate.compute_kernel_means(kernels),
            sample_count=self.data.effective_frame_count,
            prior_precision=COEFFICIENT_PRIOR_STD_KT**-2,
            initial_coefficients=self.model.potential.coefficients,
            max_step_count=1,
        )
        self.coefficient_precision = fit.posterior_precision
        potential = self.quadrature.create_potential(kernels, fit.coefficients, self._kernel_values)
        if self.quadrature.is_accurate_for(potential):
            return potential
        self.quadrature = Quadrature.from_potential(potential, self._rng)
        self._kernel_values = kernels.compute_values(self.quadrature.nodes)
        return self.quadrature.create_potential(kernels, fit.coefficients, self._kernel_values)


def create_initial_model(data: TrainingData, principal_scores: Array, noise_neighbors: Array) -> AdaptiveFeatureModel:
    """A flat potential, and the map for frames at their `principal_scores`, which are scaled into the box."""
    dimensions = principal_scores.shape[1]
    unit_scores = (principal_scores - principal_scores.min(axis=0)) / np.ptp(principal_scores, axis=0)
    means = center_scores(unit_scores)
    summed_covariance = data.weights.sum() * INITIAL_POSTERIOR_STD**2 * np.eye(dimensions)
    second_moment = (means.T * data.weights) @ means + summed_covariance
    statistics = MapStatistics(data.features, data.weights, noise_neighbors, dimensions)
    linear_map = statistics.fit_map(means, second_moment).linear_map
    for _ in range(INITIAL_MAP_UPDATE_COUNT - 1):
        linear_map = statistics.fit_map(means, second_moment, linear_map).linear_map
    kernels = GaussianKernels(centers=np.empty((0, dimensions)), widths=np.empty((0, dimensions)))
    return AdaptiveFeatureModel(KernelPotential(kernels, coefficients=np.empty(0), log_normalizer=0.0), linear_map)
