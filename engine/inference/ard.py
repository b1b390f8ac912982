"""Batched variational Bayesian linear regression with automatic relevance determination (ARD).

Each regression is t = w·u + N(0, σ²), with wₖ ~ N(0, 1/τₖ) and τₖ ~ Gamma(a, b). The data enter only through the
Gram matrix Σ ⟨v vᵀ⟩ of v = (u, t), so uncertain regressors need no special case.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.jit import jit_compile
from engine.core.parallel import MAX_CHUNK_SIZE, map_on_threads, split_into_slices
from engine.core.types import Array

GAMMA_SHAPE = 1e-5
GAMMA_RATE = 1e-5

# The indices of u and t in a Gram matrix.
REGRESSORS = slice(None, -1)
TARGET = -1


@dataclass(frozen=True, eq=False)
class RegressionPosterior:
    mean: Array
    """Of the weights, as (regressions, regressors)."""
    covariance: Array
    precisions: Array
    """τ, which is large for a pruned weight."""
    noise_variances: Array
    kl_divergence: float
    """KL(posterior ‖ prior) of the weights, summed over the regressions."""


def update_regressions(
    gram: Array, *, sample_count: float, precisions: Array, noise_variances: Array, min_noise_variance: float
) -> RegressionPosterior:
    """Update the weights, τ and σ² once. `gram` is (regressions, regressors + 1, regressors + 1)."""

    def update_chunk(chunk: slice) -> RegressionPosterior:
        return _update_batch(
            gram[chunk],
            sample_count=sample_count,
            precisions=precisions[chunk],
            noise_variances=noise_variances[chunk],
            min_noise_variance=min_noise_variance,
        )

    if gram.size <= 2 * MAX_CHUNK_SIZE:
        return update_chunk(slice(None))
    posteriors = list(map_on_threads(update_chunk, split_into_slices(len(gram), MAX_CHUNK_SIZE // gram[0].size)))
    return RegressionPosterior(
        mean=np.concatenate([posterior.mean for posterior in posteriors]),
        covariance=np.concatenate([posterior.covariance for posterior in posteriors]),
        precisions=np.concatenate([posterior.precisions for posterior in posteriors]),
        noise_variances=np.concatenate([posterior.noise_variances for posterior in posteriors]),
        kl_divergence=sum(posterior.kl_divergence for posterior in posteriors),
    )


def update_precisions(mean: Array, variances: Array, precisions: Array) -> Array:
    """MacKay's update of τ. It has the fixed point of the variational update, and converges faster."""
    effective_parameter_counts = np.maximum(1 - precisions * variances, 0)
    return (effective_parameter_counts + 2 * GAMMA_SHAPE) / (mean**2 + 2 * GAMMA_RATE)


def compute_squared_errors(gram: Array, mean: Array, covariance: Array) -> Array:
    """Σ ⟨(t − w·u)²⟩ of each regression, averaged over the posterior of w."""
    residual_coefficients = np.hstack([-mean, np.ones((len(mean), 1))])
    errors_at_mean = np.vecdot(residual_coefficients, np.einsum("jkl,jl->jk", gram, residual_coefficients))
    return errors_at_mean + np.einsum("jkl,jkl->j", gram[:, REGRESSORS, REGRESSORS], covariance)


def _update_batch(
    gram: Array, *, sample_count: float, precisions: Array, noise_variances: Array, min_noise_variance: float
) -> RegressionPosterior:
    covariance, pivots = _compute_posterior_covariances(
        np.ascontiguousarray(gram), 1 / noise_variances, np.ascontiguousarray(precisions)
    )
    mean = np.einsum("jkl,jl->jk", covariance, gram[:, REGRESSORS, TARGET] / noise_variances[:, None])
    variances = np.einsum("jkk->jk", covariance)

    precisions = update_precisions(mean, variances, precisions)
    noise_variances = np.maximum(compute_squared_errors(gram, mean, covariance) / sample_count, min_noise_variance)
    kl_divergence = float((precisions * (mean**2 + variances) - 1 + np.log(pivots / precisions)).sum()) / 2
    return RegressionPosterior(
        mean=mean,
        covariance=covariance,
        precisions=precisions,
        noise_variances=noise_variances,
        kl_divergence=kl_divergence,
    )


@jit_compile
def _compute_posterior_covariances(gram: Array, noise_precisions: Array, precisions: Array) -> tuple[Array, Array]:
    """Invert each posterior precision matrix by Gauss-Jordan elimination, which is faster than LAPACK at this size.

    Also returns the pivots, whose product is the determinant of that matrix.
    """
    regression_count, size = precisions.shape
    covariances = np.empty((regression_count, size, size))
    pivots = np.empty((regression_count, size))
    for regression in range(regression_count):
        matrix = covariances[regression]
        for row in range(size):
            for column in range(size):
                matrix[row, column] = gram[regression, row, column] * noise_precisions[regression]
            matrix[row, row] += precisions[regression, row]
        for pivot_index in range(size):
            pivot = matrix[pivot_index, pivot_index]
            pivots[regression, pivot_index] = pivot
            matrix[pivot_index, pivot_index] = 1
            for column in range(size):
                matrix[pivot_index, column] *= 1 / pivot
            for row in range(size):
                if row != pivot_index:
                    factor = matrix[row, pivot_index]
                    matrix[row, pivot_index] = 0
                    for column in range(size):
                        matrix[row, column] -= factor * matrix[pivot_index, column]
    return covariances, pivots
