"""Energies on a grid over the first two coordinates, and the curves along x1 that compare a model with the truth.

A plane has the shape (cells along x1, cells along x2), or one column if there is only one coordinate.
`bounds` has a row of (low, high) for each coordinate.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.types import Array, Bins
from engine.geometry.grid import create_grid_points
from engine.models.learn.importance_sample import ImportanceSample
from engine.models.learn.snapshots import CoordinateSnapshot, get_walker_positions
from engine.observables.axes import compute_bin_centers

PLANE_AXIS_COUNT = 2
PLANE_CELL_COUNT = 160
DEFAULT_BIN_COUNT = 80
"""It divides `PLANE_CELL_COUNT`."""
X1_COLUMN = 0


class Curve(NamedTuple):
    positions: Array
    """Along x1."""
    values: Array


def compute_energy_plane(compute_energies: Callable[[Array], Array], point: Array, bounds: Array) -> Array:
    """On the plane through `point`, in float32."""
    plane_bounds = bounds[:PLANE_AXIS_COUNT]
    lows, highs = plane_bounds.T
    unit_grid = create_grid_points(PLANE_CELL_COUNT, len(plane_bounds))
    points = np.tile(point, (len(unit_grid), 1))
    points[:, :PLANE_AXIS_COUNT] = lows + (highs - lows) * unit_grid
    return compute_energies(points).reshape(PLANE_CELL_COUNT, -1).astype(np.float32)


def subtract_minimum(energies: Array) -> Array:
    return energies - energies.min()


def compute_free_energy_profile(reduced_plane: Array, bounds: Array) -> Curve:
    """Integrate x2 out of a plane in kT. The minimum of the result is 0."""
    positions = compute_bin_centers(_get_x1_bins(bounds, len(reduced_plane)))
    return Curve(positions, subtract_minimum(-np.logaddexp.reduce(-reduced_plane, axis=1)))


def compute_walker_free_energy_profile(history: Sequence[CoordinateSnapshot], bounds: Array) -> Curve:
    """In kT, from the histogram of all stored states of the Metropolis baseline. Empty bins are omitted."""
    values = np.concatenate([get_walker_positions(snapshot)[..., X1_COLUMN].ravel() for snapshot in history])
    positions, counts = _compute_x1_histogram(values, bounds)
    is_visited = counts > 0
    return Curve(positions[is_visited], np.log(counts.max() / counts[is_visited]))


def compute_sample_density(sample: ImportanceSample, bounds: Array) -> Curve:
    """The histogram of the samples without their weights."""
    positions, counts = _compute_x1_histogram(sample.features[:, X1_COLUMN], bounds)
    return Curve(positions, counts / sample.sample_count / _compute_bin_width(bounds))


def compute_quadrature_density(reduced_plane: Array, bounds: Array) -> Curve | None:
    """The true marginal density, or None if there are more coordinates than the plane has axes."""
    if len(bounds) > PLANE_AXIS_COUNT:
        return None
    masses = np.exp(-subtract_minimum(reduced_plane)).reshape(DEFAULT_BIN_COUNT, -1).sum(axis=1)
    return Curve(compute_bin_centers(_get_x1_bins(bounds)), masses / masses.sum() / _compute_bin_width(bounds))


def _get_x1_bins(bounds: Array, bin_count: int = DEFAULT_BIN_COUNT) -> Bins:
    low, high = bounds[X1_COLUMN]
    return low, high, bin_count


def _compute_bin_width(bounds: Array) -> float:
    low, high, bin_count = _get_x1_bins(bounds)
    return (high - low) / bin_count


def _compute_x1_histogram(values: Array, bounds: Array) -> Curve:
    low, high, bin_count = bins = _get_x1_bins(bounds)
    counts, _ = np.histogram(values, bin_count, (low, high))
    return Curve(compute_bin_centers(bins), counts)
