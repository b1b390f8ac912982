"""Energies and forces of many configurations of one OpenMM system."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import openmm
from openmm import unit

from engine.core.parallel import THREAD_COUNT
from engine.core.types import Array
from engine.simulation.platforms import create_single_threaded_context

DEFAULT_FORCE_GROUP = 0
DIHEDRAL_FORCE_GROUP = 1
ALL_FORCE_GROUPS_MASK = -1
MINIMIZATION_TOLERANCE_KJ_PER_MOL_NM = 0.1
MAX_MINIMIZATION_ITERATION_COUNT = 5_000


class EnergiesAndForces(NamedTuple):
    energies: Array
    """Of shape (frames,), in kJ/mol."""
    forces: Array
    """Of shape (frames, atoms, 3), in kJ/mol/nm."""


class BatchEnergy:
    """Splits each batch among threads, with one context per thread. It reassigns the force groups of `system`."""

    def __init__(self, system: openmm.System) -> None:
        for force in system.getForces():
            force.setForceGroup(DIHEDRAL_FORCE_GROUP if "Torsion" in type(force).__name__ else DEFAULT_FORCE_GROUP)
        self._contexts = [
            create_single_threaded_context(system, openmm.VerletIntegrator(1)) for _ in range(THREAD_COUNT)
        ]
        self._thread_pool = ThreadPoolExecutor(THREAD_COUNT)

    def compute_energies_and_forces(self, positions: Array) -> EnergiesAndForces:
        """`positions` has shape (frames, atoms, 3), in nm."""
        return self._evaluate_force_groups(positions, ALL_FORCE_GROUPS_MASK)

    def compute_dihedral_energies(self, positions: Array) -> Array:
        """The energy of the dihedral terms alone, in kJ/mol."""
        return self._evaluate_force_groups(positions, 1 << DIHEDRAL_FORCE_GROUP).energies

    def minimize_energy(self, positions: Array) -> Array:
        """Return the local minimum that is reached from one configuration of shape (atoms, 3)."""
        context = self._contexts[0]
        context.setPositions(positions)
        openmm.LocalEnergyMinimizer.minimize(
            context, tolerance=MINIMIZATION_TOLERANCE_KJ_PER_MOL_NM, maxIterations=MAX_MINIMIZATION_ITERATION_COUNT
        )
        return context.getState(positions=True).getPositions(asNumpy=True).value_in_unit(unit.nanometer)

    def _evaluate_force_groups(self, positions: Array, group_mask: int) -> EnergiesAndForces:
        energies = np.empty(len(positions))
        forces = np.empty(positions.shape)

        def evaluate_frames(context: openmm.Context, frame_indices: Array) -> None:
            for frame_index in frame_indices:
                context.setPositions(positions[frame_index])
                state = context.getState(energy=True, forces=True, groups=group_mask)
                # OpenMM's units are the engine's. `_value` skips a conversion that holds the global interpreter lock.
                energies[frame_index] = state.getPotentialEnergy()._value
                forces[frame_index] = state.getForces(asNumpy=True)._value

        chunks = np.array_split(np.arange(len(positions)), THREAD_COUNT)
        list(self._thread_pool.map(evaluate_frames, self._contexts, chunks))
        return EnergiesAndForces(energies, forces)
