"""A whole fit: the networks and hyperparameters of a preset, and the snapshots. This module imports PyTorch."""

import numpy as np

from engine.core.parallel import divide_rounding_up
from engine.core.stopping import TrainingSteps, map_steps
from engine.core.types import Array
from engine.inference.linear_map import MIN_NOISE_VARIANCE, LinearMap
from engine.models.vae.architectures import create_published_networks, create_residual_networks
from engine.models.vae.density_fit import DensityFitter
from engine.models.vae.schedule import Checkpoint, iterate_checkpoints
from engine.models.vae.settings import VaeSettings
from engine.models.vae.snapshot import VaeSnapshot
from engine.models.vae.trainer import ElboTrainer, Hyperparameters, TrainingData

PUBLISHED_BATCH_SIZE = 64
DEFAULT_BATCH_SIZE = 128
REFERENCE_FAN_IN = 8
BOTTLENECK_NOISE_VARIANCE = 0.4
"""The minimum if the encoder reads more coordinates than z has. Without it, each variable would copy one dihedral."""


def train_autoencoder(
    fitter: DensityFitter,
    *,
    principal_scores: Array,
    are_scores_observed: bool,
    is_cartesian: bool,
    rng: np.random.Generator,
) -> TrainingSteps[VaeSnapshot]:
    """Train the networks. At each checkpoint, `fitter` adds p(z) and the noise model."""
    settings = fitter.settings
    frame_count, feature_count = fitter.features.shape
    data = TrainingData(
        descriptor_values=fitter.descriptor_values,
        features=fitter.features,
        weights=fitter.independent_frame_fraction * fitter.frame_weights,
        scores=principal_scores / principal_scores.std(axis=0) if are_scores_observed else None,
    )
    hyperparameters = _select_hyperparameters(settings, len(fitter.descriptors.atoms))
    if settings.preset == "published":
        networks = create_published_networks(
            descriptor_count=data.descriptor_values.shape[1],
            feature_count=feature_count,
            dimensions=settings.dimensions,
            rng=rng,
        )
    else:
        networks = create_residual_networks(
            descriptor_values=data.descriptor_values[fitter.subsample],
            features=data.features[fitter.subsample],
            principal_scores=principal_scores[fitter.subsample],
            independent_frame_count=data.weights.sum(),
            min_noise_variance=hyperparameters.min_noise_variance,
            rng=rng,
        )
    step_count = None
    if settings.epochs is not None:
        step_count = settings.epochs * divide_rounding_up(frame_count, hyperparameters.batch_size)
    trainer = ElboTrainer(networks, data, hyperparameters, settings.device)
    checkpoints = iterate_checkpoints(trainer, step_count=step_count, is_cartesian=is_cartesian, rng=rng)
    return _convert_checkpoints(checkpoints, fitter)


def _select_hyperparameters(settings: VaeSettings, coordinate_count: int) -> Hyperparameters:
    """`coordinate_count` is the number of dihedrals or distances that the encoder reads."""
    if settings.preset == "published":
        return Hyperparameters(
            learning_rate=settings.learning_rate, batch_size=PUBLISHED_BATCH_SIZE, has_ard=settings.ard
        )
    return Hyperparameters(
        learning_rate=settings.learning_rate,
        batch_size=DEFAULT_BATCH_SIZE,
        has_ard=settings.ard,
        reference_fan_in=REFERENCE_FAN_IN,
        min_noise_variance=BOTTLENECK_NOISE_VARIANCE if coordinate_count > settings.dimensions else MIN_NOISE_VARIANCE,
    )


def _convert_checkpoints(checkpoints: TrainingSteps[Checkpoint], fitter: DensityFitter) -> TrainingSteps[VaeSnapshot]:
    """Each noise model starts from that of the previous snapshot."""
    noise_model: LinearMap | None = None

    def create_snapshot(checkpoint: Checkpoint) -> VaeSnapshot:
        nonlocal noise_model
        model = fitter.fit_autoencoder(checkpoint.networks, noise_model)
        noise_model = model.noise_model
        points = model.encoder.compute_posterior_from_descriptors(fitter.descriptor_values).means
        return VaeSnapshot(model=model, points=points, step=checkpoint.step, elbo=checkpoint.elbo)

    return map_steps(create_snapshot, checkpoints)
