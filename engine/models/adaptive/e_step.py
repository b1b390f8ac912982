"""The E step: choosing the method and the grid for the frames' latent posteriors."""

from collections.abc import Sequence

import numpy as np

from engine.core.parallel import map_on_threads, split_into_slices
from engine.core.types import Array
from engine.inference.linear_map import LatentLikelihood
from engine.models.adaptive.kernels import KernelPotential
from engine.models.adaptive.lattice import InterpolationLattice
from engine.models.adaptive.measures import GridMeasure
from engine.models.adaptive.posteriors import (
    BOX_HALF_WIDTH,
    LatentPosteriors,
    fit_mean_field_posteriors,
    integrate_posteriors,
)

PLANE_CELL_COUNTS = (64, 128, 256)
LINE_CELL_COUNTS = (64, 128, 256, 512, 1024, 2048)
# The midpoint rule integrates a Gaussian of this standard deviation with an error of about 1e-5.
MIN_STD_IN_CELLS = 0.8
# The arrays of one chunk fit the CPU cache.
MAX_CHUNK_FRAME_COUNT = 3_000
WEIGHT_EPSILON = 1e-30
# At this spacing, the error of an interpolated mean is about a thousandth of the posterior's standard deviation.
LATTICE_SPACING_IN_STDS = 0.5
MIN_LATTICE_FRAME_COUNT = 2_000
MAX_LATTICE_CELL_COUNT = 1_000_000
# No posterior has a standard deviation above half the box.
MIN_POSTERIOR_PRECISION = BOX_HALF_WIDTH**-2


def compute_posteriors(potential: KernelPotential, likelihood: LatentLikelihood, weights: Array) -> LatentPosteriors:
    """By quadrature in two dimensions, if a grid resolves the posteriors. Otherwise by the mean-field method."""
    frame_count, dimensions = likelihood.natural_parameters.shape
    if frame_count > MAX_CHUNK_FRAME_COUNT and dimensions <= 2:
        return _compute_posteriors_in_chunks(potential, likelihood, weights)
    min_cell_count = MIN_STD_IN_CELLS * np.sqrt(np.linalg.eigvalsh(likelihood.precision).max())
    if dimensions == 2 and min_cell_count <= max(PLANE_CELL_COUNTS):
        cell_count = _select_cell_count(PLANE_CELL_COUNTS, min_cell_count)
        return integrate_posteriors(potential, likelihood, weights, cell_count)
    cell_count = _select_cell_count(LINE_CELL_COUNTS, min_cell_count)
    return fit_mean_field_posteriors(potential, likelihood, weights, cell_count)


def approximate_posteriors(
    potential: KernelPotential, likelihood: LatentLikelihood, weights: Array
) -> LatentPosteriors:
    """`compute_posteriors` for training. For many frames in two dimensions, it interpolates from a lattice.

    A posterior is a smooth function of its natural parameter h, so the cost hardly grows with the number of frames.
    """
    precision, natural_parameters = likelihood
    frame_count, dimensions = natural_parameters.shape
    if frame_count < MIN_LATTICE_FRAME_COUNT or dimensions != 2:
        return compute_posteriors(potential, likelihood, weights)
    basis = LATTICE_SPACING_IN_STDS * np.linalg.cholesky(precision + MIN_POSTERIOR_PRECISION * np.eye(2))
    lattice_coordinates = np.linalg.inv(basis) @ natural_parameters.T
    if np.prod(np.ptp(lattice_coordinates, axis=1) + 1) > MAX_LATTICE_CELL_COUNT:
        return compute_posteriors(potential, likelihood, weights)
    lattice = InterpolationLattice(lattice_coordinates.T, weights)
    if len(lattice.nodes) > frame_count:
        return compute_posteriors(potential, likelihood, weights)

    at_nodes = compute_posteriors(potential, LatentLikelihood(precision, lattice.nodes @ basis.T), lattice.weights)
    node_values = np.column_stack([at_nodes.centered_means, at_nodes.log_normalizers])
    *means, log_normalizers = lattice.interpolate_values(node_values)
    mass = np.maximum(at_nodes.aggregate.compute_plane(), 0)
    return LatentPosteriors(
        centered_means=np.clip(means, -BOX_HALF_WIDTH, BOX_HALF_WIDTH).T,
        second_moment=at_nodes.second_moment,
        aggregate=GridMeasure(mass / mass.sum()),
        log_normalizers=log_normalizers,
    )


def _select_cell_count(cell_counts: Sequence[int], min_cell_count: float) -> int:
    return min((count for count in cell_counts if count >= min_cell_count), default=max(cell_counts))


def _compute_posteriors_in_chunks(
    potential: KernelPotential, likelihood: LatentLikelihood, weights: Array
) -> LatentPosteriors:
    # Each chunk divides by its own total weight, which may have underflowed to 0.
    weights = weights + WEIGHT_EPSILON

    def compute_chunk(chunk: slice) -> LatentPosteriors:
        chunk_likelihood = LatentLikelihood(likelihood.precision, likelihood.natural_parameters[chunk])
        return compute_posteriors(potential, chunk_likelihood, weights[chunk])

    chunks = split_into_slices(len(weights), MAX_CHUNK_FRAME_COUNT)
    results = list(map_on_threads(compute_chunk, chunks))
    masses = [
        weights[chunk].sum() * result.aggregate.compute_plane() for chunk, result in zip(chunks, results, strict=True)
    ]
    return LatentPosteriors(
        centered_means=np.vstack([result.centered_means for result in results]),
        second_moment=np.sum([result.second_moment for result in results], axis=0),
        aggregate=GridMeasure(np.sum(masses, axis=0) / weights.sum()),
        log_normalizers=np.concatenate([result.log_normalizers for result in results]),
    )
