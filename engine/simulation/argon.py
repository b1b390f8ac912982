"""Self-diffusion of Lennard-Jones argon from OpenMM, under setups with slightly different systematic errors."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import openmm
from openmm import app, unit

from engine.core.constants import KJ_PER_MOL_K
from engine.core.parallel import map_on_executor
from engine.core.types import Array, Progress
from engine.geometry.grid import create_grid_points
from engine.simulation.dynamics import draw_openmm_seeds, get_positions
from engine.simulation.platforms import create_single_threaded_simulation

EPSILON_K = 119.8
SIGMA_NM = 0.3405
MOLAR_MASS = 39.948
STEP_PS = 0.01
FRAME_INTERVAL_PS = 10.0
EQUILIBRATION_PS = 100.0
EQUILIBRATION_FRICTION_PER_PS = 1.0
# The slope of the mean squared displacement is taken between these lags, in frames. Both exceed the collision time.
SHORT_LAG = 4
LONG_LAG = 8
BAR_PER_KJ_PER_MOL_NM3 = 16.6054
NM2_PER_PS_PER_CM2_PER_S = 100
"""1 cm²/s is 100 nm²/ps."""
TABLE_DECIMAL_COUNT = 7


class ThermodynamicState(NamedTuple):
    temperature_k: float
    pressure_bar: float
    """That of an ideal gas at the simulated density."""


@dataclass(frozen=True)
class SimulationSetup:
    """The field names are keys of `simulate`'s record."""

    name: str
    atoms_per_edge: int = 5
    cutoff_sigmas: float = 3.0
    friction_per_ps: float = 0.0
    andersen_per_ps: float = 0.0


class DiffusionTask(NamedTuple):
    setup: SimulationSetup
    state: ThermodynamicState
    frame_count: int
    seed: int


class DiffusionEstimate(NamedTuple):
    """In cm²/s."""

    coefficient: float
    standard_error: float
    """Of the mean over atoms."""


STATES = (
    ThermodynamicState(150.0, 15.0),
    ThermodynamicState(200.0, 20.0),
    ThermodynamicState(250.0, 30.0),
    ThermodynamicState(300.0, 40.0),
    ThermodynamicState(400.0, 50.0),
    ThermodynamicState(500.0, 70.0),
)
SETUPS = (
    SimulationSetup("constant energy"),
    SimulationSetup("more atoms", atoms_per_edge=6),
    SimulationSetup("short cutoff", cutoff_sigmas=1.8),
    SimulationSetup("Langevin", friction_per_ps=0.005),
    SimulationSetup("Andersen", andersen_per_ps=0.01),
)


def simulate_diffusion_table(frame_count: int, seed: int, progress: Progress) -> dict[str, Array]:
    """The columns of a table with one row for each setup and state."""
    seeds = draw_openmm_seeds(np.random.default_rng(seed), len(SETUPS) * len(STATES))
    tasks = [
        DiffusionTask(setup, state, frame_count, task_seed)
        for (setup, state), task_seed in zip(product(SETUPS, STATES), seeds, strict=True)
    ]
    estimates = []
    for estimate in map_on_executor(simulate_diffusion, tasks):
        estimates.append(estimate)
        progress("Simulating", len(estimates), len(tasks))
    return {
        "set-up": np.array([task.setup.name for task in tasks]),
        "temperature (K)": np.array([task.state.temperature_k for task in tasks]),
        "pressure (bar)": np.array([task.state.pressure_bar for task in tasks]),
        "diffusion (cm2/s)": np.round([estimate.coefficient for estimate in estimates], TABLE_DECIMAL_COUNT),
        "uncertainty (cm2/s)": np.round([estimate.standard_error for estimate in estimates], TABLE_DECIMAL_COUNT),
    }


def simulate_diffusion(task: DiffusionTask) -> DiffusionEstimate:
    simulation = _create_equilibrated_simulation(task)
    positions = np.empty((task.frame_count + LONG_LAG, simulation.system.getNumParticles(), 3))
    for frame_index in range(len(positions)):
        simulation.step(round(FRAME_INTERVAL_PS / STEP_PS))
        positions[frame_index] = get_positions(simulation.context.getState(positions=True))
    positions -= positions.mean(axis=1, keepdims=True)

    # The Einstein relation, MSD = 6 D t, for each atom.
    msd_increases = _compute_msd(positions, LONG_LAG) - _compute_msd(positions, SHORT_LAG)
    coefficients = msd_increases / (6 * (LONG_LAG - SHORT_LAG) * FRAME_INTERVAL_PS) / NM2_PER_PS_PER_CM2_PER_S
    return DiffusionEstimate(float(coefficients.mean()), float(coefficients.std(ddof=1) / np.sqrt(len(coefficients))))


def _compute_msd(positions: Array, lag: int) -> Array:
    """The mean squared displacement of each atom over `lag` frames."""
    return ((positions[lag:] - positions[:-lag]) ** 2).sum(axis=2).mean(axis=0)


def _create_equilibrated_simulation(task: DiffusionTask) -> app.Simulation:
    """Equilibrate with Langevin dynamics, and then switch to the thermostat of the task's setup."""
    setup = task.setup
    temperature_k = task.state.temperature_k
    kt = KJ_PER_MOL_K * temperature_k
    atom_count = setup.atoms_per_edge**3
    box_length = (atom_count * kt * BAR_PER_KJ_PER_MOL_NM3 / task.state.pressure_bar) ** (1 / 3)

    integrator = openmm.LangevinMiddleIntegrator(temperature_k, EQUILIBRATION_FRICTION_PER_PS, STEP_PS)
    integrator.setRandomNumberSeed(task.seed)
    andersen_thermostat = openmm.AndersenThermostat(temperature_k, 0.0)
    andersen_thermostat.setRandomNumberSeed(task.seed)
    system = _create_argon_system(atom_count, box_length, cutoff=setup.cutoff_sigmas * SIGMA_NM)
    system.addForce(andersen_thermostat)
    simulation = create_single_threaded_simulation(app.Topology(), system, integrator)
    context = simulation.context
    context.setPositions(box_length * create_grid_points(setup.atoms_per_edge, 3))
    context.setVelocitiesToTemperature(temperature_k, task.seed)
    simulation.step(round(EQUILIBRATION_PS / STEP_PS))

    # Without a thermostat, the net momentum and the total energy stay as they are set here.
    state = context.getState(velocities=True)
    velocities = state.getVelocities(asNumpy=True).value_in_unit(unit.nanometer / unit.picosecond)
    velocities -= velocities.mean(axis=0)
    context.setVelocities(velocities * np.sqrt(kt / MOLAR_MASS / np.mean(velocities**2)))
    integrator.setFriction(setup.friction_per_ps)
    context.setParameter(andersen_thermostat.CollisionFrequency(), setup.andersen_per_ps)
    return simulation


def _create_argon_system(atom_count: int, box_length: float, cutoff: float) -> openmm.System:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*box_length * np.eye(3))
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(cutoff)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(cutoff - SIGMA_NM / 3)
    for _ in range(atom_count):
        system.addParticle(MOLAR_MASS)
        force.addParticle(charge=0, sigma=SIGMA_NM, epsilon=EPSILON_K * KJ_PER_MOL_K)
    system.addForce(force)
    return system
