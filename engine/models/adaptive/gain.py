"""Selecting the next kernel by its gain.

The gain is H = (⟨φ⟩ under the aggregated posterior − ⟨φ⟩ under the prior)²: the squared derivative of the mean
log-likelihood with respect to the new coefficient (thesis, Eq. 4.41, divided by N²).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from engine.core.types import Array
from engine.geometry.grid import get_cell_centers
from engine.inference.linear_map import LATENT_CENTER
from engine.models.adaptive.kernels import GaussianKernels, concatenate_kernels
from engine.models.adaptive.measures import Measure

# This is 1.3 cells of the grid that integrates the prior.
MIN_WIDTH = 0.02
MAX_WIDTH = 1.0
GRID_SEARCH_WIDTHS = np.array([0.025, 0.05, 0.1, 0.2, 0.4])
GRID_SEARCH_CELL_COUNT = 64
FRAME_SEARCH_WIDTHS = (0.05, 0.1, 0.2)
MAX_SEARCHED_FRAME_COUNT = 60
FINITE_DIFFERENCE_STEP = 1e-6
GAIN_EPSILON = 1e-300
OPTIMIZER_OPTIONS = {"maxiter": 20, "ftol": 1e-5}


@dataclass(frozen=True, eq=False)
class KernelProposal:
    kernel: GaussianKernels
    gain: float
    gain_map: Array
    """For each cell of the first two axes, the maximum H of a kernel that is centered there."""


def compute_gains(kernels: GaussianKernels, posterior: Measure, prior: Measure) -> Array:
    return (posterior.compute_kernel_means(kernels) - prior.compute_kernel_means(kernels)) ** 2


def propose_kernel(posterior: Measure, prior: Measure, frame_points: Array) -> KernelProposal:
    """Search a grid of centers and widths, and refine the best kernel by L-BFGS-B."""
    dimensions = frame_points.shape[1]
    grid_gains = (_convolve_plane(posterior.compute_plane()) - _convolve_plane(prior.compute_plane())) ** 2
    candidates = _select_grid_kernel(grid_gains, dimensions)
    if dimensions > 2:
        # The grid covers only two axes, so kernels centered on frames are candidates too.
        centers = frame_points[:: len(frame_points) // MAX_SEARCHED_FRAME_COUNT + 1]
        frame_kernels = [GaussianKernels(centers, np.full_like(centers, width)) for width in FRAME_SEARCH_WIDTHS]
        candidates = concatenate_kernels(candidates, *frame_kernels)
    best_index = compute_gains(candidates, posterior, prior).argmax()
    kernel = _optimize_kernel(candidates.centers[best_index], candidates.widths[best_index], posterior, prior)
    return KernelProposal(kernel, compute_gains(kernel, posterior, prior).item(), grid_gains.max(axis=(0, 1)))


def _convolve_plane(mass: Array) -> Array:
    """⟨φ⟩ of each kernel of the grid search, as (row width, column width, row center, column center)."""
    row_count, column_count = mass.shape
    return (_compute_search_factors(row_count) @ mass)[:, None] @ _compute_search_factors(column_count).mT


def _compute_search_factors(cell_count: int) -> Array:
    """The one-dimensional kernels of the grid search, as (widths, centers, cells). One cell is an absent axis."""
    if cell_count == 1:
        return np.ones((1, 1, 1))
    centers, widths = np.meshgrid(get_cell_centers(GRID_SEARCH_CELL_COUNT), GRID_SEARCH_WIDTHS)
    kernels = GaussianKernels(centers.reshape(-1, 1), widths.reshape(-1, 1))
    return kernels.compute_axis_factors(0, get_cell_centers(cell_count)).reshape(*centers.shape, cell_count)


def _select_grid_kernel(grid_gains: Array, dimensions: int) -> GaussianKernels:
    """The kernel with the maximum gain. On any further axes, it is centered and has the maximum width."""
    row_width_index, column_width_index, row, column = np.unravel_index(grid_gains.argmax(), grid_gains.shape)
    center = np.full(dimensions, LATENT_CENTER)
    width = np.full(dimensions, MAX_WIDTH)
    center[:2] = get_cell_centers(GRID_SEARCH_CELL_COUNT)[[row, column]][:dimensions]
    width[:2] = GRID_SEARCH_WIDTHS[[row_width_index, column_width_index]][:dimensions]
    return GaussianKernels(center[None], width[None])


def _optimize_kernel(
    initial_center: Array, initial_width: Array, posterior: Measure, prior: Measure
) -> GaussianKernels:
    """The parameters are the center, in units of `initial_width`, and the log width, so all have the same scale."""
    dimensions = len(initial_center)
    # The first row is zero, and each other row perturbs one parameter. One batch costs little more than one kernel.
    perturbations = FINITE_DIFFERENCE_STEP * np.eye(2 * dimensions + 1, 2 * dimensions, k=-1)

    def create_kernels(parameters: Array) -> GaussianKernels:
        return GaussianKernels(parameters[:, :dimensions] * initial_width, np.exp(parameters[:, dimensions:]))

    def compute_loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        gains = compute_gains(create_kernels(parameters + perturbations), posterior, prior)
        loss, *perturbed_losses = -np.log(gains + GAIN_EPSILON)
        return loss, (np.array(perturbed_losses) - loss) / FINITE_DIFFERENCE_STEP

    center_bounds = [(0, 1 / width) for width in initial_width]
    log_width_bounds = [(np.log(MIN_WIDTH), np.log(MAX_WIDTH))] * dimensions
    result = minimize(
        compute_loss_and_gradient,
        np.concatenate([initial_center / initial_width, np.log(initial_width)]),
        jac=True,
        method="L-BFGS-B",
        bounds=center_bounds + log_width_bounds,
        options=OPTIMIZER_OPTIONS,
    )
    return create_kernels(result.x[None])
