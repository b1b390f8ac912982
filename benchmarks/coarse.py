"""Accuracy and speed on water and the Ising ring."""

import json
from pathlib import Path
from typing import cast

import mdtraj as md
import numpy as np
import openmm

import engine
from benchmarks.common import measure_time, parse_data_directory, print_header, print_row
from benchmarks.inputs import load_example
from engine.core.types import Array, Bins
from engine.forcefields.chains import CHAIN_COUNT, MetropolisChains
from engine.forcefields.configurations import create_initial_configuration
from engine.inference.time_series import compute_statistical_inefficiencies
from engine.models.ising.predictor import IsingPredictor
from engine.models.liquid.estimator import LiquidEstimator
from engine.models.liquid.model import LiquidModel
from engine.runs.liquid_run import LiquidRun
from engine.simulation.dynamics import get_positions
from engine.simulation.ising import SWEEP_FIELDS, IsingRing

TEMPERATURE_K = 300
SPCE_RDF_BINS = (0, 0.725, 145)
TIP3P_RDF_BINS = (0, 0.9, 180)
SPCE_SUBSET_COUNT = 5
TIP3P_FRAME_COUNT = 20

# The last one is the size of the OpenMM system, so its samples are those that are compared.
BEAD_COUNTS = (1000, 300, 100)
MOVE_COUNT = 2_000_000
SWEEPS_PER_SAMPLE = 2
FRICTION_PER_PS = 5
STEP_PS = 0.01
STEPS_PER_FRAME = 5
DYNAMICS_FRAME_COUNT = 800
# The Reference platform uses one core, so two instances could run in parallel.
INSTANCE_COUNTS = {"CPU": 1, "Reference": 2}

ISING_SEEDS = range(10, 19)
ISING_FRAME_COUNT = 20


def compute_rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def report_liquid_fit(name: str, frames: md.Trajectory, bins: Bins, reference_rdf: Array) -> LiquidRun:
    with measure_time() as total_timing:
        with measure_time() as first_step_timing:
            training = engine.train(frames, model="liquid", temperature=TEMPERATURE_K)
            next(training)
        list(training)
        run = cast(LiquidRun, training.result())
        for observable in run.observables:
            run.bands(observable)
    band = run.bands("rdf", bins=bins)
    assert band.observed is not None
    errors = [compute_rms(rdf - reference_rdf) for rdf in (band.estimate, band.observed)]
    peak_error_percent = 100 * (band.estimate.max() / reference_rdf.max() - 1)
    print_row(name, len(frames), *errors, peak_error_percent, first_step_timing.seconds, total_timing.seconds)
    return run


def report_spce_fits() -> LiquidRun:
    """Return the run of all frames."""
    frames = load_example("water")
    # This warm-up keeps compilation out of the timings.
    next(engine.train(frames, model="liquid"))
    record = json.loads(engine.example("water", "reference").read_bytes())
    reference_rdf = np.array(record["curves"]["rdf"]["value"])
    for subset in (frames[::10], *(frames[start::SPCE_SUBSET_COUNT] for start in range(SPCE_SUBSET_COUNT))):
        report_liquid_fit("SPC/E", subset, SPCE_RDF_BINS, reference_rdf)
    return report_liquid_fit("SPC/E", frames, SPCE_RDF_BINS, reference_rdf)


def report_tip3p_fit(data_directory: Path) -> None:
    frames = md.load(data_directory / "tip3p_300K_1ATM.xtc", top=data_directory / "tip3p_300K_1ATM.pdb")
    training_indices = np.arange(TIP3P_FRAME_COUNT) * len(frames) // TIP3P_FRAME_COUNT
    held_out_frames = frames[np.setdiff1d(np.arange(len(frames)), training_indices)]
    untrained_run = engine.train(held_out_frames, model="liquid", frames=len(held_out_frames)).result()
    observables = cast(LiquidEstimator, untrained_run.estimator).observables
    reference_rdf = observables.compute_frame_distributions("rdf", TIP3P_RDF_BINS).mean(axis=0)
    report_liquid_fit("TIP3P", frames[training_indices], TIP3P_RDF_BINS, reference_rdf)


def compute_effective_sample_size(run: LiquidRun, positions: Array, chain_count: int) -> float:
    """That of the energy. `positions` has the shape (samples, beads, 3), with one chain after the other."""
    energies = run.energy(positions).reshape(chain_count, -1)
    return energies.size / compute_statistical_inefficiencies(energies.T).mean()


def measure_dynamics_rate(run: LiquidRun, start_positions: Array, platform_name: str) -> float:
    """Effective samples per second of Langevin dynamics."""
    temperature = run.model.form.temperature
    integrator = openmm.LangevinMiddleIntegrator(temperature, FRICTION_PER_PS, STEP_PS)
    context = openmm.Context(run.openmm_system(), integrator, openmm.Platform.getPlatformByName(platform_name))
    context.setPositions(start_positions)
    context.setVelocitiesToTemperature(temperature, 1)
    frames = []
    with measure_time() as timing:
        for _ in range(DYNAMICS_FRAME_COUNT):
            integrator.step(STEPS_PER_FRAME)
            frames.append(get_positions(context.getState(positions=True)))
    return compute_effective_sample_size(run, np.array(frames), chain_count=1) / timing.seconds


def report_sampler_speed(run: LiquidRun) -> None:
    """Metropolis Monte Carlo and OpenMM each get two cores."""
    model = cast(LiquidModel, run.model)
    rng = np.random.default_rng(0)
    print_header("Beads", "Sweeps per second", "µs per bead and sweep")
    for bead_count in BEAD_COUNTS:
        start = create_initial_configuration(model.mapping, bead_count, rng)
        chains = MetropolisChains(model.form, start.positions, start.box, rng)
        chains.equilibrate(model.parameters)
        sweep_count = MOVE_COUNT // bead_count
        with measure_time() as timing:
            positions = chains.sample_positions(model.parameters, sweep_count // SWEEPS_PER_SAMPLE, SWEEPS_PER_SAMPLE)
        print_row(bead_count, round(sweep_count / timing.seconds), 1e6 * timing.seconds / sweep_count / bead_count)
    metropolis_rate = compute_effective_sample_size(run, positions, CHAIN_COUNT) / timing.seconds

    print_header("Sampler", "Effective samples per second", "Grainscope's speedup")
    print_row("Grainscope", metropolis_rate, 1)
    for platform_name, instance_count in INSTANCE_COUNTS.items():
        rate = instance_count * measure_dynamics_rate(run, positions[-1], platform_name)
        print_row(f"OpenMM, {platform_name} platform, {1000 * STEP_PS:g} fs steps", rate, round(metropolis_rate / rate))


def report_ising_fits() -> None:
    exact = np.array([IsingRing(field).magnetization for field in SWEEP_FIELDS])
    print_header("Seed", "RMS error in m", "of the data", "of the baseline", "90% band's coverage", "with bands (s)")
    for seed in ISING_SEEDS:
        spins = np.asarray(engine.simulate("ising", frames=ISING_FRAME_COUNT, seed=seed))
        with measure_time() as timing:
            run = engine.fit(spins, model="ising", fields=SWEEP_FIELDS)
            band = run.bands("magnetisation")
        assert band.observed is not None
        baseline = cast(IsingPredictor, run.predictor).get_baseline("magnetisation")
        errors = [compute_rms(curve - exact) for curve in (band.estimate, band.observed, baseline)]
        print_row(seed, *errors, np.mean((band.lower <= exact) & (exact <= band.upper)), timing.seconds)


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    print_header("Liquid", "Frames", "RDF error", "of the data", "peak error (%)", "first step (s)", "with bands (s)")
    run = report_spce_fits()
    if data_directory is not None:
        report_tip3p_fit(data_directory)
    report_sampler_speed(run)
    report_ising_fits()


if __name__ == "__main__":
    main()
