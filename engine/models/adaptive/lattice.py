"""Bicubic Lagrange interpolation on a square lattice, which replaces many points by few weighted nodes."""

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array

STENCIL_SIZE = 4


class InterpolationLattice:
    """The nodes with integer coordinates around weighted two-dimensional points.

    For a smooth f, Σ `weights` · f(`nodes`) approximates the weighted sum over the points. Some weights are negative.
    """

    def __init__(self, points: Array, weights: Array) -> None:
        origin = np.floor([coordinates.min() for coordinates in points.T]) - 1
        self._points = np.asfortranarray(points - origin)
        shape = tuple(int(coordinates.max()) + STENCIL_SIZE for coordinates in self._points.T)
        node_weights = np.zeros(shape)
        self._is_used = np.zeros(shape, dtype=np.bool_)
        _scatter_weights(self._points, np.ascontiguousarray(weights, dtype=float), node_weights, self._is_used)
        self.nodes = np.argwhere(self._is_used) + origin
        self.weights = node_weights[self._is_used]

    def interpolate_values(self, node_values: Array) -> Array:
        """From (nodes, quantities) to (quantities, points)."""
        table = np.zeros((*self._is_used.shape, node_values.shape[1]))
        table[self._is_used] = node_values
        return _gather_values(self._points, table)


@jit_inline
def _compute_stencil(coordinate: float) -> tuple[int, tuple[float, float, float, float]]:
    """The index of the first of the four nearest nodes on one axis, and the Lagrange basis polynomial of each."""
    t = coordinate - int(coordinate)
    outer_factor = t * (t - 1) / 6
    inner_factor = (t + 1) * (t - 2) / 2
    basis = (outer_factor * (2 - t), inner_factor * (t - 1), -inner_factor * t, outer_factor * (t + 1))
    return int(coordinate) - 1, basis


@jit_compile
def _scatter_weights(points: Array, weights: Array, node_weights: Array, is_used: Array) -> None:
    for point_index in range(len(points)):
        row, row_basis = _compute_stencil(points[point_index, 0])
        column, column_basis = _compute_stencil(points[point_index, 1])
        for i in range(STENCIL_SIZE):
            for j in range(STENCIL_SIZE):
                node_weights[row + i, column + j] += weights[point_index] * row_basis[i] * column_basis[j]
                is_used[row + i, column + j] = True


@jit_compile
def _gather_values(points: Array, table: Array) -> Array:
    values = np.empty((table.shape[2], len(points)))
    for point_index in range(len(points)):
        row, row_basis = _compute_stencil(points[point_index, 0])
        column, column_basis = _compute_stencil(points[point_index, 1])
        for quantity_index in range(table.shape[2]):
            total = 0.0
            for i in range(STENCIL_SIZE):
                for j in range(STENCIL_SIZE):
                    total += row_basis[i] * column_basis[j] * table[row + i, column + j, quantity_index]
            values[quantity_index, point_index] = total
    return values
