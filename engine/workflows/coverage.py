"""The frequentist coverage of credible bands, from repeated fits to exact samples of the Ising ring."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.api.fitting import fit
from engine.core.parallel import map_on_threads
from engine.core.types import Array, Progress, ignore_progress
from engine.runs.spin_run import SpinRun
from engine.simulation.ising import IsingRing

EXPERIMENT_FIELD = 0.4


class TrialIntervals(NamedTuple):
    """Credible intervals of the magnetization, with one entry per trial in each array."""

    lower: Array
    upper: Array
    is_covering: Array
    """Whether the interval contains the exact value."""

    @property
    def covering_count(self) -> int:
        return int(self.is_covering.sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class CoverageExperiment:
    runs: tuple[SpinRun, ...]
    """One for each trial."""
    exact_magnetization: float
    frame_count: int
    """The number of configurations in each trial."""

    def compute_intervals(self, level: float, posterior: str | None = None) -> TrialIntervals:
        bands = [run.bands("magnetisation", level, posterior=posterior) for run in self.runs]
        lower = np.concatenate([band.lower for band in bands])
        upper = np.concatenate([band.upper for band in bands])
        is_covering = (lower <= self.exact_magnetization) & (self.exact_magnetization <= upper)
        return TrialIntervals(lower=lower, upper=upper, is_covering=is_covering)


def run_coverage_experiment(
    *, frame_count: int, trial_count: int, seed: int, progress: Progress = ignore_progress
) -> CoverageExperiment:
    """Fit the Ising model to `trial_count` independent datasets at `EXPERIMENT_FIELD`."""
    ring = IsingRing(EXPERIMENT_FIELD)
    trial_rngs = np.random.default_rng([seed, frame_count]).spawn(trial_count)
    datasets = [ring.sample_spins(frame_count, rng) for rng in trial_rngs]
    runs = []
    for run in map_on_threads(lambda spins: fit(spins, model="ising"), datasets):
        runs.append(run)
        progress("Fitting trials", len(runs), trial_count)
    return CoverageExperiment(runs=tuple(runs), exact_magnetization=ring.magnetization, frame_count=frame_count)
