"""The initial generator for a molecule, with one latent variable for each rotatable dihedral."""

import numpy as np
from scipy.stats import qmc

from engine.core.types import Array
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.models.learn.generator import (
    PRIOR_COMPONENTS_PER_DIMENSION,
    LatentGenerator,
    create_affine_decoder,
    create_initial_prior,
)
from engine.models.learn.molecule_features import ROTATABLE_NOISE_STD, FeatureLayout
from engine.networks.encoder import Encoder
from engine.networks.network import create_residual_network

MAX_COMPONENT_COUNT = 128
MAX_COMPONENT_STD = 0.6
# In radians. It is below 2π, so that no component starts on a branch cut.
COMPONENT_MEAN_RANGE = 5.6
HIDDEN_UNITS_PER_DIMENSION = 24
MIN_HIDDEN_UNIT_COUNT = 32
MAX_HIDDEN_UNIT_COUNT = 128
MAX_ENCODER_LOG_VARIANCE = 2.0


def initialize_generator(
    layout: FeatureLayout, *, temperature_ratio: float, frame_features: Array | None, rng: np.random.Generator
) -> LatentGenerator:
    """The prior covers the rotatable dihedrals evenly. With `frame_features`, half of it is centered on random frames.

    `temperature_ratio` is the initial temperature divided by that of `layout`.
    """
    dimensions = layout.rotatable_count
    feature_count = len(layout.noise_cholesky)
    component_count = min(PRIOR_COMPONENTS_PER_DIMENSION * dimensions, MAX_COMPONENT_COUNT)
    means = (qmc.Halton(dimensions, rng=rng).random(component_count) - 0.5) * COMPONENT_MEAN_RANGE
    if frame_features is not None:
        frame_indices = rng.integers(len(frame_features), size=component_count // 2)
        means[: len(frame_indices)] = frame_features[frame_indices, :dimensions]
    hidden_count = int(np.clip(HIDDEN_UNITS_PER_DIMENSION * dimensions, MIN_HIDDEN_UNIT_COUNT, MAX_HIDDEN_UNIT_COUNT))
    noise_scales = np.where(np.arange(feature_count) < layout.soft_count, 1.0, np.sqrt(temperature_ratio))
    return LatentGenerator(
        prior=create_initial_prior(means, MAX_COMPONENT_STD),
        decoder=create_affine_decoder(np.eye(dimensions, feature_count), np.zeros(feature_count), hidden_count, rng),
        noise_cholesky=noise_scales[:, None] * layout.noise_cholesky,
        encoder=_create_encoder(dimensions, hidden_count, rng),
    )


def _create_encoder(dimensions: int, hidden_unit_count: int, rng: np.random.Generator) -> Encoder:
    """It reads the unwrapped rotatable dihedrals, and starts near the identity."""
    descriptors = Descriptors(
        kind=DescriptorKind.COORDINATES,
        atoms=np.arange(dimensions)[:, None],
        reference_positions=np.empty(0),
        center=np.zeros(dimensions),
        scale=np.ones(1),
    )
    network = create_residual_network(
        shortcut=np.eye(dimensions, 2 * dimensions),
        output_bias=np.repeat([0, 2 * np.log(ROTATABLE_NOISE_STD)], dimensions),
        hidden_unit_count=hidden_unit_count,
        rng=rng,
    )
    return Encoder(descriptors, network, MAX_ENCODER_LOG_VARIANCE)
