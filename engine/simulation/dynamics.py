"""Molecular dynamics at constant volume and temperature, with OpenMM."""

from dataclasses import dataclass

import mdtraj as md
import numpy as np
import openmm
from openmm import app, unit

from engine.core.types import Array, Progress, ignore_progress
from engine.simulation.defaults import DEFAULT_FORCE_FIELD, DEFAULT_TEMPERATURE_K
from engine.simulation.force_field import load_force_field
from engine.simulation.platforms import create_single_threaded_simulation


@dataclass(frozen=True, kw_only=True)
class DynamicsParameters:
    """Langevin dynamics with constrained bonds to hydrogen. The field names are keys of `simulate`'s record."""

    force_field: tuple[str, ...] = DEFAULT_FORCE_FIELD
    temperature_k: float = DEFAULT_TEMPERATURE_K
    friction_per_ps: float = 1.0
    hydrogen_mass_da: float | None = 3.0
    """Hydrogen mass repartitioning allows the long time step, and leaves the configurational distribution unchanged."""
    step_ps: float = 0.004
    equilibration_ps: float = 100.0
    frame_interval_ps: float = 5.0
    pme_cutoff_nm: float | None = None
    """None for a molecule in implicit solvent, which needs neither a box nor a cutoff."""
    platform: str | None = None
    """The name of an OpenMM platform, which runs with its default properties. None for one thread of the CPU."""


def draw_openmm_seeds(rng: np.random.Generator, seed_count: int) -> list[int]:
    """Positive 32-bit integers. OpenMM replaces a seed of 0 with a random one."""
    return rng.integers(1, 2**31, size=seed_count).tolist()


def get_positions(state: openmm.State) -> Array:
    """In nm."""
    return state.getPositions(asNumpy=True).value_in_unit(unit.nanometer)


def create_simulation(start: md.Trajectory, parameters: DynamicsParameters, thermostat_seed: int) -> app.Simulation:
    """A simulation with the topology and box of `start`. Its positions are not set."""
    options = {"constraints": app.HBonds}
    if parameters.hydrogen_mass_da is not None:
        options["hydrogenMass"] = parameters.hydrogen_mass_da * unit.dalton
    if parameters.pme_cutoff_nm is not None:
        options |= {"nonbondedMethod": app.PME, "nonbondedCutoff": parameters.pme_cutoff_nm}
    topology = start.topology.to_openmm(None if start.unitcell_lengths is None else start)
    system = load_force_field(parameters.force_field).createSystem(topology, **options)
    integrator = openmm.LangevinMiddleIntegrator(
        parameters.temperature_k, parameters.friction_per_ps, parameters.step_ps
    )
    integrator.setRandomNumberSeed(thermostat_seed)
    if parameters.platform is None:
        return create_single_threaded_simulation(topology, system, integrator)
    return app.Simulation(topology, system, integrator, openmm.Platform.getPlatformByName(parameters.platform))


def initialize_state(simulation: app.Simulation, start: md.Trajectory, velocity_seed: int) -> None:
    """Minimize the energy from the first frame of `start`, and draw velocities at the integrator's temperature."""
    simulation.context.setPositions(start.xyz[0].astype(float))
    simulation.minimizeEnergy()
    simulation.context.setVelocitiesToTemperature(simulation.integrator.getTemperature(), velocity_seed)


def start_simulation(start: md.Trajectory, parameters: DynamicsParameters, seed: int) -> app.Simulation:
    """A simulation at the energy minimum nearest to `start`, with thermal velocities."""
    thermostat_seed, velocity_seed = draw_openmm_seeds(np.random.default_rng(seed), 2)
    simulation = create_simulation(start, parameters, thermostat_seed)
    initialize_state(simulation, start, velocity_seed)
    return simulation


def run_dynamics(
    start: md.Trajectory,
    parameters: DynamicsParameters,
    frame_count: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> md.Trajectory:
    simulation = start_simulation(start, parameters, seed)
    simulation.step(round(parameters.equilibration_ps / parameters.step_ps))

    positions = np.empty((frame_count, start.n_atoms, 3))
    for frame_index in range(frame_count):
        simulation.step(round(parameters.frame_interval_ps / parameters.step_ps))
        state = simulation.context.getState(positions=True, enforcePeriodicBox=parameters.pme_cutoff_nm is not None)
        positions[frame_index] = get_positions(state)
        progress("Simulating", frame_index + 1, frame_count)
    return build_trajectory(positions, start, parameters.frame_interval_ps)


def build_trajectory(positions: Array, start: md.Trajectory, frame_interval_ps: float) -> md.Trajectory:
    """Attach the topology and box of `start`. Without a box, each frame is centered on the origin."""
    times = frame_interval_ps * np.arange(1, len(positions) + 1)
    if start.unitcell_lengths is None:
        return md.Trajectory(positions - positions.mean(axis=1, keepdims=True), start.topology, times)
    return md.Trajectory(
        positions,
        start.topology,
        times,
        unitcell_lengths=np.repeat(start.unitcell_lengths, len(positions), axis=0),
        unitcell_angles=np.repeat(start.unitcell_angles, len(positions), axis=0),
    )
