"""One trial of each coverage experiment: draw training data, fit, and compare the bands with the population.

The population is a pool of frames, from which training sets are drawn with replacement, or else an exact model.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, cast

import mdtraj as md
import numpy as np

import engine
from benchmarks.inputs import load_ala2_reference, load_ala15_frames
from engine.core.paths import get_topology_sidecar_path
from engine.core.types import Array, Bins
from engine.forcefields.mapping import BeadMapping
from engine.models.adaptive.estimator import AdaptiveEstimator
from engine.models.calibration.model import CalibrationModel
from engine.models.ising.observables import CORRELATION_COLUMNS, MAGNETIZATION_COLUMN, compute_spin_observables
from engine.models.liquid.observables import compute_data_rdfs
from engine.models.vae.estimator import VaeEstimator
from engine.observables.distribution_functions import compute_angular_distribution
from engine.simulation.gas import KRYPTON_EPSILON_K, KRYPTON_MOLAR_MASS, KRYPTON_SIGMA_NM, generate_krypton_table
from engine.simulation.ising import IsingRing
from engine.uncertainty.options import PredictionOptions

LEVEL = 0.9
BAND_QUANTILES = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
RESAMPLE_COUNT = 200
SEGMENT_FRAME_COUNT = 250
BOOTSTRAP_BLOCK_SIZE = 25
# Coverage is scored only at positions above these thresholds.
MIN_BIN_MASS = 0.02
MIN_RDF_VALUE = 0.5

PEPTIDE_OBSERVABLES = ("phi", "psi", "basins", "rg", "rmsd", "bonds", "ramachandran")
PEPTIDE_LOADERS = {"ala2": load_ala2_reference, "ala15": load_ala15_frames}
ISING_FIELDS = (-2.0, -0.6, 0.0, 0.4, 1.0)
CORRELATION_FIELD = 0.0
CORRELATION_DISTANCES = np.arange(1, 17)
WATER_BINS: dict[str, Bins] = {"rdf": (0.0, 0.725, 145), "adf": (0.0, 180.0, 45)}
TEMPERATURE_COUNT = 8
NEW_GROUP_COUNT = 500
PARTICLE_COUNT = 1_000


class BandScores(NamedTuple):
    """Means over the scored positions of one observable."""

    coverage: float
    laplace_coverage: float
    width: float
    bootstrap_width: float
    """That of the percentile bootstrap of the training data."""


class CalibrationScores(NamedTuple):
    hierarchical_coverage: float
    """The fraction of new groups' measurements within the band."""
    pooled_coverage: float
    mean_coverage: float
    """The fraction of the population means of ε and σ within their credible intervals."""
    epsilon_interval_width: float


class WaterPool(NamedTuple):
    frames: md.Trajectory
    distributions: dict[str, Array]
    """By observable, of shape (frames, bins)."""


type TrialScores = dict[str, BandScores | None]
"""By observable. None if it has no scored position."""


def run_peptide_trial(
    seed: int, *, system: str, data_directory: Path | None, model_name: str, frame_count: int | None
) -> TrialScores:
    """Without `frame_count`, the training set is the pool's segment of consecutive frames with the index `seed`."""
    pool = _load_peptide_pool(system, data_directory)
    rng = np.random.default_rng([seed, frame_count or 0])
    if frame_count is None:
        frame_indices = seed * SEGMENT_FRAME_COUNT + np.arange(SEGMENT_FRAME_COUNT)
        block_size = BOOTSTRAP_BLOCK_SIZE
    else:
        frame_indices = rng.integers(len(pool), size=frame_count)
        block_size = 1
    run = engine.fit(pool[frame_indices], model=model_name, seed=seed)
    measured = cast(AdaptiveEstimator | VaeEstimator, run.estimator).get_measured_dataset(run.history)
    pool_values = measured.catalog.built_in.compute_values(pool.xyz)
    trial_scores = {}
    for name in PEPTIDE_OBSERVABLES:
        histogram = measured.create_histogram(name)
        expected = histogram.compute_density(pool_values)
        widths = _compute_bootstrap_widths(
            partial(measured.compute_density, histogram), len(frame_indices), rng, block_size
        )
        is_scored = expected * histogram.cell_volume >= MIN_BIN_MASS
        trial_scores[name] = _score_bands(run, name, expected=expected, bootstrap_widths=widths, is_scored=is_scored)
    return trial_scores


def run_ising_trial(seed: int, *, frame_count: int) -> TrialScores:
    rng = np.random.default_rng([seed, frame_count])
    rings = [IsingRing(field) for field in ISING_FIELDS]
    spins = np.array([ring.sample_spins(frame_count, rng) for ring in rings])
    run = engine.fit(spins, model="ising", fields=ISING_FIELDS, seed=seed)
    values = np.array([compute_spin_observables(field_spins) for field_spins in spins])
    widths = _compute_bootstrap_widths(lambda weights: np.average(values, axis=1, weights=weights), frame_count, rng)
    field_index = ISING_FIELDS.index(CORRELATION_FIELD)
    return {
        "magnetisation": _score_bands(
            run,
            "magnetisation",
            expected=np.array([ring.magnetization for ring in rings]),
            bootstrap_widths=widths[:, MAGNETIZATION_COLUMN],
        ),
        "correlation": _score_bands(
            run,
            "correlation",
            expected=rings[field_index].compute_correlations(CORRELATION_DISTANCES),
            bootstrap_widths=widths[field_index, CORRELATION_COLUMNS],
            options=PredictionOptions(field=CORRELATION_FIELD),
        ),
    }


def run_water_trial(seed: int, *, trajectory_path: Path, frame_count: int) -> TrialScores:
    pool = _load_water_pool(trajectory_path)
    rng = np.random.default_rng([seed, frame_count])
    frame_indices = rng.integers(len(pool.frames), size=frame_count)
    run = engine.fit(pool.frames[frame_indices], model="liquid", seed=seed)
    trial_scores = {}
    for name, values in pool.distributions.items():
        expected = values.mean(axis=0)
        min_value = MIN_RDF_VALUE if name == "rdf" else MIN_BIN_MASS * expected.sum()
        trial_scores[name] = _score_bands(
            run,
            name,
            expected=expected,
            bootstrap_widths=_compute_bootstrap_widths(partial(np.average, values[frame_indices], 0), frame_count, rng),
            is_scored=expected >= min_value,
            options=PredictionOptions(bins=WATER_BINS[name]),
        )
    return trial_scores


def run_calibration_trial(seed: int, *, group_count: int) -> CalibrationScores:
    rng = np.random.default_rng([seed, group_count])
    table = generate_krypton_table(TEMPERATURE_COUNT, rng, group_count)
    run = engine.calibrate(table, property="viscosity", molar_mass=KRYPTON_MOLAR_MASS, particles=PARTICLE_COUNT)
    new_table = generate_krypton_table(TEMPERATURE_COUNT, rng, NEW_GROUP_COUNT)
    temperatures = new_table["temperature (K)"]
    viscosities = new_table["viscosity (uPa s)"]

    def compute_predictive_coverage(observable: str) -> float:
        """Among the new measurements within the band's range of temperatures."""
        band = run.bands(observable, LEVEL)
        lower = np.interp(temperatures, band.position, band.lower, left=np.nan, right=np.nan)
        upper = np.interp(temperatures, band.position, band.upper, left=np.nan, right=np.nan)
        return ((lower <= viscosities) & (viscosities <= upper))[np.isfinite(lower)].mean()

    expected_means = np.array([KRYPTON_EPSILON_K, KRYPTON_SIGMA_NM])
    particles = cast(CalibrationModel, run.model).posteriors["hierarchical"].particles
    lower_means, upper_means = np.quantile(particles[:, : len(expected_means)], BAND_QUANTILES, axis=0)
    epsilon_width, _ = upper_means - lower_means
    hierarchical_observable, pooled_observable, *_ = run.observables
    return CalibrationScores(
        hierarchical_coverage=compute_predictive_coverage(hierarchical_observable),
        pooled_coverage=compute_predictive_coverage(pooled_observable),
        mean_coverage=np.mean((lower_means < expected_means) & (expected_means < upper_means)),
        epsilon_interval_width=epsilon_width,
    )


def _compute_bootstrap_widths(
    compute_mean: Callable[[Array], Array], frame_count: int, rng: np.random.Generator, block_size: int = 1
) -> Array:
    """Of the percentile block bootstrap. `compute_mean` takes the multiplicity of each frame in a resample."""
    block_count = frame_count // block_size
    block_multiplicities = rng.multinomial(block_count, np.full(block_count, block_size / frame_count), RESAMPLE_COUNT)
    means = [compute_mean(each) for each in block_multiplicities.repeat(block_size, axis=1)]
    lower, upper = np.quantile(means, BAND_QUANTILES, axis=0)
    return upper - lower


def _score_bands(
    run: engine.Run,
    observable: str,
    *,
    expected: Array,
    bootstrap_widths: Array,
    is_scored: Array | None = None,
    options: PredictionOptions | None = None,
) -> BandScores | None:
    mask = np.ones(expected.shape, dtype=bool) if is_scored is None else is_scored
    if not mask.any():
        return None

    def compute_band(posterior: str) -> engine.Band:
        posterior_options = replace(options or PredictionOptions(), posterior=posterior)
        return run.predict_observable(observable, posterior_options).compute_band(LEVEL)

    def compute_coverage(band: engine.Band) -> float:
        return ((band.lower <= expected) & (expected <= band.upper))[mask].mean()

    default_band = compute_band("bootstrap")
    return BandScores(
        coverage=compute_coverage(default_band),
        laplace_coverage=compute_coverage(compute_band("laplace")),
        width=(default_band.upper - default_band.lower)[mask].mean(),
        bootstrap_width=bootstrap_widths[mask].mean(),
    )


@cache
def _load_peptide_pool(system: str, data_directory: Path | None) -> md.Trajectory:
    return PEPTIDE_LOADERS[system](data_directory)


@cache
def _load_water_pool(trajectory_path: Path) -> WaterPool:
    frames = md.load(trajectory_path, top=get_topology_sidecar_path(engine.example("water")))
    mapping = BeadMapping(frames)
    distributions = {
        "rdf": compute_data_rdfs(mapping, WATER_BINS["rdf"]),
        "adf": compute_angular_distribution(mapping.centers, mapping.boxes, WATER_BINS["adf"]),
    }
    return WaterPool(frames, distributions)
