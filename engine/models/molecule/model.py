"""A latent-variable model of one molecule: a latent density, and a decoder that maps it to atoms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import mdtraj as md
import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError
from engine.core.parallel import divide_rounding_up, map_on_threads
from engine.core.types import Array, Interval, Progress
from engine.features.featurizer import Featurizer
from engine.geometry.superposition import superpose_positions
from engine.models.local.decoder import LocalDecoder
from engine.models.molecule.decoder import Decoder, FeatureModel, GlobalDecoder

MAX_SAMPLED_POSITION_COUNT = 200_000_000
POSITIONS_PER_BATCH = 100_000
# Smaller batches of costly structures keep all threads busy.
POSITIONS_PER_COSTLY_BATCH = POSITIONS_PER_BATCH // 6


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class MoleculeModel[Density: FeatureModel](ABC):
    """Implements `LatentVariableModel`. A method adds its encoder and the marginals of its prior."""

    latent_bounds: ClassVar[Interval]

    featurizer: Featurizer
    feature_model: Density
    training_points: Array
    local_decoder: LocalDecoder | None = None
    """If given, it replaces the Gaussian p(x | z) of `feature_model`."""

    @abstractmethod
    def encode_frames(self, frames: md.Trajectory) -> Array: ...

    @abstractmethod
    def compute_prior_plane(self, axes: tuple[int, ...]) -> Array: ...

    @property
    def global_decoder(self) -> GlobalDecoder:
        return GlobalDecoder(self.featurizer, self.feature_model)

    @property
    def decoder(self) -> Decoder:
        return self.local_decoder or self.global_decoder

    @property
    def atom_count(self) -> int:
        return self.featurizer.topology.n_atoms

    @property
    def max_sample_count(self) -> int:
        return MAX_SAMPLED_POSITION_COUNT // self.atom_count

    def validate_points(self, points: ArrayLike) -> Array:
        dimensions = self.training_points.shape[1]
        array = np.asarray(points, dtype=float)
        array = array.reshape(-1, 1) if dimensions == 1 and array.ndim < 2 else np.atleast_2d(array)
        if array.ndim != 2 or array.shape[1] != dimensions or not array.size or not np.isfinite(array).all():
            raise InputError(f"Latent points must be finite, and of shape (points, {dimensions}).")
        return array

    def compute_free_energy(self, points: Array) -> Array:
        return self.feature_model.compute_free_energy(points)

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array:
        return self.feature_model.sample_latent(sample_count, rng)

    def decode_latent(self, points: Array, rng: np.random.Generator | None = None) -> Array:
        decoder = self.decoder
        positions = decoder.build_mean_positions(points) if rng is None else decoder.sample_positions(points, rng)
        return superpose_positions(positions, self.featurizer.transform.reference_positions)

    def decode_path(self, points: Array) -> Array:
        return superpose_positions(self.decoder.build_film(points), self.featurizer.transform.reference_positions)

    def decode_approximately(self, points: Array, rng: np.random.Generator | None = None) -> Array:
        return self.decoder.approximate_positions(points, rng)

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        positions = np.empty((sample_count, self.atom_count, 3), np.float32)
        completed_count = 0
        for batch in self.map_sample_batches(self._superpose_batch, sample_count, rng):
            positions[completed_count : completed_count + len(batch)] = batch
            completed_count += len(batch)
            progress("Sampling", completed_count, sample_count)
        return positions

    def map_sample_batches[Result](
        self, function: Callable[[Array, np.random.Generator], Result], sample_count: int, rng: np.random.Generator
    ) -> Iterator[Result]:
        """Draw structures from p(x) on threads, and apply `function` to each batch and its random generator.

        Local models are drawn by their frames' weights. That replaces p(z) by the aggregated posterior, to which it
        was fitted, so its misfit changes no population.
        """
        sample: Callable[[Array, np.random.Generator], Array]
        if self.local_decoder is None:
            conditions, sample = self.sample_latent(sample_count, rng), self.decoder.sample_positions
        else:
            mixture = self.local_decoder.mixture
            conditions, sample = mixture.draw_anchors(sample_count, rng), mixture.sample_positions
        return self.map_batches(lambda batch, batch_rng: function(sample(batch, batch_rng), batch_rng), conditions, rng)

    def map_batches[Result](
        self, function: Callable[[Array, np.random.Generator], Result], rows: Array, rng: np.random.Generator
    ) -> Iterator[Result]:
        """Apply `function` on threads to batches of `rows`, one row per structure. Each has its own generator."""
        batches = self.split_into_batches(rows)
        return map_on_threads(lambda task: function(*task), zip(batches, rng.spawn(len(batches)), strict=True))

    def create_trajectory(self, positions: Array) -> md.Trajectory:
        return md.Trajectory(positions, self.featurizer.topology)

    def split_into_batches(self, points: Array) -> list[Array]:
        batch_size = POSITIONS_PER_COSTLY_BATCH if self.decoder.is_costly else POSITIONS_PER_BATCH
        batch_count = divide_rounding_up(len(points) * self.atom_count, batch_size)
        return np.array_split(points, min(batch_count, len(points)))

    def _superpose_batch(self, positions: Array, rng: np.random.Generator) -> Array:
        frames = md.Trajectory(positions, None)
        # The reference has its methyl hydrogens in canonical order, so superpose before permuting them.
        frames.superpose(md.Trajectory(self.featurizer.transform.reference_positions.copy(), None), parallel=False)
        return self.featurizer.rotors.randomize_hydrogens(frames.xyz, rng)
