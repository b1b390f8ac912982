"""Gradient descent on the reverse Kullback-Leibler (KL) divergence between q(x, z) and p(x) r(z | x)."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from scipy import special

from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.inference.weights import resample_indices
from engine.models.learn.differentiable_generator import DifferentiableGenerator, compute_noise_log_density
from engine.models.learn.generator import LatentGenerator, flatten_weights
from engine.models.learn.importance_sample import ImportanceSample
from engine.networks.torch_runtime import convert_to_tensor, limit_torch_threads

WARM_UP_STEP_COUNT = 10
MAX_SAMPLING_BATCH_SIZE = 2_000
# Each sample's energy gradient is clipped at this multiple of the batch's median norm.
MAX_RELATIVE_GRADIENT_NORM = 3.0
# Training draws components from a blend of the flattened weights and a uniform distribution. These sum to 1.
FLATTENED_FRACTION = 0.8
UNIFORM_FRACTION = 0.2
MIN_COMPONENT_WEIGHT = 1e-9
LOG_WEIGHT_TRUNCATION_QUANTILE = 0.99
MAX_WINDING_NUMBER = 3


class TargetDensity(Protocol):
    """p(x) ∝ measure(x) · exp(−energy(x) / kT). Features x have the shape (samples, features)."""

    periods: Array
    """Of each feature; 0 where it is not periodic."""

    def compute_energies(self, features: torch.Tensor) -> torch.Tensor: ...

    def compute_log_measure(self, features: torch.Tensor, *, is_annealing: bool) -> torch.Tensor: ...

    def compute_encoder_inputs(self, features: torch.Tensor) -> torch.Tensor: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class ForwardKlTerm:
    """Weighted frames, and the weight of their negative ELBO in the objective."""

    features: Array
    frame_weights: Array
    loss_weight: float


class TrainingBatch(NamedTuple):
    sample: ImportanceSample
    surrogate_loss: torch.Tensor
    """Its gradient, but not its value, is that of the reverse KL divergence."""


class GeneratorTrainer:
    """Trains and samples a generator at one temperature. `is_annealing` says that `kt` is above the final one."""

    def __init__(self, initial: LatentGenerator, target: TargetDensity, *, kt: float, is_annealing: bool) -> None:
        self._generator = DifferentiableGenerator(initial)
        self._target = target
        self._kt = kt
        self._is_annealing = is_annealing
        self._periodic_columns = np.flatnonzero(target.periods)
        winding_numbers = np.arange(-MAX_WINDING_NUMBER, MAX_WINDING_NUMBER + 1)
        offsets = np.outer(winding_numbers, target.periods[self._periodic_columns])
        # Of shape (winding numbers, 1, periodic features).
        self._winding_offsets = convert_to_tensor(offsets)[:, None]

    def build_generator(self) -> LatentGenerator:
        return self._generator.build_generator()

    def train_round(
        self,
        *,
        step_count: int,
        batch_size: int,
        rate_scale: float,
        forward_term: ForwardKlTerm | None,
        rng: np.random.Generator,
    ) -> None:
        """Take gradient steps, then update the prior's weights from the samples of the second half of those steps.

        Rare components are oversampled, so that none loses its weight merely because it is poorly fitted.
        """
        generator = self._generator
        weights = generator.component_weights
        proposal_weights = flatten_weights(weights) * FLATTENED_FRACTION + UNIFORM_FRACTION / len(weights)
        components = _sample_components(proposal_weights, step_count * batch_size, rng).reshape(step_count, batch_size)
        log_weights = []
        with limit_torch_threads():
            for step_number, batch_components in enumerate(components, start=1):
                sample, loss = self._sample_batch(batch_components, rng)
                if forward_term is not None:
                    forward_loss = self._compute_forward_loss(forward_term, batch_size, rng)
                    loss = loss.lerp(forward_loss, forward_term.loss_weight)
                generator.optimizer.step(loss, rate_scale=rate_scale * min(step_number / WARM_UP_STEP_COUNT, 1))
                log_weights.append(sample.compute_log_weights(self._kt))
        second_half = slice(step_count // 2, None)
        generator.component_weights = estimate_component_weights(
            weights, components=components[second_half].ravel(), log_weights=np.ravel(log_weights[second_half])
        )

    def draw_sample(self, sample_count: int, rng: np.random.Generator) -> ImportanceSample:
        components = _sample_components(self._generator.component_weights, sample_count, rng)
        batches = np.array_split(components, divide_rounding_up(sample_count, MAX_SAMPLING_BATCH_SIZE))
        with limit_torch_threads(), torch.no_grad():
            return ImportanceSample.concatenate_batches([self._sample_batch(each, rng).sample for each in batches])

    def _sample_batch(self, components: Array, rng: np.random.Generator) -> TrainingBatch:
        """Draw one sample from each of the prior's `components`."""
        generator = self._generator
        target = self._target
        initial_cholesky = generator.initial_cholesky
        points = generator.sample_latent(components, rng)
        standard_noise = convert_to_tensor(rng.standard_normal((len(components), len(initial_cholesky))))
        relative_cholesky = generator.compute_relative_cholesky()
        whitened_noise = standard_noise @ relative_cholesky.T
        whitened_features = generator.whitened_decoder(points) + whitened_noise
        features = whitened_features @ initial_cholesky.T
        # The energy reads its own copy, so that only its gradient is clipped.
        energy_inputs = whitened_features.double()
        if energy_inputs.requires_grad:
            energy_inputs.register_hook(clip_sample_gradients)
        energies = target.compute_energies(energy_inputs @ initial_cholesky.T.double())
        cholesky = initial_cholesky @ relative_cholesky
        log_ratios = (
            target.compute_log_measure(features, is_annealing=self._is_annealing)
            + generator.compute_posterior(target.compute_encoder_inputs(features)).compute_log_density(points)
            + self._compute_winding_log_probability(whitened_noise @ initial_cholesky.T, cholesky)
            - generator.compute_log_prior(points, detach_parameters=True)
        )
        # The path derivative of ln q(x | z). As q approaches p, it cancels the energy's gradient in every sample.
        noise_score = torch.linalg.solve_triangular(relative_cholesky.detach(), standard_noise, upper=False, left=False)
        losses = energies / self._kt - log_ratios - (noise_score * whitened_features).sum(dim=1)
        sample = ImportanceSample(
            points=points.detach().numpy(),
            features=features.detach().numpy(),
            energies=energies.detach().numpy(),
            base_log_weights=(log_ratios - compute_noise_log_density(standard_noise, cholesky)).detach().numpy(),
        )
        return TrainingBatch(sample, losses.mean().float())

    def _compute_forward_loss(self, term: ForwardKlTerm, batch_size: int, rng: np.random.Generator) -> torch.Tensor:
        """The negative ELBO of a batch of frames, up to a constant."""
        generator = self._generator
        frame_indices = resample_indices(term.frame_weights / term.frame_weights.sum(), batch_size, rng)
        features = convert_to_tensor(term.features[frame_indices])
        means, log_variances = generator.compute_posterior(self._target.compute_encoder_inputs(features))
        points = means.addcmul((log_variances / 2).exp(), convert_to_tensor(rng.standard_normal(tuple(means.shape))))
        residuals = features - generator.whitened_decoder(points) @ generator.initial_cholesky.T
        cholesky = generator.initial_cholesky @ generator.compute_relative_cholesky()
        periods = convert_to_tensor(self._target.periods)
        winding_numbers = (residuals.detach() / periods).round().nan_to_num(nan=0, posinf=0, neginf=0)
        residuals = residuals - periods * winding_numbers
        standard_noise = torch.linalg.solve_triangular(cholesky.T, residuals, upper=True, left=False)
        log_joint = (
            compute_noise_log_density(standard_noise, cholesky)
            - self._compute_winding_log_probability(residuals, cholesky)
            + generator.compute_log_prior(points, detach_parameters=False)
        )
        return -(log_joint + log_variances.sum(dim=1) / 2).mean()

    def _compute_winding_log_probability(self, noise: torch.Tensor, cholesky: torch.Tensor) -> torch.Tensor | float:
        """ln r(n | x, z): the probability of this `noise` among all that differ from it by whole periods."""
        columns = self._periodic_columns
        if not len(columns):
            return 0.0
        logits = -((noise[:, columns] + self._winding_offsets) ** 2) / (2 * cholesky[columns].square().sum(dim=1))
        zero_offset_index = MAX_WINDING_NUMBER
        return logits.log_softmax(dim=0)[zero_offset_index].sum(dim=1)


def clip_sample_gradients(gradients: torch.Tensor) -> torch.Tensor:
    """Limit the norm of each row to `MAX_RELATIVE_GRADIENT_NORM` times the median norm."""
    norms = gradients.norm(dim=1, keepdim=True)
    return gradients * (MAX_RELATIVE_GRADIENT_NORM * norms.median() / (norms + 1e-300)).clamp(max=1)


def estimate_component_weights(weights: Array, *, components: Array, log_weights: Array) -> Array:
    """Each component's fraction of the target's mass, by truncated importance sampling.

    `components` and `log_weights` have one entry per sample. A component without samples gets the median correction.
    """
    log_corrections = np.full(len(weights), np.nan)
    for component in np.unique(components):
        own_log_weights = log_weights[components == component]
        truncated = np.minimum(own_log_weights, np.quantile(own_log_weights, LOG_WEIGHT_TRUNCATION_QUANTILE))
        log_corrections[component] = special.logsumexp(truncated) - np.log(len(truncated))
    log_corrections = np.nan_to_num(log_corrections, nan=np.nanmedian(log_corrections))
    updated_weights = np.maximum(special.softmax(np.log(weights) + log_corrections), MIN_COMPONENT_WEIGHT)
    return updated_weights / updated_weights.sum()


def _sample_components(weights: Array, count: int, rng: np.random.Generator) -> Array:
    return rng.permuted(resample_indices(weights, count, rng))
