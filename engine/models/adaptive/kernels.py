"""Gaussian kernels on the unit box, and the latent potential that is their weighted sum."""

from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import get_cell_centers

# Kernel values are floored at exp(−60), because products of subnormal numbers are a hundred times slower.
MAX_SQUARED_DISTANCE = 120.0


@dataclass(frozen=True, eq=False)
class GaussianKernels:
    """φ(z) = Πₖ exp(−(zₖ − centerₖ)² / 2 widthₖ²). Both arrays are (kernels, dimensions)."""

    centers: Array
    widths: Array

    def __len__(self) -> int:
        return len(self.centers)

    @property
    def dimensions(self) -> int:
        return self.centers.shape[1]

    def compute_axis_factors(self, axis: int, coordinates: Array) -> Array:
        """Each kernel's factor for one axis, as (kernels, coordinates)."""
        offsets = (coordinates - self.centers[:, axis, None]) / self.widths[:, axis, None]
        return _compute_gaussian(offsets * offsets)

    def compute_values(self, points: Array) -> Array:
        """φ as (kernels, points)."""
        precisions = self.widths**-2.0
        constants = (precisions * self.centers**2).sum(axis=1, keepdims=True)
        squared_distances = precisions @ (points * points).T - 2 * (precisions * self.centers) @ points.T + constants
        return _compute_gaussian(squared_distances)


@dataclass(frozen=True, eq=False)
class KernelPotential:
    """U(z) = Σ θₗ φₗ(z) in kT, so that p(z) = exp(−U(z) − log_normalizer) inside the unit box."""

    kernels: GaussianKernels
    coefficients: Array
    log_normalizer: float

    def compute_energy(self, points: Array) -> Array:
        return self.coefficients @ self.kernels.compute_values(points)

    def compute_log_density(self, points: Array) -> Array:
        is_inside = ((points >= 0) & (points <= 1)).all(axis=1)
        return np.where(is_inside, -self.compute_energy(points) - self.log_normalizer, -np.inf)

    def compute_energy_grid(self, cell_count: int) -> Array:
        """U in two dimensions, as (cell_count, cell_count). The kernels are separable, so this is one product."""
        centers = get_cell_centers(cell_count)
        row_factors = self.kernels.compute_axis_factors(0, centers)
        column_factors = self.kernels.compute_axis_factors(1, centers)
        return (row_factors.T * self.coefficients) @ column_factors


def concatenate_kernels(*kernel_sets: GaussianKernels) -> GaussianKernels:
    return GaussianKernels(
        centers=np.vstack([kernels.centers for kernels in kernel_sets]),
        widths=np.vstack([kernels.widths for kernels in kernel_sets]),
    )


def _compute_gaussian(squared_distances: Array) -> Array:
    return np.exp(-0.5 * np.minimum(squared_distances, MAX_SQUARED_DISTANCE))
