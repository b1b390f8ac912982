"""Random kernel potentials with brute-force reference values, and fits of the adaptive model to plain features."""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.geometry.grid import create_grid_points
from engine.models.adaptive.em import TrainingData, VariationalEM, create_initial_model
from engine.models.adaptive.kernels import GaussianKernels, KernelPotential
from engine.models.adaptive.quadrature import Quadrature


class TabulatedPotential(NamedTuple):
    potential: KernelPotential
    grid: np.ndarray
    log_densities: np.ndarray
    """At `grid`, computed independently of `potential`."""

    def compute_kernel_means(self):
        return self.potential.kernels.compute_values(self.grid) @ special.softmax(self.log_densities)


def create_random_potential(dimensions, rng, cell_count=200):
    kernels = GaussianKernels(rng.uniform(0.2, 0.8, (4, dimensions)), rng.uniform(0.1, 0.3, (4, dimensions)))
    coefficients = np.array([-4.0, -3.0, 2.0, -2.0])
    grid = create_grid_points(cell_count, dimensions)
    offsets = (grid[:, None] - kernels.centers) / kernels.widths
    energies = np.exp(-0.5 * (offsets**2).sum(axis=2)) @ coefficients
    log_normalizer = special.logsumexp(-energies) - np.log(len(grid))
    return TabulatedPotential(KernelPotential(kernels, coefficients, log_normalizer), grid, -energies - log_normalizer)


def create_em(features, dimensions, rng, noise_neighbors=None):
    """For independent frames of equal weight. By default, the noise is independent too."""
    frame_count, feature_count = features.shape
    if noise_neighbors is None:
        noise_neighbors = np.empty((feature_count, 0), dtype=int)
    data = TrainingData(features=features, weights=np.ones(frame_count), effective_frame_count=frame_count)
    scores = np.linalg.svd(features - features.mean(axis=0), full_matrices=False).U[:, :dimensions]
    model = create_initial_model(data, scores, noise_neighbors)
    return VariationalEM(data, model, Quadrature.from_potential(model.potential, rng), rng)
