"""Models that can be sampled."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from engine.core.types import Array, Progress

if TYPE_CHECKING:
    import mdtraj as md


class GenerativeModel(Protocol):
    """Every model implements this."""

    @property
    def max_sample_count(self) -> int:
        """The largest `sample_count`, which bounds the memory of one call."""

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        """Fine-scale configurations along the first axis: atom positions in nm, spins, or parameters."""


@runtime_checkable
class AtomisticModel(GenerativeModel, Protocol):
    """A model whose samples are structures."""

    def create_trajectory(self, positions: Array) -> md.Trajectory:
        """Attach the topology, and the unit cell if there is one."""


@runtime_checkable
class FieldDependentModel(GenerativeModel, Protocol):
    """A family of models, one for each value of an external field."""

    def select_field(self, field: float | None) -> GenerativeModel:
        """The model at a fitted field; without one, at the field nearest 0."""
