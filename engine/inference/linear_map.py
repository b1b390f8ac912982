"""The coarse-to-fine map p(x | z): linear and Gaussian, with a posterior on its coefficients.

Feature j is  xⱼ = bⱼ + Wⱼ·(z − ½) + Σ aⱼₖ xₖ + N(0, σⱼ²),  where k runs over a few preceding features, the neighbors
of j. These autoregressive terms correlate the noise at a cost that is linear in the number of features. Without
neighbors this is the thesis's map, with a diagonal noise covariance.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve_triangular

from engine.core.types import Array

MIN_NOISE_VARIANCE = 1e-4
# With more features, `decode` uses a sparse triangular solve instead of a dense inverse.
MAX_DENSE_FEATURE_COUNT = 400
LATENT_CENTER = 0.5
INTERCEPT_COLUMN = 0


class CoefficientColumns(NamedTuple):
    """The indices of W and a in a row (b, W, a)."""

    loadings: slice
    couplings: slice

    @classmethod
    def from_dimensions(cls, dimensions: int) -> CoefficientColumns:
        return cls(loadings=slice(1, 1 + dimensions), couplings=slice(1 + dimensions, None))


class LatentLikelihood(NamedTuple):
    """⟨log p(x | z)⟩ = −½ yᵀPy + h·y + const, with y = z − ½, averaged over the posterior of the coefficients."""

    precision: Array
    """P, as (dimensions, dimensions). It is the same for all frames."""
    natural_parameters: Array
    """h, as (frames, dimensions)."""


@dataclass(frozen=True, eq=False)
class LinearMap:
    neighbors: Array
    """(features, k) indices. A row with fewer than k neighbors is padded with the number of features."""
    coefficients: Array
    """The posterior means of (b, W, a), one row per feature."""
    latent_covariance: Array
    """The posterior covariance of W with (b, W, a), as (features, dimensions, coefficients)."""
    precisions: Array
    """The ARD precision of each coefficient."""
    noise_variances: Array
    """σ² of each feature."""

    @property
    def dimensions(self) -> int:
        return self.latent_covariance.shape[1]

    @property
    def loadings(self) -> Array:
        """The posterior mean of W."""
        return self.coefficients[:, self._columns.loadings]

    @property
    def loading_covariance(self) -> Array:
        """The posterior covariance of each row of W."""
        return self.latent_covariance[:, :, self._columns.loadings]

    def decode(self, points: Array, noise: Array | None = None) -> Array:
        """The mean of x at each z. Given standard normal `noise` (points, features), samples of x in its dtype."""
        dtype = np.float64 if noise is None else noise.dtype
        innovations = self.loadings.astype(dtype) @ (points - LATENT_CENTER).T.astype(dtype)
        innovations += self._intercepts.astype(dtype)[:, None]
        if noise is not None:
            innovations += np.sqrt(self.noise_variances).astype(dtype)[:, None] * noise.T
        if len(innovations) <= MAX_DENSE_FEATURE_COUNT:
            return (self._inverse_whitening_matrix.astype(dtype) @ innovations).T
        return spsolve_triangular(self._whitening_matrix.astype(dtype), innovations, unit_diagonal=True).T

    def compute_log_density(self, points: Array, features: Array) -> Array:
        """log p(x | z) for each pair of rows, at the posterior mean of the coefficients."""
        innovations = (self._whitening_matrix @ features.T).T
        residuals = innovations - self._intercepts - (points - LATENT_CENTER) @ self.loadings.T
        return -(residuals**2 @ (1 / self.noise_variances) + np.log(2 * np.pi * self.noise_variances).sum()) / 2

    def drop_posterior(self) -> LinearMap:
        """A copy that only decodes, in a quarter of the memory."""
        feature_count = len(self.coefficients)
        empty_covariance = np.empty((feature_count, self.dimensions, 0))
        return replace(self, latent_covariance=empty_covariance, precisions=np.empty((feature_count, 0)))

    def draw_from_posterior(self, rng: np.random.Generator) -> LinearMap:
        """Draw W from its posterior, and set b and a to their conditional means given W."""
        cholesky_factors = np.linalg.cholesky(self.loading_covariance)
        scaled_noise = np.linalg.solve(cholesky_factors.mT, rng.standard_normal((*self.loadings.shape, 1)))
        return replace(self, coefficients=self.coefficients + (scaled_noise * self.latent_covariance).sum(axis=1))

    def compute_latent_likelihood(self, features: Array) -> LatentLikelihood:
        feature_count = len(self.noise_variances)
        moments = self.loadings[:, :, None] * self.coefficients[:, None, :] + self.latent_covariance
        moments /= self.noise_variances[:, None, None]
        # A feature also enters the residual of each feature that has it as a neighbor.
        neighbor_terms = [
            np.bincount(self.neighbors.ravel(), couplings.ravel(), feature_count + 1)[:feature_count]
            for couplings in moments[:, :, self._columns.couplings].swapaxes(0, 1)
        ]
        projection = self.loadings / self.noise_variances[:, None] - np.transpose(neighbor_terms)
        total_moments = moments.sum(axis=0)
        return LatentLikelihood(
            precision=total_moments[:, self._columns.loadings],
            natural_parameters=features @ projection - total_moments[:, INTERCEPT_COLUMN],
        )

    @property
    def _columns(self) -> CoefficientColumns:
        return CoefficientColumns.from_dimensions(self.dimensions)

    @property
    def _intercepts(self) -> Array:
        return self.coefficients[:, INTERCEPT_COLUMN]

    @cached_property
    def _whitening_matrix(self) -> sparse.csc_array:
        """I − A, which is unit lower triangular. It maps features to innovations, which are independent given z."""
        feature_count, neighbor_count = self.neighbors.shape
        entries = self.coefficients[:, self._columns.couplings].ravel()
        indices = (np.repeat(np.arange(feature_count), neighbor_count), self.neighbors.ravel())
        padded_couplings = sparse.csc_array((entries, indices), shape=(feature_count, feature_count + 1))
        return sparse.eye_array(feature_count, format="csc") - padded_couplings[:, :feature_count]

    @cached_property
    def _inverse_whitening_matrix(self) -> Array:
        return np.linalg.inv(self._whitening_matrix.toarray())


def select_preceding_neighbors(similarity: sparse.csr_array, max_count: int) -> Array:
    """Build `LinearMap.neighbors`: up to `max_count` preceding features per feature, by descending `similarity`."""
    feature_count = similarity.shape[0]
    preceding = sparse.tril(similarity, k=-1, format="csr").sorted_indices()
    neighbors = np.full((feature_count, max_count), feature_count)
    for row in range(feature_count):
        entries = slice(preceding.indptr[row], preceding.indptr[row + 1])
        nearest = preceding.indices[entries][np.argsort(-preceding.data[entries], kind="stable")[:max_count]]
        neighbors[row, : len(nearest)] = nearest
    return neighbors
