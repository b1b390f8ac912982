"""The trainable parameters of an autoencoder, and their initialization for each preset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.core.types import Array
from engine.networks.network import Network, create_random_network, create_residual_network

# With the shortcut, this stays within the 32 variables that an OpenMM force can combine.
HIDDEN_UNIT_COUNT = 24
BANDWIDTH_FACTOR = 0.25
"""The standard deviation of q(z | x) is at most this multiple of Scott's bandwidth for a kernel density estimate."""
# The initial log variance is this far below its maximum, since a clamped one has no gradient.
INITIAL_LOG_VARIANCE_MARGIN = 0.5
RELATIVE_RIDGE_PENALTY = 0.02
STD_EPSILON = 1e-9


class ParameterGroups[Values](NamedTuple):
    decoder: Sequence[Values]
    encoder: Sequence[Values]
    log_noise_variances: Values


@dataclass(frozen=True, eq=False, kw_only=True)
class AutoencoderNetworks:
    decoder: Network
    encoder: Network
    log_noise_variances: Array
    """Of each feature, in the training objective."""
    max_log_variance: float = 0.0
    """Of q(z | x)."""

    @property
    def dimensions(self) -> int:
        return len(self.decoder.weights[0])

    @property
    def parameters(self) -> list[Array]:
        """The decoder's matrices come first, as `AdamOptimizer` requires of those with the ARD prior."""
        return [*self.decoder.parameters, *self.encoder.parameters, self.log_noise_variances]

    def group_parameters[Values](self, parameters: Sequence[Values]) -> ParameterGroups[Values]:
        """Split values that are in the order of `parameters`."""
        *network_parameters, log_noise_variances = parameters
        decoder_count = len(self.decoder.parameters)
        return ParameterGroups(
            decoder=network_parameters[:decoder_count],
            encoder=network_parameters[decoder_count:],
            log_noise_variances=log_noise_variances,
        )

    def replace_parameters(self, parameters: Sequence[Array]) -> Self:
        groups = self.group_parameters(parameters)
        return replace(
            self,
            decoder=self.decoder.replace_parameters(groups.decoder),
            encoder=self.encoder.replace_parameters(groups.encoder),
            log_noise_variances=groups.log_noise_variances,
        )


def create_published_networks(
    *, descriptor_count: int, feature_count: int, dimensions: int, rng: np.random.Generator
) -> AutoencoderNetworks:
    """The deep networks of the thesis, with random weights."""
    decoder = create_random_network([dimensions, 100, 100, 50, feature_count], ["tanh"] * 3, rng)
    encoder = create_random_network(
        [descriptor_count, 50, 100, 100, 2 * dimensions], ["selu", "selu", "logsigmoid"], rng
    )
    return AutoencoderNetworks(decoder=decoder, encoder=encoder, log_noise_variances=np.zeros(feature_count))


def create_residual_networks(
    *,
    descriptor_values: Array,
    features: Array,
    principal_scores: Array,
    independent_frame_count: float,
    min_noise_variance: float,
    rng: np.random.Generator,
) -> AutoencoderNetworks:
    """Shallow networks whose shortcuts are the linear regressions to and from `principal_scores`.

    The initial maps are therefore nearly linear, and the latent space is not folded.
    """
    frame_count, dimensions = principal_scores.shape
    max_std = BANDWIDTH_FACTOR * independent_frame_count ** (-1 / (dimensions + 4))
    max_log_variance = 2 * np.log(max_std)
    projection = _fit_projection(descriptor_values, principal_scores)
    points = descriptor_values @ projection + max_std * rng.standard_normal(principal_scores.shape)
    loadings, *_ = np.linalg.lstsq(points, features)
    residual_variances = np.mean((features - points @ loadings) ** 2, axis=0)

    decoder = create_residual_network(loadings, np.zeros(features.shape[1]), HIDDEN_UNIT_COUNT, rng)
    encoder_shortcut = np.hstack([projection, np.zeros_like(projection)])
    encoder_bias = np.repeat([0, max_log_variance - INITIAL_LOG_VARIANCE_MARGIN], dimensions)
    encoder = create_residual_network(encoder_shortcut, encoder_bias, HIDDEN_UNIT_COUNT, rng)
    return AutoencoderNetworks(
        decoder=decoder,
        encoder=encoder,
        log_noise_variances=np.log(residual_variances.clip(min_noise_variance) + 1 / frame_count),
        max_log_variance=max_log_variance,
    )


def _fit_projection(descriptor_values: Array, principal_scores: Array) -> Array:
    """The coefficients of a ridge regression, scaled so that its predictions have unit variance."""
    gram = descriptor_values.T @ descriptor_values
    penalty = RELATIVE_RIDGE_PENALTY * np.trace(gram) / min(descriptor_values.shape) * np.eye(len(gram))
    targets = principal_scores / principal_scores.std(axis=0)
    projection = np.linalg.solve(gram + penalty, descriptor_values.T @ targets)
    return projection / ((descriptor_values @ projection).std(axis=0) + STD_EPSILON)
