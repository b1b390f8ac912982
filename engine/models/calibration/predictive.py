"""The posterior predictive distribution: the parameters of new groups, and their measurements."""

from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.parameter_space import multiply_vectors
from engine.models.calibration.problem import CalibrationProblem

PREDICTIVE_DRAW_COUNT = 2_000
MEASUREMENT_NOISE_SEED = 0


class NewGroups(NamedTuple):
    parameters: Array
    """Shape (draws, parameters)."""
    noise_stds: Array
    """Shape (draws,)."""


def sample_new_groups(
    problem: CalibrationProblem, candidate_name: str, particles: Array, *, group_count: int, rng: np.random.Generator
) -> NewGroups:
    """Draw ψ from `particles`, and θ from N(μ, Σ). For a gas, θ is truncated to positive values by rejection."""
    space = problem.candidates[candidate_name].space
    population = space.create_population(particles[rng.integers(len(particles), size=group_count)])
    parameters = np.empty(population.means.shape)
    pending_indices: Array = np.arange(group_count)
    while len(pending_indices):
        means = population.means[pending_indices]
        scores = rng.standard_normal(means.shape)
        parameters[pending_indices] = means + multiply_vectors(population.cholesky_factors[pending_indices], scores)
        if not problem.is_gas:
            break
        # A user's prior may allow a non-positive mean. Rejection might then never terminate.
        is_rejected = (parameters[pending_indices] <= 0) & (means > 0)
        pending_indices = pending_indices[is_rejected.any(axis=1)]
    return NewGroups(parameters, population.noise_stds)


def simulate_measurements(
    problem: CalibrationProblem, forward_model: ForwardModel, groups: NewGroups, conditions: Array
) -> Array:
    """Shape (draws, rows), with the fitted noise and the median of the table's stated uncertainties."""
    table = problem.active_table
    predictions = forward_model.compute_predictions(groups.parameters, conditions)
    if table.values.min() > 0:
        stated_stds = np.median(table.uncertainties / table.values) * predictions
    else:
        stated_stds = np.median(table.uncertainties)
    fitted_stds = groups.noise_stds[:, None]
    if problem.is_noise_relative:
        fitted_stds = fitted_stds * predictions
    # One normal deviate per curve preserves the marginal distribution at each point, and keeps the band smooth.
    noise = np.random.default_rng(MEASUREMENT_NOISE_SEED).standard_normal((len(predictions), 1))
    return predictions + np.hypot(fitted_stds, stated_stds) * noise
