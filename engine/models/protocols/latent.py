"""Models that map configurations to a few collective variables."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

from engine.core.types import Array, Interval
from engine.models.protocols.generative import AtomisticModel, GenerativeModel

if TYPE_CHECKING:
    import mdtraj as md
    from numpy.typing import ArrayLike

    from engine.features.featurizer import Featurizer


class CollectiveVariableModel(GenerativeModel, Protocol):
    """A model of plain coordinates, without atoms."""

    def encode_positions(self, positions: Array) -> Array:
        """From (configurations, coordinates) to (configurations, variables)."""


class LatentVariableModel(AtomisticModel, Protocol):
    """A density p(z) over a molecule's latent variables, with maps between z and structures."""

    @property
    def featurizer(self) -> Featurizer: ...

    @property
    def latent_bounds(self) -> Interval:
        """The part of each latent axis that is plotted."""

    @property
    def training_points(self) -> Array:
        """The latent point of each frame of the dataset, as (frames, dimensions)."""

    def validate_points(self, points: ArrayLike) -> Array:
        """Return a user's points as (points, dimensions), or raise `InputError`."""

    def encode_frames(self, frames: md.Trajectory) -> Array:
        """The posterior mean of z. Unlike bare positions, frames carry the box that several molecules need."""

    def decode_latent(self, points: Array, rng: np.random.Generator | None = None) -> Array:
        """Superposed positions in nm: the mean structures or, with `rng`, one draw at each point."""

    def decode_path(self, points: Array) -> Array:
        """Like `decode_latent`, but the structures change continuously from each point to the next."""

    def decode_approximately(self, points: Array, rng: np.random.Generator | None = None) -> Array:
        """Like `decode_latent` without repair, relaxation and superposition, and so much cheaper."""

    def compute_free_energy(self, points: Array) -> Array:
        """−ln p(z) in kT, up to a constant."""

    def compute_prior_plane(self, axes: tuple[int, ...]) -> Array:
        """The marginal of p(z) along one or two axes, on a grid over `latent_bounds`, up to a factor."""
