"""Random-walk Metropolis: the baseline that gets as many energy evaluations as the model."""

from collections.abc import Callable

import numpy as np

from engine.core.types import Array

STORED_TIME_POINT_COUNT = 8


def simulate_random_walk(
    compute_reduced_energies: Callable[[Array], Array],
    positions: Array,
    *,
    step_sizes: Array,
    evaluation_count: int,
    rng: np.random.Generator,
) -> Array:
    """Advance independent walkers from `positions`, of shape (walkers, coordinates). Energies are in kT.

    Returns evenly spaced states, ending with the final one, as (time points, walkers, coordinates).
    """
    walker_count = len(positions)
    step_count = max(evaluation_count // walker_count, STORED_TIME_POINT_COUNT)
    stride = step_count // STORED_TIME_POINT_COUNT
    energies = compute_reduced_energies(positions)
    states = []
    for remaining_count in reversed(range(step_count)):
        proposals = positions + step_sizes * rng.standard_normal(positions.shape)
        proposal_energies = compute_reduced_energies(proposals)
        is_accepted = proposal_energies - energies < rng.standard_exponential(walker_count)
        positions = np.where(is_accepted[:, None], proposals, positions)
        energies = np.where(is_accepted, proposal_energies, energies)
        if remaining_count % stride == 0:
            states.append(positions)
    return np.array(states[-STORED_TIME_POINT_COUNT:], dtype=np.float32)
