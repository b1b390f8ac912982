"""The accuracy and speed of calibration, compared with PyMC (`pip install pymc`). With --data, on real krypton."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

import engine
from benchmarks.common import measure_time, parse_data_directory, print_header, print_row
from benchmarks.pymc_reference import estimate_pymc_log_evidences
from engine.core.types import Array
from engine.inference.smc import iterate_tempering_stages
from engine.models.calibration.estimator import CalibrationEstimator
from engine.models.calibration.model import CalibrationModel
from engine.models.calibration.snapshots import CandidatePosterior
from engine.simulation.gas import KRYPTON_MOLAR_MASS, generate_krypton_table

SEED_COUNT = 10
PYMC_SEED_COUNT = 3
SYNTHETIC_TABLE_COUNT = 20
LARGE_PARTICLE_COUNT = 20_000
HIERARCHICAL_PARTICLE_COUNTS = (2_000, 200)

# Six independent coordinates, each with the prior N(0, 1) and the likelihood N(1, 0.01).
GAUSSIAN_PARTICLES_SHAPE = (2_000, 6)
GAUSSIAN_LIKELIHOOD_VARIANCE = 0.01
GAUSSIAN_LOG_EVIDENCE = -8.513779

THREE_GROUP_TABLE = {"group": [*"aaabbcccc"], "value": [0.9, 1.1, 1.3, 1.8, 2.2, 0.2, 0.4, 0.5, 0.7]}
THREE_GROUP_PRIORS = {"theta": "normal:0:2", "theta_spread": 0.6, "noise": 0.25}
THREE_GROUP_LOG_EVIDENCES = {"hierarchical": -5.902349, "pooled": -27.331402}

calibrate_krypton = partial(engine.calibrate, property="viscosity", molar_mass=KRYPTON_MOLAR_MASS)


class TimedEvidence(NamedTuple):
    log_evidence: float
    seconds: float


def get_posteriors(run: engine.Run) -> Mapping[str, CandidatePosterior]:
    return cast(CalibrationModel, run.model).posteriors


def estimate_gaussian_log_evidence(rng: np.random.Generator) -> float:
    def compute_log_prior(theta: Array) -> Array:
        return -(theta**2).sum(axis=1) / 2

    def compute_log_likelihood(theta: Array) -> Array:
        variance = GAUSSIAN_LIKELIHOOD_VARIANCE
        return -((theta - 1) ** 2 / variance + np.log(2 * variance * np.pi)).sum(axis=1) / 2

    particles = rng.standard_normal(GAUSSIAN_PARTICLES_SHAPE)
    *_, last_stage = iterate_tempering_stages(
        particles, compute_log_prior, compute_log_likelihood, rng, target_relative_ess=0.75, move_count=30
    )
    return last_stage.log_normalizer


def report_closed_form_errors() -> None:
    rngs = np.random.default_rng(0).spawn(SEED_COUNT)
    errors = {"six Gaussians": [estimate_gaussian_log_evidence(rng) - GAUSSIAN_LOG_EVIDENCE for rng in rngs]}
    runs = [
        engine.calibrate(
            THREE_GROUP_TABLE,
            forward=lambda theta: theta,
            parameters={"theta": 1},
            priors=THREE_GROUP_PRIORS,
            seed=seed,
        )
        for seed in range(SEED_COUNT)
    ]
    for name, expected in THREE_GROUP_LOG_EVIDENCES.items():
        errors[f"three groups, {name}"] = [get_posteriors(run)[name].log_evidence - expected for run in runs]
    print_header("Closed-form ln evidence", f"mean error of {SEED_COUNT} seeds", "standard deviation")
    for name, values in errors.items():
        print_row(name, np.mean(values), np.std(values, ddof=1))


def report_model_selection() -> None:
    print_header("True model", f"selected, of {SYNTHETIC_TABLE_COUNT}")
    for name, between_group_scale in (("pooled", 0), ("hierarchical", 1)):
        rngs = np.random.default_rng(1).spawn(SYNTHETIC_TABLE_COUNT)
        tables = [
            generate_krypton_table(9, rng, group_count=6, between_group_scale=between_group_scale) for rng in rngs
        ]
        models = [cast(CalibrationModel, calibrate_krypton(table).model) for table in tables]
        print_row(name, sum(model.probabilities[name] > 0.5 for model in models))


def time_hierarchical_model(table_path: Path, particle_count: int, seed: int) -> TimedEvidence:
    """The time includes reading the table, and excludes the tempering stages of the other candidate models."""
    with measure_time() as timing:
        training = engine.train(
            table_path,
            model="calibration",
            property="viscosity",
            molar_mass=KRYPTON_MOLAR_MASS,
            particles=particle_count,
            seed=seed,
        )
    seconds = timing.seconds
    while True:
        with measure_time() as timing:
            snapshot = next(training, None)
        if snapshot is None:
            return TimedEvidence(get_posteriors(training.result())["hierarchical"].log_evidence, seconds)
        if snapshot.candidate_name == "hierarchical":
            seconds += timing.seconds


def print_evidence_row(
    sampler_name: str, model_name: str, log_evidences: Sequence[float], *, seconds: float, reported_error: object = ""
) -> None:
    std = np.std(log_evidences, ddof=1) if len(log_evidences) > 1 else ""
    print_row(sampler_name, model_name, f"{np.mean(log_evidences):.2f}", std, reported_error, seconds)


def report_all_models(
    table_path: Path, sampler_name: str, model_names: Sequence[str], *, seed_count: int, particle_count: int | None
) -> None:
    runs = []
    durations = []
    for seed in range(seed_count):
        with measure_time() as timing:
            runs.append(calibrate_krypton(table_path, seed=seed, particles=particle_count))
        durations.append(timing.seconds)
    for model_name in model_names:
        posteriors = [get_posteriors(run)[model_name] for run in runs]
        print_evidence_row(
            sampler_name,
            model_name,
            [posterior.log_evidence for posterior in posteriors],
            seconds=float(np.median(durations)),
            reported_error=np.mean([posterior.log_evidence_error for posterior in posteriors]),
        )


def report_hierarchical_model(table_path: Path, particle_count: int) -> None:
    results = [time_hierarchical_model(table_path, particle_count, seed) for seed in range(SEED_COUNT)]
    log_evidences = [result.log_evidence for result in results]
    seconds = float(np.median([result.seconds for result in results]))
    print_evidence_row(f"{particle_count:,} particles", "hierarchical alone", log_evidences, seconds=seconds)


def report_pymc(table_path: Path) -> None:
    logging.disable(logging.WARNING)
    estimator = cast(CalibrationEstimator, calibrate_krypton(table_path).estimator)
    log_evidences = []
    durations = []
    for seed in range(PYMC_SEED_COUNT):
        with measure_time() as timing:
            log_evidences += estimate_pymc_log_evidences(estimator, seed)
        durations.append(timing.seconds)
    print_evidence_row("PyMC", "hierarchical", log_evidences, seconds=min(durations))


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    path = engine.example("krypton") if data_directory is None else data_directory / "krypton_viscosity.csv"
    report_closed_form_errors()
    report_model_selection()
    print_header("Sampler", "model", "ln evidence", "its standard deviation", "reported error", "time (s)")
    report_all_models(
        path, "Grainscope, all models", ["pooled", "hierarchical"], seed_count=SEED_COUNT, particle_count=None
    )
    report_all_models(
        path, f"{LARGE_PARTICLE_COUNT:,} particles", ["hierarchical"], seed_count=1, particle_count=LARGE_PARTICLE_COUNT
    )
    for particle_count in HIERARCHICAL_PARTICLE_COUNTS:
        report_hierarchical_model(path, particle_count)
    report_pymc(path)


if __name__ == "__main__":
    main()
