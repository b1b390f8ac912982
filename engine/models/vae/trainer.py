"""Stochastic gradient ascent on the evidence lower bound (ELBO). This module imports PyTorch."""

from dataclasses import dataclass

import numpy as np
import torch

from engine.core.types import Array
from engine.inference.linear_map import MIN_NOISE_VARIANCE
from engine.inference.weights import resample_indices
from engine.models.vae.architectures import AutoencoderNetworks
from engine.networks.optimizer import AdamOptimizer
from engine.networks.torch_network import TorchNetwork
from engine.networks.torch_runtime import convert_to_tensor, limit_torch_threads, require_device

# The weight of the ARD prior increases linearly over these steps, or it would prune weights before they are trained.
ARD_WARM_UP_STEP_COUNT = 100
# Otherwise a variable would follow one ring pucker or rotamer, which determines many features of a chain.
SCORE_STD = 0.25
EVALUATION_VALUE_COUNT = 500_000
EVALUATION_BATCH_SIZE_BOUNDS = (100, 2_000)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingData:
    descriptor_values: Array
    """The encoder's inputs, as (frames, descriptors)."""
    features: Array
    """The decoder's targets, as (frames, features)."""
    weights: Array
    """They sum to the number of independent frames."""
    scores: Array | None = None
    """Standardized principal scores s. If given, the model includes s | z ~ N(z, `SCORE_STD`²)."""


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    learning_rate: float
    batch_size: int
    has_ard: bool
    reference_fan_in: float = np.inf
    """A layer with more inputs gets a proportionally lower rate, because Adam's steps add up over a unit's inputs."""
    min_noise_variance: float = MIN_NOISE_VARIANCE

    def compute_learning_rate(self, parameter: Array) -> float:
        fan_in = len(parameter) if parameter.ndim == 2 else 1
        return self.learning_rate * min(self.reference_fan_in / fan_in, 1.0)


@dataclass(frozen=True, eq=False, slots=True)
class _Batch:
    frame_indices: torch.Tensor
    noise: torch.Tensor
    """Standard normal, for the reparameterization of q(z | x)."""


class ElboTrainer:
    def __init__(
        self, initial_networks: AutoencoderNetworks, data: TrainingData, hyperparameters: Hyperparameters, device: str
    ) -> None:
        self._initial_networks = initial_networks
        self._hyperparameters = hyperparameters
        self._device = require_device(device)
        self._descriptor_values = convert_to_tensor(data.descriptor_values, self._device)
        self._features = convert_to_tensor(data.features, self._device)
        self._scores = None if data.scores is None else convert_to_tensor(data.scores, self._device)
        self._weights = data.weights
        self._optimizer = AdamOptimizer(
            initial_networks.parameters,
            [hyperparameters.compute_learning_rate(parameter) for parameter in initial_networks.parameters],
            self._device,
            sparse_parameter_count=len(initial_networks.decoder.matrices) if hyperparameters.has_ard else 0,
        )
        tensors = initial_networks.group_parameters(self._optimizer.tensors)
        self._decoder = TorchNetwork.from_parameters(initial_networks.decoder, tensors.decoder)
        self._encoder = TorchNetwork.from_parameters(initial_networks.encoder, tensors.encoder)
        self._log_noise_variances = tensors.log_noise_variances
        evaluation_size = int(np.clip(EVALUATION_VALUE_COUNT // self.feature_count, *EVALUATION_BATCH_SIZE_BOUNDS))
        (self._evaluation_batch,) = self._draw_batches(1, evaluation_size, np.random.default_rng(0))

    @property
    def feature_count(self) -> int:
        return self._features.shape[1]

    @property
    def step_count(self) -> int:
        return self._optimizer.step_count

    def copy_networks(self) -> AutoencoderNetworks:
        return self._initial_networks.replace_parameters(self._optimizer.copy_parameters())

    def run_steps(self, step_count: int, rng: np.random.Generator, rate_scale: float = 1.0) -> None:
        batch_size = min(self._hyperparameters.batch_size, len(self._weights))
        batch_fraction = batch_size / self._weights.sum()
        with limit_torch_threads():
            for batch in self._draw_batches(step_count, batch_size, rng):
                # The prior counts once for all independent frames, and has the loss's factor of 2.
                prior_weight = 2 * min(self.step_count / ARD_WARM_UP_STEP_COUNT, 1) * batch_fraction
                self._optimizer.step(self._compute_loss(batch), rate_scale=rate_scale, prior_weight=prior_weight)

    def estimate_elbo(self) -> float:
        """In nats per frame. Every call uses the same frames and the same noise, so that small changes are resolved."""
        with limit_torch_threads(), torch.no_grad():
            loss = float(self._compute_loss(self._evaluation_batch))
        frame_count, dimensions = self._evaluation_batch.noise.shape
        return -float(loss / frame_count + self.feature_count * np.log(2 * np.pi) - dimensions) / 2

    def _draw_batches(self, batch_count: int, batch_size: int, rng: np.random.Generator) -> list[_Batch]:
        """Frames are drawn in proportion to their weights."""
        probabilities = self._weights / self._weights.sum()
        indices = rng.permutation(resample_indices(probabilities, batch_count * batch_size, rng))
        frame_indices = torch.tensor(indices.reshape(batch_count, batch_size), device=self._device)
        noise = rng.standard_normal((batch_count, batch_size, self._initial_networks.dimensions))
        return list(map(_Batch, frame_indices, convert_to_tensor(noise, self._device), strict=True))

    def _compute_loss(self, batch: _Batch) -> torch.Tensor:
        """−2 ELBO, summed over the batch and without its constant terms."""
        descriptor_values = self._descriptor_values.index_select(0, batch.frame_indices)
        features = self._features.index_select(0, batch.frame_indices)
        means, log_variances = self._encoder(descriptor_values).chunk(2, dim=1)
        log_variances = log_variances.clamp(max=self._initial_networks.max_log_variance)
        stds = (0.5 * log_variances).exp()
        points = means.addcmul(stds, batch.noise)
        residuals = self._decoder(points) - features
        log_noise_variances = self._log_noise_variances.clamp(min=np.log(self._hyperparameters.min_noise_variance))
        chi_squares = residuals.square().sum(dim=0) / log_noise_variances.exp()
        reconstruction_term = chi_squares.add(log_noise_variances, alpha=len(features)).sum()
        if self._scores is not None:
            score_errors = points - self._scores.index_select(0, batch.frame_indices)
            reconstruction_term = reconstruction_term + score_errors.square().sum() / SCORE_STD**2
        kl_term = (means.square().addcmul(stds, stds) - log_variances).sum()
        return reconstruction_term + kl_term
