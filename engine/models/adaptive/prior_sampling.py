"""Sampling p(z): from a fine grid in up to two dimensions, and by sequential Monte Carlo (SMC) in more."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import create_grid_points
from engine.inference.smc import iterate_tempering_stages
from engine.inference.weights import normalize_log_weights, resample_indices
from engine.models.adaptive.kernels import KernelPotential

MAX_GRID_DIMENSIONS = 2
LINE_CELL_COUNT = 4096
PLANE_CELL_COUNT = 256
PARTICLE_COUNT = 8000
MOVE_COUNT = 6


class ParticleSample(NamedTuple):
    points: Array
    potential: KernelPotential
    """The one that `points` follow, with the SMC estimate of its normalizer."""


def sample_prior(potential: KernelPotential, sample_count: int, rng: np.random.Generator) -> Array:
    """Points in random order. Systematic resampling makes them more even than independent draws."""
    dimensions = potential.kernels.dimensions
    if dimensions > MAX_GRID_DIMENSIONS:
        particles = sample_particles(potential, max(sample_count, PARTICLE_COUNT), rng)
        return rng.permutation(particles.points)[:sample_count]
    if dimensions == 1:
        energies = potential.compute_energy(create_grid_points(LINE_CELL_COUNT, 1))
    else:
        energies = potential.compute_energy_grid(PLANE_CELL_COUNT)
    probabilities = normalize_log_weights(-energies.ravel()).weights
    cell_indices = rng.permutation(resample_indices(probabilities, sample_count, rng))
    corners = np.column_stack(np.unravel_index(cell_indices, energies.shape))
    return (corners + rng.random((sample_count, dimensions))) / len(energies)


def sample_particles(potential: KernelPotential, particle_count: int, rng: np.random.Generator) -> ParticleSample:
    """Anneal from the uniform distribution to `potential`."""
    kernels = potential.kernels
    flat_potential = KernelPotential(kernels, np.zeros(len(kernels)), log_normalizer=0.0)
    uniform_sample = ParticleSample(rng.random((particle_count, kernels.dimensions)), flat_potential)
    return anneal_particles(uniform_sample, potential, rng)


def anneal_particles(initial: ParticleSample, target: KernelPotential, rng: np.random.Generator) -> ParticleSample:
    """`target` has the same kernels as the potential of `initial`."""
    difference = replace(target, coefficients=initial.potential.coefficients - target.coefficients)
    stages = iterate_tempering_stages(
        initial.points, initial.potential.compute_log_density, difference.compute_energy, rng, move_count=MOVE_COUNT
    )
    (final_stage,) = deque(stages, maxlen=1)
    log_normalizer = initial.potential.log_normalizer + final_stage.log_normalizer
    return ParticleSample(final_stage.particles, replace(target, log_normalizer=log_normalizer))
