"""The fitted models of a potential over plain coordinates."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array, Progress
from engine.inference.mixture import GaussianMixture
from engine.models.learn.generator import LatentGenerator
from engine.networks.encoder import Encoder

MAX_SAMPLED_VALUE_COUNT = 25_000_000
MAX_BATCH_SIZE = 500_000


class CoordinateModel(ABC):
    """Implements `GenerativeModel`. Its samples have the shape (samples, coordinates)."""

    @property
    @abstractmethod
    def coordinate_count(self) -> int: ...

    @property
    @abstractmethod
    def density(self) -> GaussianMixture:
        """q(x)."""

    @abstractmethod
    def _sample_batch(self, sample_count: int, rng: np.random.Generator) -> Array: ...

    @property
    def max_sample_count(self) -> int:
        return MAX_SAMPLED_VALUE_COUNT // self.coordinate_count

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        batch_sizes = [min(sample_count - start, MAX_BATCH_SIZE) for start in range(0, sample_count, MAX_BATCH_SIZE)]
        return np.concatenate([self._sample_batch(batch_size, rng) for batch_size in batch_sizes])


@dataclass(frozen=True, eq=False, repr=False)
class MixtureModel(CoordinateModel):
    mixture: GaussianMixture

    @property
    def coordinate_count(self) -> int:
        return self.mixture.means.shape[1]

    @property
    def density(self) -> GaussianMixture:
        return self.mixture

    def _sample_batch(self, sample_count: int, rng: np.random.Generator) -> Array:
        return self.mixture.sample_points(sample_count, rng)


@dataclass(frozen=True, eq=False, repr=False)
class PotentialModel(CoordinateModel):
    """Also implements `CollectiveVariableModel` and `EncoderModel`."""

    generator: LatentGenerator

    @property
    def coordinate_count(self) -> int:
        return self.generator.feature_count

    @cached_property
    def density(self) -> GaussianMixture:
        return self.generator.approximate_marginal()

    @property
    def encoder(self) -> Encoder:
        return self.generator.encoder

    def encode_positions(self, positions: Array) -> Array:
        """The mean of r(z | x). A vector is one point or, if there is one coordinate, a list of points."""
        if self.coordinate_count > 1 and positions.shape[-1:] != (self.coordinate_count,):
            raise InputError(f"`points` must have the shape (points, {self.coordinate_count}), not {positions.shape}.")
        return self.encoder.compute_posterior(positions.astype(float).reshape(-1, self.coordinate_count)).means

    def _sample_batch(self, sample_count: int, rng: np.random.Generator) -> Array:
        return self.generator.sample_features(sample_count, rng)


def list_coordinate_names(coordinate_count: int) -> tuple[str, ...]:
    return tuple(f"x{number}" for number in range(1, coordinate_count + 1))
