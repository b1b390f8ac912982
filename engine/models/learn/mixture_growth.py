"""On-the-fly coarse-graining: a Gaussian mixture q grows until the biased density π/q is flat.

It minimizes the variance of the residuals ln π − ln q over probe points from an expanding box around the start.
A component is added where the residuals are largest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import least_squares

from engine.core.types import Array
from engine.inference.mixture import GaussianMixture

PROBE_POINT_COUNT = 300
# As a fraction of the width of the bounds.
INITIAL_HALF_WIDTH = 0.02
EXPANSION_FACTOR = 1.35
RESIDUAL_STD_TOLERANCE = 0.05
# A new component must reduce the standard deviation of the residuals by this factor.
MIN_IMPROVEMENT_FACTOR = 2
MAX_COMPONENT_COUNT = 8
MIN_PRUNABLE_COMPONENT_COUNT = 3
MAX_RESIDUAL_EVALUATION_COUNT = 60
MIN_COMPONENT_WEIGHT = 1e-300


@dataclass(frozen=True, eq=False, kw_only=True)
class GrowthStep:
    mixture: GaussianMixture
    probe_points: Array
    residual_std: float
    evaluation_count: int
    """The number of energy evaluations so far."""


class Components(NamedTuple):
    """Unnormalized Gaussians. The optimizer sees them as `parameters`, with one row per component."""

    log_heights: Array
    means: Array
    precision_choleskys: Array


class Probes(NamedTuple):
    points: Array
    log_densities: Array
    """ln π."""


class ComponentFit(NamedTuple):
    parameters: Array
    residuals: Array

    @property
    def component_count(self) -> int:
        return len(self.parameters)

    @property
    def residual_std(self) -> float:
        return float(self.residuals.std())


def iterate_growth_steps(
    compute_reduced_energies: Callable[[Array], Array], start_point: Array, bounds: Array, rng: np.random.Generator
) -> Iterator[GrowthStep]:
    """The reduced energy is −ln π. Yields after each expansion of the box, and after each refinement of the mixture."""
    widths = np.ptp(bounds, axis=1)
    lower_bounds, upper_bounds = bounds.T
    expansion_count = np.ceil(-np.log(INITIAL_HALF_WIDTH) / np.log(EXPANSION_FACTOR))
    half_widths = INITIAL_HALF_WIDTH * EXPANSION_FACTOR ** np.arange(expansion_count + 1)
    parameters = _pack_component(0.0, start_point, np.diag(1 / (INITIAL_HALF_WIDTH * widths)))[None]
    for box_number, half_width in enumerate(half_widths, start=1):
        lows = np.maximum(start_point - half_width * widths, lower_bounds)
        highs = np.minimum(start_point + half_width * widths, upper_bounds)
        points = rng.uniform(lows, highs, (PROBE_POINT_COUNT, len(start_point)))
        probes = Probes(points, -compute_reduced_energies(points))
        if box_number == 1:
            initial_fit = _fit_components(parameters, probes)
        else:
            initial_fit = ComponentFit(parameters, _compute_residuals(parameters, probes))
        for fit in _iterate_refinements(initial_fit, probes):
            parameters = fit.parameters
            yield GrowthStep(
                mixture=_build_mixture(parameters, start_point),
                probe_points=points,
                residual_std=fit.residual_std,
                evaluation_count=box_number * PROBE_POINT_COUNT,
            )


def _iterate_refinements(fit: ComponentFit, probes: Probes) -> Iterator[ComponentFit]:
    """Yield `fit`, and then refits until the residuals are flat or a new component no longer helps."""
    yield fit
    while fit.residual_std > RESIDUAL_STD_TOLERANCE and fit.component_count < MAX_COMPONENT_COUNT:
        refit = _fit_components(fit.parameters, probes)
        extended_fit = _fit_components(np.vstack([fit.parameters, _propose_component(fit.residuals, probes)]), probes)
        is_extended = (
            refit.residual_std > RESIDUAL_STD_TOLERANCE
            and extended_fit.residual_std < refit.residual_std / MIN_IMPROVEMENT_FACTOR
        )
        fit = _prune_component(extended_fit if is_extended else refit, probes)
        yield fit
        if not is_extended:
            return


def _prune_component(fit: ComponentFit, probes: Probes) -> ComponentFit:
    """Remove one redundant component, if there is any. The first estimate of a distant mode often becomes one."""
    if fit.component_count < MIN_PRUNABLE_COMPONENT_COUNT:
        return fit
    for index in range(fit.component_count):
        pruned_fit = _fit_components(np.delete(fit.parameters, index, axis=0), probes)
        if pruned_fit.residual_std < max(fit.residual_std, RESIDUAL_STD_TOLERANCE):
            return pruned_fit
    return fit


def _propose_component(residuals: Array, probes: Probes) -> Array:
    """The Gaussian whose log density is the least-squares quadratic of ln π at the largest residuals."""
    points = probes.points
    point_count, dimensions = points.shape
    rows, columns = np.triu_indices(dimensions)
    design_matrix = np.column_stack([np.ones(point_count), points, points[:, rows] * points[:, columns]])
    fitted_point_count = max(2 * design_matrix.shape[1], np.sum(residuals > residuals.max() / 2))
    indices = np.argsort(-residuals)[:fitted_point_count]
    coefficients, *_ = np.linalg.lstsq(design_matrix[indices], probes.log_densities[indices])
    _, linear_coefficients, quadratic_coefficients = np.split(coefficients, [1, 1 + dimensions])
    quadratic_form = np.zeros((dimensions, dimensions))
    quadratic_form[rows, columns] = quadratic_coefficients
    curvatures, axes = np.linalg.eigh(-quadratic_form - quadratic_form.T)
    min_curvature = 1 / points.var(axis=0).sum()
    precision = axes * np.maximum(curvatures, min_curvature) @ axes.T
    mean = np.linalg.solve(precision, linear_coefficients)
    # The height makes the component equal π at the largest residual.
    peak_index = indices[0]
    offset = points[peak_index] - mean
    log_height = probes.log_densities[peak_index] + offset @ precision @ offset / 2
    return _pack_component(log_height, mean, np.linalg.cholesky(precision))


def _fit_components(parameters: Array, probes: Probes) -> ComponentFit:
    result = least_squares(
        lambda vector: _compute_residuals(vector.reshape(parameters.shape), probes),
        parameters.ravel(),
        x_scale="jac",
        max_nfev=MAX_RESIDUAL_EVALUATION_COUNT,
    )
    return ComponentFit(result.x.reshape(parameters.shape), result.fun)


def _compute_residuals(parameters: Array, probes: Probes) -> Array:
    components = _unpack_components(parameters, probes.points.shape[1])
    scores = (probes.points - components.means[:, None]) @ components.precision_choleskys
    return probes.log_densities - np.logaddexp.reduce(components.log_heights[:, None] - (scores**2).sum(axis=2) / 2)


def _build_mixture(parameters: Array, start_point: Array) -> GaussianMixture:
    """Normalize the components, and sort them by their distance from `start_point`."""
    dimensions = len(start_point)
    distances = np.linalg.norm(_unpack_components(parameters, dimensions).means - start_point, axis=1)
    log_heights, means, choleskys = _unpack_components(parameters[np.argsort(distances)], dimensions)
    weights = special.softmax(log_heights - np.linalg.slogdet(choleskys).logabsdet)
    return GaussianMixture(np.maximum(weights, MIN_COMPONENT_WEIGHT), means, np.linalg.inv(choleskys @ choleskys.mT))


def _pack_component(log_height: float, mean: Array, precision_cholesky: Array) -> Array:
    return np.r_[log_height, mean, precision_cholesky[np.tril_indices(len(mean))]]


def _unpack_components(parameters: Array, dimensions: int) -> Components:
    log_heights, means, triangles = np.split(parameters, [1, 1 + dimensions], axis=1)
    choleskys = np.zeros((len(parameters), dimensions, dimensions))
    choleskys[:, *np.tril_indices(dimensions)] = triangles
    return Components(log_heights.ravel(), means, choleskys)
