"""The base of estimators that learn a potential over plain coordinates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.stopping import StopReason
from engine.core.types import Array, Summary
from engine.models.estimator import Estimator
from engine.models.learn.coordinate_model import CoordinateModel, list_coordinate_names
from engine.models.learn.energy_plane import subtract_minimum
from engine.models.learn.random_walk import simulate_random_walk
from engine.models.learn.settings import CoordinateSettings
from engine.models.learn.snapshots import CoordinateSnapshot, get_walker_positions

WALKER_COUNT = 128
# As a fraction of the width of the bounds.
WALKER_STEP_SIZE = 0.04
# An independent random stream of the run's seed.
WALKER_STREAM = 1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CoordinateEstimator[Snapshot: CoordinateSnapshot, Model: CoordinateModel](Estimator[Snapshot, Model]):
    settings: CoordinateSettings
    bounds: Array
    """A row of (low, high) for each coordinate."""
    start_point: Array
    """A point in the deepest well that was known before training."""
    energy_plane: Array
    """The true energy on the plane through `start_point`, from `compute_energy_plane`."""

    @property
    def kt(self) -> float:
        return self.settings.temperature

    @property
    def observable_names(self) -> tuple[str, ...]:
        return list_coordinate_names(len(self.bounds))

    @property
    def reduced_energy_plane(self) -> Array:
        """`energy_plane` in kT, above its minimum."""
        return subtract_minimum(self.energy_plane / self.kt)

    def compute_biased_energy_plane(self, snapshot: Snapshot, model_plane: Array) -> Array:
        """−ln(p / q), which is 0 where the model is exact. `model_plane` is the preview of `snapshot`."""
        return self.energy_plane / self.kt - model_plane + snapshot.sample.estimate_log_partition_function(self.kt)

    def summarize(self, history: Sequence[Snapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        return {
            "coordinates": len(self.bounds),
            "energy_evaluations": snapshot.evaluation_count,
            **snapshot.sample.summarize(self.kt),
        }

    def _advance_walkers(
        self, compute_energies: Callable[[Array], Array], history: Sequence[Snapshot], evaluation_count: int
    ) -> Array:
        """Continue the Metropolis baseline from `history`, until it has used `evaluation_count` evaluations in all."""
        if history:
            positions = get_walker_positions(history[-1])[-1]
            evaluation_count -= history[-1].evaluation_count
        else:
            positions = np.tile(self.start_point, (WALKER_COUNT, 1))
        return simulate_random_walk(
            lambda points: compute_energies(points) / self.kt,
            positions,
            step_sizes=WALKER_STEP_SIZE * np.ptp(self.bounds, axis=1),
            evaluation_count=evaluation_count,
            rng=np.random.default_rng([self.settings.seed, WALKER_STREAM, len(history)]),
        )
