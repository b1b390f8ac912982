"""The state of training after one round of a generator, or after one step of a growing mixture."""

from dataclasses import dataclass

from engine.core.types import Array
from engine.inference.mixture import GaussianMixture
from engine.models.learn.generator import LatentGenerator
from engine.models.learn.importance_sample import ImportanceSample


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneratorSnapshot:
    model: LatentGenerator
    sample: ImportanceSample
    kt: float
    """The temperature of this round, in the units of the energy."""
    evaluation_count: int
    """The number of energy evaluations so far."""
    walker_positions: Array | None = None
    """Of the Metropolis baseline, as (time points, walkers, coordinates). A molecule has no baseline."""

    @property
    def points(self) -> Array:
        return self.sample.points


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureSnapshot:
    model: GaussianMixture
    sample: ImportanceSample
    probe_points: Array
    residual_std: float
    """The standard deviation of the biased energy over `probe_points`, in kT."""
    evaluation_count: int
    """The number of energy evaluations so far."""
    walker_positions: Array
    """Of the Metropolis baseline, as (time points, walkers, coordinates)."""


type CoordinateSnapshot = GeneratorSnapshot | MixtureSnapshot


def get_walker_positions(snapshot: CoordinateSnapshot) -> Array:
    if snapshot.walker_positions is None:
        raise ValueError("The snapshot of a molecule has no `walker_positions`.")
    return snapshot.walker_positions
