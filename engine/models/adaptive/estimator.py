"""The estimator of adaptive sequential refinement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from engine.core.stopping import StopReason, TrainingSteps
from engine.core.types import Summary
from engine.inference.weights import compute_ess
from engine.models.adaptive.em import TrainingData, VariationalEM, create_initial_model
from engine.models.adaptive.model import AdaptiveModel
from engine.models.adaptive.model_sampler import AdaptiveModelSampler
from engine.models.adaptive.quadrature import Quadrature
from engine.models.adaptive.refinement import iterate_refinements
from engine.models.adaptive.settings import AdaptiveSettings
from engine.models.adaptive.snapshot import AdaptiveSnapshot
from engine.models.estimator import FitInput
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator

# A run with few transitions still gets a free-energy surface that shows the states it visited.
MIN_SURFACE_FRAME_COUNT = 100


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AdaptiveEstimator(TrajectoryEstimator[AdaptiveSnapshot, AdaptiveModel]):
    snapshot_type: ClassVar[type] = AdaptiveSnapshot
    model_type: ClassVar[type] = AdaptiveModel
    unsupported_exports: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("torchscript", "plumed"),
        "Its encoder is discontinuous at the branch cut of each dihedral, so it cannot give forces. "
        "Fit with `model=vae`.",
    )

    settings: AdaptiveSettings

    @classmethod
    def create_settings(cls, fit_input: FitInput) -> AdaptiveSettings:
        return AdaptiveSettings.from_options(fit_input.options)

    def iterate_snapshots(
        self, history: Sequence[AdaptiveSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[AdaptiveSnapshot]:
        data = self._create_training_data()
        model = create_initial_model(data, self.principal_scores, self.noise_neighbors)
        em = VariationalEM(data, model, Quadrature.from_potential(model.potential, rng), rng)
        return (yield from iterate_refinements(em, self.settings.max_kernels, rng))

    def create_model(self, history: Sequence[AdaptiveSnapshot]) -> AdaptiveModel:
        snapshot = history[-1]
        return AdaptiveModel(
            featurizer=self.featurizer,
            feature_model=snapshot.model,
            training_points=snapshot.points,
            local_decoder=self.create_local_decoder(snapshot.points),
            principal_components=self.principal_components,
            frame_weights=self.dataset.weights,
            prior_plane=snapshot.prior_plane,
            posterior_plane=snapshot.posterior_plane,
        )

    def create_model_sampler(self, model: AdaptiveModel) -> AdaptiveModelSampler:
        return AdaptiveModelSampler(
            fitted_model=model.feature_model,
            data=self._create_training_data(),
            independent_frame_fraction=self.independent_frame_fraction,
            seed=self.settings.seed,
        )

    def summarize(self, history: Sequence[AdaptiveSnapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        return super().summarize(history, stop_reason) | {
            "kernels": snapshot.kernel_count,
            "log_likelihood_per_frame": snapshot.log_likelihood,
            "log_evidence": snapshot.log_evidence,
        }

    def _create_training_data(self) -> TrainingData:
        data = TrainingData(
            features=self.training_features,
            weights=self.independent_frame_fraction * self.dataset.weights,
            effective_frame_count=self.effective_frame_count,
        )
        if self.principal_components is None:
            return data
        min_frame_count = min(compute_ess(self.dataset.weights), MIN_SURFACE_FRAME_COUNT)
        return replace(
            data,
            effective_frame_count=max(self.effective_frame_count, min_frame_count),
            unit_scores=self.principal_scores - self.principal_scores.min(axis=0),
        )
