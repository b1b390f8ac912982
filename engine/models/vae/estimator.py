"""The estimator of the variational autoencoder. Only training imports PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.core.stopping import StopReason, TrainingSteps
from engine.core.types import Summary
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.models.estimator import FitInput
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator
from engine.models.vae.density_fit import DensityFitter
from engine.models.vae.model import VaeModel
from engine.models.vae.model_sampler import VaeModelSampler
from engine.models.vae.settings import VaeSettings
from engine.models.vae.snapshot import VaeSnapshot


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VaeEstimator(TrajectoryEstimator[VaeSnapshot, VaeModel]):
    snapshot_type: ClassVar[type] = VaeSnapshot
    model_type: ClassVar[type] = VaeModel

    settings: VaeSettings

    @classmethod
    def create_settings(cls, fit_input: FitInput) -> VaeSettings:
        from engine.networks.torch_runtime import require_device

        settings = VaeSettings.from_options(fit_input.options)
        # The settings do not check it themselves, since a run must load on a machine without its device.
        require_device(settings.device)
        return settings

    def iterate_snapshots(self, history: Sequence[VaeSnapshot], rng: np.random.Generator) -> TrainingSteps[VaeSnapshot]:
        from engine.models.vae.training import train_autoencoder

        transform = self.featurizer.transform
        descriptors = Descriptors.fit(
            self.dataset.frames, transform.reference_positions, self._descriptor_kind, self.dimensions
        )
        snapshots = train_autoencoder(
            self._create_density_fitter(descriptors),
            principal_scores=self.principal_scores,
            are_scores_observed=self.principal_components is not None and self.featurizer.is_chain,
            is_cartesian=transform.coordinates == "cartesian",
            rng=rng,
        )
        return (yield from snapshots)

    def create_model(self, history: Sequence[VaeSnapshot]) -> VaeModel:
        snapshot = history[-1]
        return VaeModel(
            featurizer=self.featurizer,
            feature_model=snapshot.model,
            training_points=snapshot.points,
            local_decoder=self.create_local_decoder(snapshot.points),
            dataset=self.dataset,
            has_gibbs_sampler=self.settings.sampler == "gibbs",
        )

    def create_model_sampler(self, model: VaeModel) -> VaeModelSampler:
        density_fitter = self._create_density_fitter(model.encoder.descriptors)
        return VaeModelSampler(fitted_model=model.feature_model, density_fitter=density_fitter)

    def summarize(self, history: Sequence[VaeSnapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        descriptors = snapshot.model.encoder.descriptors
        return super().summarize(history, stop_reason) | {
            "encoder_reads": f"{len(descriptors.atoms):,} {descriptors.kind}",
            "steps": snapshot.step,
            "bound_per_frame": snapshot.elbo,
            "weights_switched_off": snapshot.model.pruned_weight_fraction,
        }

    @property
    def _descriptor_kind(self) -> DescriptorKind:
        if self.settings.preset == "published":
            return DescriptorKind.POSITIONS
        if self.featurizer.transform.coordinates == "internal":
            return DescriptorKind.DIHEDRALS
        return DescriptorKind.DISTANCES

    def _create_density_fitter(self, descriptors: Descriptors) -> DensityFitter:
        return DensityFitter(
            settings=self.settings,
            descriptors=descriptors,
            frames=self.dataset.frames,
            features=self.training_features,
            frame_weights=self.dataset.weights,
            independent_frame_fraction=self.independent_frame_fraction,
            noise_neighbors=self.noise_neighbors,
        )
