"""A generator's parameters as tensors, and the log densities that the objective needs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from engine.core.types import Array
from engine.inference.mixture import GaussianMixture
from engine.models.learn.generator import LatentGenerator
from engine.networks.network import Network
from engine.networks.optimizer import AdamOptimizer
from engine.networks.torch_network import TorchNetwork
from engine.networks.torch_runtime import convert_to_tensor

LEARNING_RATE = 0.01
# The learning rate of a matrix with more rows falls with the square root of their number.
MAX_FULL_RATE_FAN_IN = 16
LOG_TWO_PI = np.log(2 * np.pi)


class GaussianTensors(NamedTuple):
    """Gaussians with diagonal covariances, one in each row."""

    means: torch.Tensor
    log_variances: torch.Tensor

    def compute_log_density(self, points: torch.Tensor) -> torch.Tensor:
        squared_scores = (points - self.means).square() / self.log_variances.exp()
        return -(squared_scores + (self.log_variances + LOG_TWO_PI)).sum(dim=-1) / 2


class ParameterGroups[Values](NamedTuple):
    prior_means: Values
    prior_log_stds: Values
    noise_parameters: Values
    """The relative Cholesky factor of the noise, with logarithms on its diagonal."""
    decoder: list[Values]
    encoder: list[Values]


class DifferentiableGenerator:
    """The decoder and the noise are whitened by the initial noise, so one learning rate suits stiff and soft features.

    Attributes
    ----------
    component_weights : ndarray
        The weights of the prior. They are estimated by importance sampling, and take no gradient steps.
    initial_cholesky : Tensor
        Maps whitened features to features.
    """

    def __init__(self, initial: LatentGenerator) -> None:
        self._initial = initial
        self.component_weights = initial.prior.weights
        self.initial_cholesky = convert_to_tensor(initial.noise_cholesky)
        whitened_decoder = _append_linear_map(initial.decoder, np.linalg.inv(initial.noise_cholesky).T)
        prior_arrays = [initial.prior.means, np.log(np.sqrt(np.einsum("kii->ki", initial.prior.covariances)))]
        other_arrays = [
            np.zeros_like(initial.noise_cholesky),
            *whitened_decoder.parameters,
            *initial.encoder.network.parameters,
        ]
        learning_rates = [LEARNING_RATE] * len(prior_arrays) + [_compute_learning_rate(each) for each in other_arrays]
        self.optimizer = AdamOptimizer([*prior_arrays, *other_arrays], learning_rates, torch.device("cpu"))
        self._tensors = self._group_parameters(self.optimizer.tensors)
        self.whitened_decoder = TorchNetwork.from_parameters(initial.decoder, self._tensors.decoder)
        self._encoder = TorchNetwork.from_parameters(initial.encoder.network, self._tensors.encoder)

    def build_generator(self) -> LatentGenerator:
        """A copy of the current parameters as arrays, without the whitening."""
        initial = self._initial
        arrays = self._group_parameters([each.astype(float) for each in self.optimizer.copy_parameters()])
        covariances = np.exp(2 * arrays.prior_log_stds)[:, :, None] * np.eye(arrays.prior_means.shape[1])
        return LatentGenerator(
            prior=GaussianMixture(self.component_weights, arrays.prior_means, covariances),
            decoder=_append_linear_map(initial.decoder.replace_parameters(arrays.decoder), initial.noise_cholesky.T),
            noise_cholesky=initial.noise_cholesky @ self.compute_relative_cholesky().detach().numpy(),
            encoder=replace(initial.encoder, network=initial.encoder.network.replace_parameters(arrays.encoder)),
        )

    def sample_latent(self, components: Array, rng: np.random.Generator) -> torch.Tensor:
        """One reparameterized draw from each of the prior's `components`."""
        means = self._tensors.prior_means
        indices = torch.from_numpy(components)
        noise = convert_to_tensor(rng.standard_normal((len(components), means.shape[1])))
        return means[indices].addcmul(self._tensors.prior_log_stds[indices].exp(), noise)

    def compute_relative_cholesky(self) -> torch.Tensor:
        """The Cholesky factor of the noise in whitened features."""
        parameters = self._tensors.noise_parameters
        return parameters.tril(-1) + parameters.diagonal().exp().diag()

    def compute_posterior(self, inputs: torch.Tensor) -> GaussianTensors:
        """r(z | x)."""
        means, log_variances = self._encoder(inputs).chunk(2, dim=1)
        return GaussianTensors(means, log_variances.clamp(max=self._initial.encoder.max_log_variance))

    def compute_log_prior(self, points: torch.Tensor, *, detach_parameters: bool) -> torch.Tensor:
        means = self._tensors.prior_means
        log_stds = self._tensors.prior_log_stds
        if detach_parameters:
            means = means.detach()
            log_stds = log_stds.detach()
        log_densities = GaussianTensors(means, 2 * log_stds).compute_log_density(points[:, None])
        return (log_densities + convert_to_tensor(np.log(self.component_weights))).logsumexp(dim=1)

    def _group_parameters[Values](self, parameters: list[Values]) -> ParameterGroups[Values]:
        prior_means, prior_log_stds, noise_parameters, *network_parameters = parameters
        decoder_count = len(self._initial.decoder.parameters)
        return ParameterGroups(
            prior_means=prior_means,
            prior_log_stds=prior_log_stds,
            noise_parameters=noise_parameters,
            decoder=network_parameters[:decoder_count],
            encoder=network_parameters[decoder_count:],
        )


def compute_noise_log_density(standard_noise: torch.Tensor, cholesky: torch.Tensor) -> torch.Tensor:
    """ln q(x | z), where x deviates from its mean by `cholesky` · `standard_noise`."""
    return -(standard_noise.square().sum(dim=1) + len(cholesky) * LOG_TWO_PI) / 2 - cholesky.diagonal().log().sum()


def _compute_learning_rate(parameter: Array) -> float:
    if parameter.ndim != 2:
        return LEARNING_RATE
    return LEARNING_RATE * min(MAX_FULL_RATE_FAN_IN / len(parameter), 1) ** 0.5


def _append_linear_map(network: Network, matrix: Array) -> Network:
    """A network that computes `network`(inputs) · `matrix`."""
    *hidden_weights, output_weights = network.weights
    *hidden_biases, output_bias = network.biases
    return replace(
        network,
        weights=(*hidden_weights, output_weights @ matrix),
        biases=(*hidden_biases, output_bias @ matrix),
        shortcut=None if network.shortcut is None else network.shortcut @ matrix,
    )
