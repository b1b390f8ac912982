"""The initial generator and temperature for an energy function, from uniform probe points."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import linalg

from engine.core.types import Array
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.inference.smc import solve_tempering_increment
from engine.inference.weights import normalize_log_weights, resample_indices
from engine.models.learn.function_target import FunctionTarget
from engine.models.learn.generator import (
    PRIOR_COMPONENTS_PER_DIMENSION,
    LatentGenerator,
    create_affine_decoder,
    create_initial_prior,
)
from engine.networks.encoder import Encoder
from engine.networks.network import create_residual_network
from engine.networks.torch_runtime import limit_torch_threads

PROBE_RELATIVE_ESS = 0.3
HIDDEN_UNIT_COUNT = 24
MAX_COMPONENT_COUNT = 64
MAX_COMPONENT_STD = 0.7
# Along the latent axes, relative to the standard deviation of the density. Along the others, the noise equals that.
RELATIVE_LATENT_NOISE_STD = 0.15
INITIAL_ENCODER_LOG_VARIANCE = -3.0
MAX_ENCODER_LOG_VARIANCE = 1.0


class Initialization(NamedTuple):
    generator: LatentGenerator
    kt: float
    evaluation_count: int


class BoltzmannSample(NamedTuple):
    points: Array
    gradients: Array
    """Of the energy divided by `kt`."""
    kt: float


def initialize_generator(
    target: FunctionTarget, *, dimensions: int, final_kt: float, rng: np.random.Generator
) -> Initialization:
    """A linear generator that covers the density at a kT so high that uniform points can be reweighted to it."""
    sample = _resample_probe_points(target, final_kt, rng)
    center = sample.points.mean(axis=0)
    axes = _compute_non_gaussian_axes(sample)
    is_latent_axis = np.arange(len(axes)) < dimensions
    noise_factor = axes * np.where(is_latent_axis, RELATIVE_LATENT_NOISE_STD, 1.0)
    encoder = _create_encoder(target.bounds, center, np.linalg.inv(axes).T[:, :dimensions], rng)
    generator = LatentGenerator(
        prior=create_initial_prior(_select_prior_means(sample.points, axes, dimensions), MAX_COMPONENT_STD),
        decoder=create_affine_decoder(axes[:, :dimensions].T, center, HIDDEN_UNIT_COUNT, rng),
        noise_cholesky=np.linalg.cholesky(noise_factor @ noise_factor.T),
        encoder=encoder,
    )
    return Initialization(generator, sample.kt, evaluation_count=len(sample.points))


def _resample_probe_points(target: FunctionTarget, final_kt: float, rng: np.random.Generator) -> BoltzmannSample:
    """At the lowest kT, down to `final_kt`, at which the Boltzmann weights retain `PROBE_RELATIVE_ESS`."""
    probe_points = target.sample_probe_points(rng)
    point_tensor = torch.tensor(probe_points, requires_grad=True)
    with limit_torch_threads():
        energy_tensor = target.compute_energies(point_tensor)
        (gradients,) = torch.autograd.grad(energy_tensor.sum(), point_tensor)
    energies = energy_tensor.detach().numpy()
    beta = solve_tempering_increment(-energies, max_increment=1 / final_kt, target_relative_ess=PROBE_RELATIVE_ESS)
    kt = max(1 / beta, final_kt)
    indices = resample_indices(normalize_log_weights(-energies / kt).weights, len(probe_points), rng)
    return BoltzmannSample(probe_points[indices], gradients.numpy()[indices] / kt, kt)


def _compute_non_gaussian_axes(sample: BoltzmannSample) -> Array:
    """The eigenvectors of covariance × Fisher information, as columns, by descending eigenvalue.

    Every eigenvalue is 1 for a Gaussian. The largest belong to lines through several wells.
    """
    covariance = np.atleast_2d(np.cov(sample.points.T))
    _, eigenvectors = linalg.eigh(sample.gradients.T @ sample.gradients, np.linalg.inv(covariance))
    axes = eigenvectors[:, ::-1]
    # The sign of each axis is fixed by making its largest component positive.
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])


def _select_prior_means(points: Array, axes: Array, dimensions: int) -> Array:
    """The latent coordinates of the points at evenly spaced quantiles along the first axis."""
    component_count = min(PRIOR_COMPONENTS_PER_DIMENSION * dimensions, MAX_COMPONENT_COUNT)
    latent_points = np.linalg.solve(axes, (points - points.mean(axis=0)).T).T[:, :dimensions]
    order = np.argsort(points @ np.linalg.inv(axes)[0])
    ranks = (np.arange(component_count) * len(points) + len(points) // 2) // component_count
    return latent_points[order[ranks]]


def _create_encoder(bounds: Array, center: Array, projection: Array, rng: np.random.Generator) -> Encoder:
    """`projection` maps coordinates to latent variables. The descriptors equal `compute_encoder_inputs`."""
    descriptors = Descriptors(
        kind=DescriptorKind.COORDINATES,
        atoms=np.arange(len(bounds))[:, None],
        reference_positions=center,
        center=bounds.mean(axis=1),
        scale=np.ptp(bounds, axis=1) / 4,
    )
    mean_shortcut = descriptors.scale[:, None] * projection
    network = create_residual_network(
        shortcut=np.hstack([mean_shortcut, np.zeros_like(mean_shortcut)]),
        output_bias=np.repeat([0.0, INITIAL_ENCODER_LOG_VARIANCE], projection.shape[1]),
        hidden_unit_count=HIDDEN_UNIT_COUNT,
        rng=rng,
    )
    return Encoder(descriptors, network, MAX_ENCODER_LOG_VARIANCE)
