"""Each frame's posterior over z on a given grid: p(z) · exp(−½ yᵀPy + h·y), normalized, with y = z − ½."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import get_cell_centers
from engine.inference.linear_map import LATENT_CENTER, LatentLikelihood
from engine.models.adaptive.kernels import KernelPotential
from engine.models.adaptive.measures import GridMeasure, Measure, ProductMixture

BOX_HALF_WIDTH = 0.5
# The inverse variance of the uniform distribution on the unit interval.
UNIFORM_PRECISION = 12
MAX_EXPONENT = 100.0
# Far below any term that contributes, and high enough that products are not slow subnormal numbers.
MIN_EXPONENT = -2.9 * MAX_EXPONENT
MEAN_FIELD_SWEEP_COUNT = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class LatentPosteriors:
    centered_means: Array
    """⟨y⟩, as (frames, dimensions)."""
    second_moment: Array
    """The weighted sum of ⟨y yᵀ⟩ over the frames."""
    aggregate: Measure
    """The aggregated posterior: the weighted average over the frames."""
    log_normalizers: Array
    """The logarithm of each frame's integral, or its variational lower bound."""

    @property
    def means(self) -> Array:
        """⟨z⟩, as (frames, dimensions)."""
        return self.centered_means + LATENT_CENTER


class _Strip(NamedTuple):
    """On the grid rows `indices`, the integrand is exp(log_scales) · row_factors · shared_factor · column_factors."""

    indices: Array
    shared_factor: Array
    """(rows, columns)."""
    row_factors: Array
    """(frames, rows)."""
    column_factors: Array
    """(frames, columns)."""
    row_sums: Array
    """The product of the three factors, summed over the columns, as (frames, rows)."""
    log_scales: Array
    """(frames,)."""


def integrate_posteriors(
    potential: KernelPotential, likelihood: LatentLikelihood, weights: Array, cell_count: int
) -> LatentPosteriors:
    """The midpoint rule in two dimensions.

    The integrand factorizes, so every sum is a matrix product and no (frames, cells, cells) array is needed.
    """
    y = get_cell_centers(cell_count) - LATENT_CENTER
    log_prior = -potential.compute_energy_grid(cell_count) - potential.log_normalizer - 2 * np.log(cell_count)
    # Within a strip, the cross term of P is at most |P₀₁| / (4 · strip_count), so its exponential cannot overflow.
    strip_count = min(int(abs(likelihood.precision[0, 1]) / (4 * MAX_EXPONENT)) + 1, cell_count)
    strips = [
        _factorize_strip(indices, y, log_prior, likelihood)
        for indices in np.array_split(np.arange(cell_count), strip_count)
    ]
    log_normalizers = np.logaddexp.reduce([np.log(strip.row_sums.sum(axis=1)) + strip.log_scales for strip in strips])

    means = np.zeros((len(weights), 2))
    mass = np.empty((cell_count, cell_count))
    for strip in strips:
        scales = np.exp(strip.log_scales - log_normalizers)
        means[:, 0] += scales * (strip.row_sums @ y[strip.indices])
        means[:, 1] += scales * np.vecdot(strip.row_factors @ (strip.shared_factor * y), strip.column_factors)
        mass[strip.indices] = strip.shared_factor * ((strip.row_factors.T * (scales * weights)) @ strip.column_factors)
    cross_moment = y @ mass @ y
    return LatentPosteriors(
        centered_means=means,
        second_moment=np.array([[mass.sum(axis=1) @ y**2, cross_moment], [cross_moment, mass.sum(axis=0) @ y**2]]),
        aggregate=GridMeasure(mass / weights.sum()),
        log_normalizers=log_normalizers,
    )


def fit_mean_field_posteriors(
    potential: KernelPotential, likelihood: LatentLikelihood, weights: Array, cell_count: int
) -> LatentPosteriors:
    """The best product of one-dimensional distributions, by coordinate ascent. In one dimension it is exact.

    This family contains the thesis's diagonal Gaussians, and its support is the unit box.
    """
    precision, natural_parameters = likelihood
    frame_count, dimensions = natural_parameters.shape
    kernels = potential.kernels
    y = get_cell_centers(cell_count) - LATENT_CENTER
    kernel_factors = np.array([kernels.compute_axis_factors(axis, y + LATENT_CENTER) for axis in range(dimensions)])
    # Initialize with the posterior means under a Gaussian prior that has the variance of the box.
    means = np.linalg.solve(precision + UNIFORM_PRECISION * np.eye(dimensions), natural_parameters.T).T
    means = np.clip(means, -BOX_HALF_WIDTH, BOX_HALF_WIDTH)
    kernel_means = np.array(
        [kernels.compute_axis_factors(axis, means[:, axis] + LATENT_CENTER).T for axis in range(dimensions)]
    )
    factors = np.empty((dimensions, frame_count, cell_count))
    entropies = np.empty((dimensions, frame_count))
    for _ in range(MEAN_FIELD_SWEEP_COUNT if dimensions > 1 else 1):
        for axis in range(dimensions):
            is_other_axis = np.arange(dimensions) != axis
            linear_terms = natural_parameters[:, axis] - means[:, is_other_axis] @ precision[is_other_axis, axis]
            coefficients = potential.coefficients * kernel_means[is_other_axis].prod(axis=0)
            exponents = (
                linear_terms[:, None] * y - precision[axis, axis] * y**2 / 2 - coefficients @ kernel_factors[axis]
            )
            masses, log_scales = _compute_scaled_exp(exponents)
            totals = masses.sum(axis=1)
            factors[axis] = masses / totals[:, None]
            entropies[axis] = log_scales + np.log(totals / cell_count) - np.vecdot(factors[axis], exponents)
            means[:, axis] = factors[axis] @ y
            kernel_means[axis] = factors[axis] @ kernel_factors[axis].T

    variances = (factors @ y**2).T - means**2
    quadratic_terms = np.vecdot(means @ precision, means) + variances @ np.diag(precision)
    log_priors = -kernel_means.prod(axis=0) @ potential.coefficients - potential.log_normalizer
    elbos = np.vecdot(natural_parameters, means) - quadratic_terms / 2 + log_priors + entropies.sum(axis=0)
    mixture = ProductMixture(factors, weights / weights.sum())
    is_grid_cheaper = dimensions <= 2 and frame_count >= cell_count
    return LatentPosteriors(
        centered_means=means,
        second_moment=(means.T * weights) @ means + np.diag(weights @ variances),
        aggregate=GridMeasure(mixture.compute_plane()) if is_grid_cheaper else mixture,
        log_normalizers=elbos,
    )


def _factorize_strip(indices: Array, y: Array, log_prior: Array, likelihood: LatentLikelihood) -> _Strip:
    precision, natural_parameters = likelihood
    row_y = y[indices]
    midpoint = row_y.mean()
    shared_factor = np.exp(log_prior[indices] - precision[0, 1] * np.outer(row_y - midpoint, y))
    row_exponents = natural_parameters[:, :1] * row_y - precision[0, 0] * row_y**2 / 2
    row_factors, row_log_scales = _compute_scaled_exp(row_exponents)
    column_exponents = (natural_parameters[:, 1:] - precision[0, 1] * midpoint) * y - precision[1, 1] * y**2 / 2
    column_factors, column_log_scales = _compute_scaled_exp(column_exponents)
    return _Strip(
        indices=indices,
        shared_factor=shared_factor,
        row_factors=row_factors,
        column_factors=column_factors,
        row_sums=row_factors * (column_factors @ shared_factor.T),
        log_scales=row_log_scales + column_log_scales,
    )


def _compute_scaled_exp(exponents: Array) -> tuple[Array, Array]:
    """exp(`exponents`) divided by each row's maximum, and the logarithms of those maxima."""
    log_scales = exponents.max(axis=1)
    return np.exp(np.maximum(exponents - log_scales[:, None], MIN_EXPONENT)), log_scales
