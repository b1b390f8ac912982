"""The built-in systems of `simulate`. The keys of their records are a file format: users' files hold them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import mdtraj as md
import numpy as np
import openmm

from engine.core.types import Array, FilePath, Progress, Summary
from engine.data.writers.arrays import check_array_path, write_array
from engine.data.writers.frames import check_frames_path, write_frames
from engine.data.writers.tables import check_table_path, write_table
from engine.simulation import argon
from engine.simulation.alanine import build_capped_alanine
from engine.simulation.dynamics import DynamicsParameters, run_dynamics
from engine.simulation.gas import generate_krypton_table
from engine.simulation.ising import SWEEP_FIELDS, IsingRing
from engine.simulation.peptide import build_capped_peptide
from engine.simulation.replica_exchange import run_replica_exchange
from engine.simulation.water import CURVE_DECIMAL_COUNT, WATER_DYNAMICS, build_water_box, compute_reference_curves

type TableColumns = dict[str, Array]

# Helical, extended and polyproline II (φ, ψ), so that the initial structures favor no one conformation.
ALA15_INITIAL_DIHEDRALS = ((-60, -45), (-140, 150), (-75, 150))
ALA15_REPLICAS_PER_CONFORMATION = 2
ALA15_MAX_TEMPERATURE_K = 520.0
# D-proline and glycine form a type II′ turn, which nucleates a β-hairpin within nanoseconds.
HAIRPIN_SEQUENCE = ("ALA", "VAL", "ALA", "D-PRO", "GLY", "ALA", "THR", "ALA")
HAIRPIN_DYNAMICS = DynamicsParameters(temperature_k=330.0, frame_interval_ps=20.0)
MAX_SPIN_CORRELATION_DISTANCE = 16


class SimulationRequest(NamedTuple):
    frame_count: int
    seed: int
    platform: str | None
    progress: Progress


class SimulationResult[Data](NamedTuple):
    data: Data
    record: Summary


@dataclass(frozen=True)
class OutputFormat[Data]:
    check_path: Callable[[FilePath], Path]
    write_data: Callable[[Data, Path], None]


@dataclass(frozen=True)
class BuiltInSystem[Data]:
    run_simulation: Callable[[SimulationRequest], SimulationResult[Data]]
    output_format: OutputFormat[Data]
    default_frame_count: int
    max_frame_count: int = 100_000

    @property
    def supports_platform(self) -> bool:
        """Argon uses OpenMM too, but on the workers of an executor, whose platforms are unknown."""
        return self.output_format is TRAJECTORY_FORMAT

    def generate_data(self, request: SimulationRequest, output_path: Path | None) -> SimulationResult[Data]:
        """Run the simulation, and write its data if `output_path` is given."""
        result = self.run_simulation(request)
        if output_path is not None:
            self.output_format.write_data(result.data, output_path)
        return result


def _describe_dynamics(parameters: DynamicsParameters) -> Summary:
    return {
        "integrator": "LangevinMiddle",
        "constraints": "bonds to hydrogen",
        **asdict(parameters),
        "openmm": openmm.__version__,
    }


def _run_requested_dynamics(
    start: md.Trajectory, parameters: DynamicsParameters, request: SimulationRequest
) -> SimulationResult[md.Trajectory]:
    parameters = replace(parameters, platform=request.platform)
    trajectory = run_dynamics(start, parameters, request.frame_count, request.seed, request.progress)
    return SimulationResult(trajectory, _describe_dynamics(parameters))


def _simulate_ala2(request: SimulationRequest) -> SimulationResult[md.Trajectory]:
    return _run_requested_dynamics(build_capped_alanine(), DynamicsParameters(), request)


def _simulate_ala15(request: SimulationRequest) -> SimulationResult[md.Trajectory]:
    parameters = DynamicsParameters(frame_interval_ps=2.0, platform=request.platform)
    starts = [build_capped_alanine(15, phi, psi) for phi, psi in ALA15_INITIAL_DIHEDRALS]
    trajectory, mixing_statistics = run_replica_exchange(
        starts * ALA15_REPLICAS_PER_CONFORMATION,
        parameters,
        max_temperature_k=ALA15_MAX_TEMPERATURE_K,
        frame_count=request.frame_count,
        seed=request.seed,
        progress=request.progress,
    )
    return SimulationResult(trajectory, _describe_dynamics(parameters) | mixing_statistics)


def _simulate_hairpin(request: SimulationRequest) -> SimulationResult[md.Trajectory]:
    trajectory, record = _run_requested_dynamics(build_capped_peptide(HAIRPIN_SEQUENCE), HAIRPIN_DYNAMICS, request)
    return SimulationResult(trajectory, record | {"sequence": list(HAIRPIN_SEQUENCE)})


def _simulate_water(request: SimulationRequest) -> SimulationResult[md.Trajectory]:
    trajectory, record = _run_requested_dynamics(build_water_box(), WATER_DYNAMICS, request)
    return SimulationResult(trajectory, record | {"curves": compute_reference_curves(trajectory)})


def _simulate_ising(request: SimulationRequest) -> SimulationResult[Array]:
    spins = []
    magnetizations = []
    correlations = []
    distances = np.arange(1, MAX_SPIN_CORRELATION_DISTANCE + 1)
    for field, rng in zip(SWEEP_FIELDS, np.random.default_rng(request.seed).spawn(len(SWEEP_FIELDS)), strict=True):
        ring = IsingRing(field)
        spins.append(ring.sample_spins(request.frame_count, rng))
        magnetizations.append(round(ring.magnetization, CURVE_DECIMAL_COUNT))
        correlations.append(ring.compute_correlations(distances).round(CURVE_DECIMAL_COUNT).tolist())
        request.progress("Simulating", len(spins), len(SWEEP_FIELDS))
    record: Summary = {
        "sites": IsingRing.site_count,
        "strength": IsingRing.strength,
        "decay": IsingRing.decay_exponent,
        "reach": IsingRing.interaction_range,
        "beta": IsingRing.beta,
        "fields": SWEEP_FIELDS.tolist(),
        "curves": {"magnetisation": magnetizations, "correlation": correlations},
    }
    return SimulationResult(np.array(spins), record)


def _simulate_argon(request: SimulationRequest) -> SimulationResult[TableColumns]:
    record: Summary = {
        "epsilon_k": argon.EPSILON_K,
        "sigma_nm": argon.SIGMA_NM,
        "step_ps": argon.STEP_PS,
        "frame_ps": argon.FRAME_INTERVAL_PS,
        "set_ups": [asdict(setup) for setup in argon.SETUPS],
        "openmm": openmm.__version__,
    }
    return SimulationResult(argon.simulate_diffusion_table(request.frame_count, request.seed, request.progress), record)


def _simulate_krypton(request: SimulationRequest) -> SimulationResult[TableColumns]:
    table = generate_krypton_table(request.frame_count, np.random.default_rng(request.seed))
    return SimulationResult(table, {"synthetic": "made from a formula, and measured by no one"})


TRAJECTORY_FORMAT: OutputFormat[md.Trajectory] = OutputFormat(check_frames_path, write_frames)
ARRAY_FORMAT: OutputFormat[Array] = OutputFormat(check_array_path, write_array)
TABLE_FORMAT: OutputFormat[TableColumns] = OutputFormat(check_table_path, write_table)

SYSTEMS: dict[str, BuiltInSystem[md.Trajectory] | BuiltInSystem[Array] | BuiltInSystem[TableColumns]] = {
    "ala2": BuiltInSystem(_simulate_ala2, TRAJECTORY_FORMAT, default_frame_count=500, max_frame_count=1_000_000),
    "ala15": BuiltInSystem(_simulate_ala15, TRAJECTORY_FORMAT, default_frame_count=300),
    "hairpin": BuiltInSystem(_simulate_hairpin, TRAJECTORY_FORMAT, default_frame_count=20),
    "water": BuiltInSystem(_simulate_water, TRAJECTORY_FORMAT, default_frame_count=20),
    "ising": BuiltInSystem(_simulate_ising, ARRAY_FORMAT, default_frame_count=20),
    "argon": BuiltInSystem(_simulate_argon, TABLE_FORMAT, default_frame_count=20),
    "krypton": BuiltInSystem(_simulate_krypton, TABLE_FORMAT, default_frame_count=9, max_frame_count=1_000),
}
