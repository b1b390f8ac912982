"""Gaussian mixtures, and their fit to points with Gaussian uncertainty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.core.types import Array
from engine.inference.gaussians import DiagonalGaussians
from engine.inference.weights import resample_indices

# Each covariance is shrunk toward the pooled covariance with the weight of this many points.
SHRINKAGE_PSEUDOCOUNT = 10.0
# These keep an empty component, or a dimension without variance, from making a covariance singular.
COUNT_EPSILON = 1e-9
COVARIANCE_JITTER = 1e-9
INITIAL_VARIANCE_JITTER = 1e-6
MAX_BLOCK_POINT_COUNT = 4_096


@dataclass(frozen=True, eq=False)
class GaussianMixture:
    weights: Array
    means: Array
    """(components, dimensions)."""
    covariances: Array

    @classmethod
    def create_standard_normal(cls, dimensions: int) -> GaussianMixture:
        return cls(np.ones(1), np.zeros((1, dimensions)), np.eye(dimensions)[None])

    def compute_log_density(self, points: Array) -> Array:
        blocks = np.array_split(points, len(points) // MAX_BLOCK_POINT_COUNT + 1)
        return np.concatenate(
            [special.logsumexp(self.compute_component_log_densities(block), axis=1) for block in blocks]
        )

    def compute_component_log_densities(self, points: Array) -> Array:
        """log(weight × density) of each component, as (points, components)."""
        return _compute_sufficient_statistics(points) @ self._natural_parameters.T

    def sample_points(self, count: int, rng: np.random.Generator) -> Array:
        components = rng.permutation(resample_indices(self.weights, count, rng))
        points = rng.standard_normal((count, self.means.shape[1]))
        for component, cholesky_factor in enumerate(np.linalg.cholesky(self.covariances)):
            is_in_component = components == component
            points[is_in_component] = points[is_in_component] @ cholesky_factor.T + self.means[component]
        return points

    def compute_marginal(self, axes: tuple[int, ...]) -> GaussianMixture:
        return GaussianMixture(self.weights, self.means[:, axes], self.covariances[:, axes][:, :, axes])

    @cached_property
    def _natural_parameters(self) -> Array:
        """The coefficients of (1, z, z zᵀ) in each component's log(weight × density)."""
        precisions = np.linalg.inv(self.covariances)
        linear_terms = np.einsum("kij,kj->ki", precisions, self.means)
        log_determinants = np.linalg.slogdet(2 * np.pi * self.covariances).logabsdet
        constants = np.log(self.weights) - (np.vecdot(linear_terms, self.means) + log_determinants) / 2
        return np.column_stack([constants, linear_terms, -precisions.reshape(len(precisions), -1) / 2])


def initialize_mixture(
    points: Array, weights: Array, *, component_count: int, member_count: int, rng: np.random.Generator
) -> GaussianMixture:
    """Center equal components on randomly drawn `points`: `component_count` for each member of `refine_mixture`."""
    total_count = component_count * member_count
    dimensions = points.shape[1]
    means = points[rng.permutation(resample_indices(weights / weights.sum(), total_count, rng))]
    variances = (points.var(axis=0) + INITIAL_VARIANCE_JITTER) / component_count ** (2 / dimensions) / 2
    return GaussianMixture(
        weights=np.full(total_count, 1 / total_count),
        means=means.astype(float),
        covariances=np.tile(np.diag(variances), (total_count, 1, 1)),
    )


def refine_mixture(
    initial_mixture: GaussianMixture, points: DiagonalGaussians, weights: Array, *, member_count: int, sweep_count: int
) -> GaussianMixture:
    """Run expectation-maximization on uncertain `points`. `weights` sum to the number of independent observations.

    The components form an ensemble of `member_count` mixtures of equal size, each fitted to all points. Their average
    is smoother than a single mixture, and depends less on the initialization.
    """
    point_count, dimensions = points.means.shape
    statistics = _compute_sufficient_statistics(points.means, points.variances)
    weighted_statistics = statistics * weights[:, None]
    mixture = initial_mixture
    for _ in range(sweep_count):
        log_densities = (mixture._natural_parameters @ statistics.T).astype(np.float32)
        responsibilities = special.softmax(log_densities.reshape(member_count, -1, point_count), axis=1)
        mixture = _maximize_likelihood(responsibilities.reshape(-1, point_count) @ weighted_statistics, dimensions)
    return mixture


def _maximize_likelihood(statistic_sums: Array, dimensions: int) -> GaussianMixture:
    """The M step, from each component's weighted sums of (1, z, z zᵀ)."""
    zeroth_moments, first_moments, second_moments = np.split(statistic_sums, [1, 1 + dimensions], axis=1)
    counts = zeroth_moments.ravel() + COUNT_EPSILON
    means = first_moments / counts[:, None]
    scatter = second_moments.reshape(-1, dimensions, dimensions)
    scatter = scatter - counts[:, None, None] * means[:, :, None] * means[:, None]
    pooled_covariance = scatter.sum(axis=0) / counts.sum() + COVARIANCE_JITTER * np.eye(dimensions)
    shrunk_scatter = scatter + SHRINKAGE_PSEUDOCOUNT * pooled_covariance
    covariances = shrunk_scatter / (counts + SHRINKAGE_PSEUDOCOUNT)[:, None, None]
    return GaussianMixture(counts / counts.sum(), means, covariances)


def _compute_sufficient_statistics(means: Array, variances: Array | None = None) -> Array:
    """⟨1, z, z zᵀ⟩ of each point, as (points, 1 + dimensions + dimensions²)."""
    point_count, dimensions = means.shape
    means = means.astype(float)
    second_moments = means[:, :, None] * means[:, None]
    if variances is not None:
        second_moments += variances[:, :, None] * np.eye(dimensions)
    return np.column_stack([np.ones(point_count), means, second_moments.reshape(point_count, dimensions**2)])
