"""Temperature replica exchange, for a peptide in implicit solvent."""

from collections.abc import Sequence

import mdtraj as md
import numpy as np
from openmm import app, unit

from engine.core.constants import KJ_PER_MOL_K
from engine.core.types import Array, Progress, Summary, ignore_progress
from engine.simulation.dynamics import (
    DynamicsParameters,
    build_trajectory,
    create_simulation,
    draw_openmm_seeds,
    get_positions,
    initialize_state,
)

STEPS_PER_EXCHANGE = 125


class NeighborExchangeSampler(app.ReplicaExchangeSampler):
    """Attempts exchanges between adjacent temperatures, alternating between the odd and the even pairs.

    The base class draws its exchanges from the global generator of the `random` module, and does not count them.
    This one draws from `rng`, so that a seed determines the result and the caller's random state is unchanged.
    """

    def __init__(
        self, simulation: app.Simulation, temperatures_k: Array, steps_per_exchange: int, rng: np.random.Generator
    ) -> None:
        states = [{"temperature": temperature * unit.kelvin} for temperature in temperatures_k.tolist()]
        super().__init__(states, simulation, steps_per_exchange)
        self._betas = 1 / (KJ_PER_MOL_K * temperatures_k)
        self._rng = rng
        self._attempt_counts = np.zeros(len(states) - 1)
        self._acceptance_counts = np.zeros(len(states) - 1)

    @property
    def acceptance_rates(self) -> Array:
        """For each pair of adjacent temperatures."""
        return self._acceptance_counts / np.maximum(self._attempt_counts, 1)

    def get_replica_index(self, state_index: int) -> int:
        """The replica that is currently at the temperature of `state_index`."""
        return self.replicaStateIndex.index(state_index)

    def exchangeReplicas(self) -> None:
        for lower_state in range(self.currentIteration % 2, len(self.states) - 1, 2):
            upper_state = lower_state + 1
            lower_replica = self.get_replica_index(lower_state)
            upper_replica = self.get_replica_index(upper_state)
            beta_difference = self._betas[lower_state] - self._betas[upper_state]
            energy_difference = self._get_energy(upper_replica) - self._get_energy(lower_replica)
            self._attempt_counts[lower_state] += 1
            # The Metropolis criterion: −log of a uniform variate is exponentially distributed.
            if beta_difference * energy_difference < self._rng.standard_exponential():
                self._acceptance_counts[lower_state] += 1
                self.replicaStateIndex[lower_replica] = upper_state
                self.replicaStateIndex[upper_replica] = lower_state

    def _get_energy(self, replica_index: int) -> float:
        """The potential energy in kJ/mol, which is the same in every state."""
        return self.replicaStateEnergy[replica_index][0].value_in_unit(unit.kilojoule_per_mole)


def run_replica_exchange(
    starts: Sequence[md.Trajectory],
    parameters: DynamicsParameters,
    *,
    max_temperature_k: float,
    frame_count: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> tuple[md.Trajectory, Summary]:
    """Run one replica per start, on a geometric ladder from `parameters.temperature_k` to `max_temperature_k`.

    Returns the frames at the lowest temperature, and the mixing statistics for `simulate`'s record.
    """
    temperatures_k = np.geomspace(parameters.temperature_k, max_temperature_k, len(starts))
    sampler = _create_sampler(starts, parameters, temperatures_k, np.random.default_rng(seed))
    exchange_interval_ps = STEPS_PER_EXCHANGE * parameters.step_ps
    equilibration_iteration_count = round(parameters.equilibration_ps / exchange_interval_ps)
    iterations_per_frame = round(parameters.frame_interval_ps / exchange_interval_ps)
    iteration_count = equilibration_iteration_count + frame_count * iterations_per_frame
    positions: list[Array] = []
    replica_indices: list[int] = []

    def report_iteration(sampler: NeighborExchangeSampler) -> None:
        production_iteration = sampler.currentIteration - equilibration_iteration_count
        if production_iteration > 0 and production_iteration % iterations_per_frame == 0:
            replica_index = sampler.get_replica_index(state_index=0)
            replica_indices.append(replica_index)
            positions.append(get_positions(sampler.replicaConformation[replica_index]))
        progress("Simulating", sampler.currentIteration, iteration_count)

    sampler.reporters.append(report_iteration)
    sampler.simulate(iteration_count)

    mixing_statistics: Summary = {
        "temperatures_k": temperatures_k.round(1).tolist(),
        "exchange_interval_ps": exchange_interval_ps,
        "swap_acceptance": sampler.acceptance_rates.round(2).tolist(),
        "frames_from_each_replica": np.bincount(replica_indices, minlength=len(starts)).tolist(),
    }
    return build_trajectory(np.array(positions), starts[0], parameters.frame_interval_ps), mixing_statistics


def _create_sampler(
    starts: Sequence[md.Trajectory], parameters: DynamicsParameters, temperatures_k: Array, rng: np.random.Generator
) -> NeighborExchangeSampler:
    thermostat_seed, *velocity_seeds = draw_openmm_seeds(rng, 1 + len(starts))
    simulation = create_simulation(starts[0], parameters, thermostat_seed)
    sampler = NeighborExchangeSampler(simulation, temperatures_k, STEPS_PER_EXCHANGE, rng)
    for replica_index, (start, velocity_seed) in enumerate(zip(starts, velocity_seeds, strict=True)):
        initialize_state(simulation, start, velocity_seed)
        sampler.replicaConformation[replica_index] = simulation.context.getState(positions=True, velocities=True)
    return sampler
