"""Variational updates of a `LinearMap`, with one ARD regression per feature."""

from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.inference.ard import compute_squared_errors, update_regressions
from engine.inference.linear_map import INTERCEPT_COLUMN, MIN_NOISE_VARIANCE, CoefficientColumns, LinearMap

INITIAL_PRECISION = 0.1
INITIAL_NOISE_VARIANCE = 0.5
# Consecutive features have many neighbors in common, so each block needs only one small matrix product.
FEATURE_BLOCK_SIZE = 64


@dataclass(frozen=True, eq=False)
class MapFit:
    linear_map: LinearMap
    elbo_constant: float
    """The terms of the ELBO that do not depend on z."""


class MapStatistics:
    """The sufficient statistics of weighted frames, computed once for all updates of a map.

    The Gram matrix of feature j is over (1, z − ½, the neighbors of j, xⱼ).
    """

    def __init__(self, features: Array, weights: Array, neighbors: Array, dimensions: int) -> None:
        frame_count, feature_count = features.shape
        # The padding index in `neighbors` selects this column of zeros.
        self._padded_features = np.hstack([features, np.zeros((frame_count, 1))])
        self._weights = weights
        self._neighbors = neighbors
        self._dimensions = dimensions
        self._feature_indices = np.hstack([neighbors, np.arange(feature_count)[:, None]])
        self._observed_gram = self._compute_observed_gram()

    def fit_map(self, means: Array, second_moment: Array, previous: LinearMap | None = None) -> MapFit:
        """Make one variational update, from the precisions and noise variances of `previous`.

        `means` holds each frame's ⟨z − ½⟩, and `second_moment` is the weighted sum of ⟨(z − ½)(z − ½)ᵀ⟩.
        """
        gram = self._compute_full_gram(means, second_moment)
        if previous is None:
            precisions = np.full((len(gram), gram.shape[1] - 1), INITIAL_PRECISION)
            noise_variances = np.full(len(gram), INITIAL_NOISE_VARIANCE)
        else:
            precisions = previous.precisions
            noise_variances = previous.noise_variances
        total_weight = self._weights.sum()
        posterior = update_regressions(
            gram,
            sample_count=total_weight,
            precisions=precisions,
            noise_variances=noise_variances,
            min_noise_variance=MIN_NOISE_VARIANCE,
        )
        squared_errors = compute_squared_errors(self._observed_gram, posterior.mean, posterior.covariance)
        log_determinants = total_weight * np.log(2 * np.pi * posterior.noise_variances)
        log_likelihood = -(log_determinants + squared_errors / posterior.noise_variances).sum() / 2
        latent = CoefficientColumns.from_dimensions(self._dimensions).loadings
        linear_map = LinearMap(
            neighbors=self._neighbors,
            coefficients=posterior.mean,
            latent_covariance=posterior.covariance[:, latent].copy(),
            precisions=posterior.precisions,
            noise_variances=posterior.noise_variances,
        )
        return MapFit(linear_map, float(log_likelihood) - posterior.kl_divergence)

    def _compute_observed_gram(self) -> Array:
        """The Gram matrices with zeros in the rows and columns of z."""
        feature_count, observed_count = self._feature_indices.shape
        size = 1 + self._dimensions + observed_count
        observed = CoefficientColumns.from_dimensions(self._dimensions).couplings
        gram = np.zeros((feature_count, size, size))
        gram[:, INTERCEPT_COLUMN, INTERCEPT_COLUMN] = self._weights.sum()
        gram[:, INTERCEPT_COLUMN, observed] = (self._weights @ self._padded_features)[self._feature_indices]
        gram[:, observed, INTERCEPT_COLUMN] = gram[:, INTERCEPT_COLUMN, observed]
        scaled_features = self._padded_features.T * np.sqrt(self._weights)
        for start in range(0, feature_count, FEATURE_BLOCK_SIZE):
            block = slice(start, start + FEATURE_BLOCK_SIZE)
            unique_indices, local_indices = np.unique(self._feature_indices[block], return_inverse=True)
            products = scaled_features[unique_indices] @ scaled_features[unique_indices].T
            gram[block, observed, observed] = products[local_indices[:, :, None], local_indices[:, None, :]]
        return gram

    def _compute_full_gram(self, means: Array, second_moment: Array) -> Array:
        columns = CoefficientColumns.from_dimensions(self._dimensions)
        latent = columns.loadings
        observed = columns.couplings
        weighted_means = means * self._weights[:, None]
        gram = self._observed_gram.copy()
        gram[:, INTERCEPT_COLUMN, latent] = gram[:, latent, INTERCEPT_COLUMN] = weighted_means.sum(axis=0)
        gram[:, latent, latent] = second_moment
        gram[:, observed, latent] = (self._padded_features.T @ weighted_means)[self._feature_indices]
        gram[:, latent, observed] = gram[:, observed, latent].mT
        return gram
