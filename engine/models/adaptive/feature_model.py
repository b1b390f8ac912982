"""The generative model of the features: a kernel potential for p(z), and a linear Gaussian map for p(x | z)."""

from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.inference.linear_map import LinearMap
from engine.models.adaptive.kernels import KernelPotential
from engine.models.adaptive.prior_sampling import sample_prior


@dataclass(frozen=True, eq=False)
class AdaptiveFeatureModel:
    """Implements `FeatureModel`."""

    potential: KernelPotential
    linear_map: LinearMap

    def decode(self, points: Array, noise: Array | None = None) -> Array:
        return self.linear_map.decode(points, noise)

    def compute_free_energy(self, points: Array) -> Array:
        return self.potential.compute_energy(points)

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array:
        return sample_prior(self.potential, sample_count, rng)
