"""The map from latent points to atoms, and its global form: one Gaussian over all features."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.features.repair import build_mean_positions, sample_repaired_positions


class FeatureModel(Protocol):
    """p(z) and a Gaussian p(x | z), where x are a featurizer's standardized features."""

    def decode(self, points: Array, noise: Array | None = None) -> Array:
        """The mean of x at each z or, given standard normal `noise`, a draw."""

    def compute_free_energy(self, points: Array) -> Array:
        """−ln p(z) in kT, up to a constant."""

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array: ...


class Decoder(Protocol):
    """p(x | z). Each method gives one structure for each point, in an arbitrary orientation."""

    @property
    def is_costly(self) -> bool:
        """Whether each structure is repaired or relaxed."""

    def build_mean_positions(self, points: Array) -> Array: ...

    def sample_positions(self, points: Array, rng: np.random.Generator) -> Array: ...

    def approximate_positions(self, points: Array, rng: np.random.Generator | None) -> Array:
        """The means or, with `rng`, draws, without the costly step."""

    def build_film(self, points: Array) -> Array:
        """Like `build_mean_positions`, but continuous along the path through at least two `points`."""


@dataclass(frozen=True, eq=False)
class GlobalDecoder:
    """Implements `Decoder`."""

    featurizer: Featurizer
    feature_model: FeatureModel

    @property
    def is_costly(self) -> bool:
        return self.featurizer.transform.is_repaired

    def build_mean_positions(self, points: Array) -> Array:
        return build_mean_positions(self.featurizer, self.feature_model.decode(points).astype(np.float32))

    def sample_positions(self, points: Array, rng: np.random.Generator) -> Array:
        return sample_repaired_positions(
            self.featurizer, lambda indices: self.sample_features(points[indices], rng), len(points), rng
        )

    def approximate_positions(self, points: Array, rng: np.random.Generator | None) -> Array:
        if rng is None:
            return self.featurizer.build_positions(self.feature_model.decode(points).astype(np.float32))
        return self.featurizer.build_positions(self.sample_features(points, rng))

    def build_film(self, points: Array) -> Array:
        return self.build_mean_positions(points)

    def sample_features(self, points: Array, rng: np.random.Generator) -> Array:
        """One draw of x at each point."""
        noise = rng.standard_normal((self.featurizer.feature_count, len(points)), dtype=np.float32).T
        return self.feature_model.decode(points, noise)
