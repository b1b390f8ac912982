"""The generative model of the features, with its encoder."""

from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.inference.linear_map import LinearMap
from engine.inference.mixture import GaussianMixture
from engine.networks.encoder import Encoder
from engine.networks.network import Network
from engine.networks.pruning import PRUNING_PRECISION, compute_weight_precisions


@dataclass(frozen=True, eq=False, kw_only=True)
class Autoencoder:
    """Implements `MixtureFeatureModel`."""

    prior: GaussianMixture
    decoder: Network
    noise_model: LinearMap
    """The distribution of the decoder's residuals: a map with zero latent dimensions."""
    encoder: Encoder

    def decode(self, points: Array, noise: Array | None = None) -> Array:
        residuals = self.noise_model.decode(points[:, :0], noise)
        return residuals + self.decoder(points.astype(residuals.dtype))

    def compute_log_joint(self, points: Array, features: Array) -> Array:
        """log p(z, x) for each pair of rows."""
        log_likelihoods = self.noise_model.compute_log_density(points[:, :0], features - self.decoder(points))
        return log_likelihoods + self.prior.compute_log_density(points)

    def compute_free_energy(self, points: Array) -> Array:
        return -self.prior.compute_log_density(points)

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array:
        return self.prior.sample_points(sample_count, rng)

    @property
    def pruned_weight_fraction(self) -> float:
        """Of the decoder's weights, without its biases."""
        weights = np.concatenate([matrix.ravel() for matrix in self.decoder.matrices])
        return float(np.mean(compute_weight_precisions(weights) > PRUNING_PRECISION))
