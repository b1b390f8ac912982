"""Three representations of a probability measure on the unit box, each with cheap expectations of kernels."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import get_cell_centers
from engine.models.adaptive.kernels import GaussianKernels

# The narrowest kernel is five of these cells wide.
MAX_PLANE_CELL_COUNT = 256
PARTICLE_PLANE_CELL_COUNT = 64


class Measure(Protocol):
    def compute_kernel_means(self, kernels: GaussianKernels) -> Array:
        """⟨φ⟩ of each kernel."""

    def compute_plane(self) -> Array:
        """The marginal mass of the first two axes, as (cells, cells) or, in one dimension, (cells, 1)."""


@dataclass(frozen=True, eq=False)
class GridMeasure:
    mass: Array
    """Of each cell, as (cells, 1) or (cells, cells)."""

    def compute_kernel_means(self, kernels: GaussianKernels) -> Array:
        centers = get_cell_centers(len(self.mass))
        column_sums = kernels.compute_axis_factors(0, centers) @ self.mass
        if kernels.dimensions == 1:
            return column_sums[:, 0]
        return np.vecdot(column_sums, kernels.compute_axis_factors(1, centers))

    def compute_plane(self) -> Array:
        return self.mass


@dataclass(frozen=True, eq=False)
class ProductMixture:
    """A mixture whose components are products of one-dimensional distributions."""

    factors: Array
    """The mass of each cell, as (axes, components, cells)."""
    weights: Array

    def compute_kernel_means(self, kernels: GaussianKernels) -> Array:
        centers = get_cell_centers(self.factors.shape[2])
        axis_means = [
            kernels.compute_axis_factors(axis, centers) @ factor.T for axis, factor in enumerate(self.factors)
        ]
        return np.prod(axis_means, axis=0) @ self.weights

    def compute_plane(self) -> Array:
        factors = self.factors[:2]
        axis_count, component_count, cell_count = factors.shape
        factors = factors.reshape(axis_count, component_count, min(cell_count, MAX_PLANE_CELL_COUNT), -1).sum(axis=3)
        weighted_rows = factors[0].T * self.weights
        return weighted_rows @ factors[1] if axis_count == 2 else weighted_rows.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class ParticleMeasure:
    points: Array
    weights: Array

    def compute_kernel_means(self, kernels: GaussianKernels) -> Array:
        return kernels.compute_values(self.points) @ self.weights

    def compute_plane(self) -> Array:
        mass, _ = np.histogramdd(self.points[:, :2], PARTICLE_PLANE_CELL_COUNT, [(0, 1)] * 2, weights=self.weights)
        return mass
