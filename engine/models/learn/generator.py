"""The generative model q(z) q(x | z), with its encoder r(z | x)."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.types import Array
from engine.inference.mixture import GaussianMixture
from engine.inference.weights import normalize_log_weights
from engine.networks.encoder import Encoder
from engine.networks.network import Network, create_residual_network

MARGINAL_COMPONENT_COUNT = 400
PRIOR_COMPONENTS_PER_DIMENSION = 16
# The initial standard deviation of a prior component, times the number of components per axis.
PRIOR_STD_SCALE = 2.5


@dataclass(frozen=True, eq=False, kw_only=True)
class LatentGenerator:
    """z ~ `prior`, and x = `decoder`(z) + `noise_cholesky` · ε with standard normal ε. Implements `FeatureModel`."""

    prior: GaussianMixture
    decoder: Network
    noise_cholesky: Array
    """The lower Cholesky factor of the covariance of q(x | z)."""
    encoder: Encoder

    @property
    def feature_count(self) -> int:
        return len(self.noise_cholesky)

    def decode(self, points: Array, noise: Array | None = None) -> Array:
        means = self.decoder(points)
        if noise is None:
            return means
        return (means + noise @ self.noise_cholesky.T).astype(noise.dtype)

    def compute_free_energy(self, points: Array) -> Array:
        return -self.prior.compute_log_density(points)

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array:
        return self.prior.sample_points(sample_count, rng)

    def sample_features(self, sample_count: int, rng: np.random.Generator) -> Array:
        points = self.sample_latent(sample_count, rng)
        return self.decode(points, rng.standard_normal((sample_count, self.feature_count)))

    def approximate_marginal(self) -> GaussianMixture:
        """q(x), with z integrated out by importance sampling from a proposal that oversamples rare components."""
        proposal = replace(self.prior, weights=flatten_weights(self.prior.weights))
        points = proposal.sample_points(MARGINAL_COMPONENT_COUNT, np.random.default_rng(0))
        log_weights = self.prior.compute_log_density(points) - proposal.compute_log_density(points)
        return GaussianMixture(
            weights=normalize_log_weights(log_weights).weights,
            means=self.decoder(points),
            covariances=np.tile(self.noise_cholesky @ self.noise_cholesky.T, (len(points), 1, 1)),
        )


def flatten_weights(weights: Array) -> Array:
    """Normalized weights in proportion to √`weights`."""
    return np.sqrt(weights) / np.sqrt(weights).sum()


def create_initial_prior(means: Array, max_std: float) -> GaussianMixture:
    """Equal isotropic components, which are narrower the more there are per axis."""
    component_count, dimensions = means.shape
    std = min(PRIOR_STD_SCALE * component_count ** (-1 / dimensions), max_std)
    return GaussianMixture(
        weights=np.full(component_count, 1 / component_count),
        means=means,
        covariances=np.tile(np.eye(dimensions) * std**2, (component_count, 1, 1)),
    )


def create_affine_decoder(matrix: Array, offset: Array, hidden_unit_count: int, rng: np.random.Generator) -> Network:
    """A residual network whose nonlinear branch starts at 0, so that it computes z · `matrix` + `offset`."""
    network = create_residual_network(matrix, offset, hidden_unit_count, rng)
    hidden_weights, output_weights = network.weights
    return replace(network, weights=(hidden_weights, np.zeros_like(output_weights)))
