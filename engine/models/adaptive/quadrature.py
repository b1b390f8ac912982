"""Integrals under p(z): the midpoint rule in up to two dimensions, and importance sampling from SMC in more."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import create_grid_points
from engine.inference.weights import compute_relative_ess, normalize_log_weights
from engine.models.adaptive.kernels import GaussianKernels, KernelPotential
from engine.models.adaptive.measures import GridMeasure, Measure, ParticleMeasure
from engine.models.adaptive.prior_sampling import (
    MAX_GRID_DIMENSIONS,
    PARTICLE_COUNT,
    anneal_particles,
    sample_particles,
)

CELL_COUNT = 64
MIN_RELATIVE_ESS = 0.35


@dataclass(frozen=True, eq=False)
class Quadrature:
    """Nodes and weights, such that Σ weight · f(node) approximates the integral of f over the unit box."""

    nodes: Array
    log_weights: Array

    @classmethod
    def from_potential(cls, potential: KernelPotential, rng: np.random.Generator) -> Self:
        dimensions = potential.kernels.dimensions
        if dimensions <= MAX_GRID_DIMENSIONS:
            nodes = create_grid_points(CELL_COUNT, dimensions)
            return cls(nodes, np.full(len(nodes), -dimensions * np.log(CELL_COUNT)))
        # A defensive mixture: half of the nodes follow U / 2, so that they also cover p(z) after a change of θ.
        component_size = PARTICLE_COUNT // 2
        tempered = sample_particles(replace(potential, coefficients=potential.coefficients / 2), component_size, rng)
        target = anneal_particles(tempered, potential, rng)
        nodes = np.vstack([tempered.points, target.points])
        log_density_sums = np.logaddexp(
            tempered.potential.compute_log_density(nodes), target.potential.compute_log_density(nodes)
        )
        return cls(nodes, -log_density_sums - np.log(component_size))

    @property
    def is_grid(self) -> bool:
        return self.nodes.shape[1] <= MAX_GRID_DIMENSIONS

    def create_potential(self, kernels: GaussianKernels, coefficients: Array, kernel_values: Array) -> KernelPotential:
        """The normalized potential. `kernel_values` is the caller's cache of `kernels.compute_values(nodes)`."""
        log_normalizer = normalize_log_weights(self.log_weights - coefficients @ kernel_values).log_normalizer
        return KernelPotential(kernels, coefficients, log_normalizer)

    def compute_log_normalizer(self, potential: KernelPotential) -> float:
        return normalize_log_weights(self._compute_log_masses(potential)).log_normalizer

    def compute_measure(self, potential: KernelPotential) -> Measure:
        masses = normalize_log_weights(self._compute_log_masses(potential)).weights
        return GridMeasure(masses.reshape(CELL_COUNT, -1)) if self.is_grid else ParticleMeasure(self.nodes, masses)

    def is_accurate_for(self, potential: KernelPotential) -> bool:
        return self.is_grid or compute_relative_ess(self._compute_log_masses(potential)) > MIN_RELATIVE_ESS

    def _compute_log_masses(self, potential: KernelPotential) -> Array:
        return self.log_weights - potential.compute_energy(self.nodes)


class HeldOutQuadrature:
    """Estimates the normalizer on nodes that training does not use.

    Kernels overfit the Monte Carlo noise of the training nodes, which would bias the evidence upward.
    """

    def __init__(self, potential: KernelPotential, rng: np.random.Generator) -> None:
        self._quadrature = Quadrature.from_potential(potential, rng)
        self._rng = rng

    def estimate_log_normalizer(self, potential: KernelPotential) -> float:
        log_normalizer = self._quadrature.compute_log_normalizer(potential)
        if not self._quadrature.is_accurate_for(potential):
            # The new weights are scaled to give the same value, so that their Monte Carlo error causes no jump.
            resampled = Quadrature.from_potential(potential, self._rng)
            log_weights = resampled.log_weights + log_normalizer - resampled.compute_log_normalizer(potential)
            self._quadrature = replace(resampled, log_weights=log_weights)
        return log_normalizer
