"""The base of estimators that fit a molecule's model to the frames of a trajectory."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from engine.core.stopping import StopReason
from engine.core.types import Array, Summary
from engine.data.loading import load_dataset
from engine.data.options import LoadingOptions
from engine.features.featurizer import Featurizer
from engine.features.principal_components import PrincipalComponents
from engine.inference.linear_map import select_preceding_neighbors
from engine.inference.time_series import compute_statistical_inefficiencies
from engine.models.estimator import FitInput
from engine.models.local.decoder import LocalDecoder
from engine.models.local.mixture import FrameMixture
from engine.models.molecule.decoder import FeatureModel
from engine.models.molecule.estimator import MoleculeEstimator
from engine.models.molecule.local_predictor import LocalPredictor
from engine.models.molecule.model import MoleculeModel
from engine.models.molecule.predictor import MoleculePredictor
from engine.models.molecule.settings import MoleculeSettings
from engine.uncertainty.ensemble import ModelSampler

MAX_NOISE_NEIGHBOR_COUNT = 16
FRAMES_PER_NOISE_NEIGHBOR = 5
MIN_INDEPENDENT_FRAME_COUNT = 5.0
PROBED_FEATURE_COUNT = 64


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class TrajectoryEstimator[Snapshot, Model: MoleculeModel[Any]](MoleculeEstimator[Snapshot, Model]):
    settings: MoleculeSettings
    statistical_inefficiency: float
    """Frames per independent sample of the slowest principal component."""
    principal_components: PrincipalComponents | None = None
    """The variables that the local decoder's latent space starts from. None if the decoder is global."""

    @classmethod
    @abstractmethod
    def create_settings(cls, fit_input: FitInput) -> MoleculeSettings: ...

    @abstractmethod
    def create_model_sampler(self, model: Model) -> ModelSampler[FeatureModel]:
        """Return the source of bootstrap refits and Laplace draws of the feature model."""

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        settings = cls.create_settings(fit_input)
        dataset = load_dataset(
            fit_input.data,
            LoadingOptions.from_options(fit_input.options),
            base=fit_input.base_dataset,
            progress=fit_input.progress,
        )
        featurizer = Featurizer.fit(dataset.frames, settings.coordinates, repair=settings.repair)
        features = featurizer.compute_features(dataset.frames.xyz)
        scores = features @ featurizer.compute_principal_axes(features, settings.dimensions)
        components = None
        if settings.has_local_decoder:
            components = PrincipalComponents.fit(featurizer, dataset.frames.xyz, features, settings.dimensions)
            if components.pairs is not None:
                scores = np.hstack([scores, components.compute_scores(featurizer, dataset.frames.xyz)])
        return cls(
            settings=settings,
            dataset=dataset,
            featurizer=featurizer,
            statistical_inefficiency=float(compute_statistical_inefficiencies(scores).max()),
            principal_components=components,
        )

    @property
    def dimensions(self) -> int:
        return self.settings.dimensions

    @property
    def effective_frame_count(self) -> float:
        return self.dataset.compute_effective_frame_count(self.statistical_inefficiency)

    @cached_property
    def training_features(self) -> Array:
        return self.featurizer.compute_features(self.dataset.frames.xyz)

    @cached_property
    def principal_scores(self) -> Array:
        """Of the training frames, centered, as (frames, dimensions)."""
        if self.principal_components is None:
            features = self.training_features
            return features @ self.featurizer.compute_principal_axes(features, self.dimensions)
        scores = self.principal_components.compute_scores(self.featurizer, self.dataset.frames.xyz)
        return scores - scores.mean(axis=0)

    def create_local_decoder(self, training_points: Array) -> LocalDecoder | None:
        """None if the run has the global decoder."""
        return None if self.principal_components is None else LocalDecoder(self._frame_mixture, training_points)

    @cached_property
    def independent_frame_fraction(self) -> float:
        """For the median feature, which decorrelates faster than the principal components."""
        features = self.training_features
        stride = features.shape[1] // PROBED_FEATURE_COUNT + 1
        median_inefficiency = float(np.median(compute_statistical_inefficiencies(features[:, ::stride])))
        independent_count = self.effective_frame_count * self.statistical_inefficiency / median_inefficiency
        return max(independent_count, MIN_INDEPENDENT_FRAME_COUNT) / len(features)

    @cached_property
    def noise_neighbors(self) -> Array:
        """For each feature, the preceding ones that its noise is regressed on."""
        max_count = 0
        if self.settings.noise == "correlated":
            independent_count = int((self.independent_frame_fraction * self.dataset.weights).sum())
            max_count = min(MAX_NOISE_NEIGHBOR_COUNT, independent_count // FRAMES_PER_NOISE_NEIGHBOR)
        return select_preceding_neighbors(self.featurizer.atom_overlap_matrix, max_count)

    def create_predictor(self, history: Sequence[Snapshot], stop_reason: StopReason) -> MoleculePredictor:
        model = self.create_model(history)
        predictor_type = MoleculePredictor if model.local_decoder is None else LocalPredictor
        return predictor_type(
            model=model,
            model_sampler=self.create_model_sampler(model),
            measured_dataset=self.get_measured_dataset(history),
            statistical_inefficiency=self.statistical_inefficiency,
            seed=self.settings.seed,
        )

    def summarize(self, history: Sequence[Snapshot], stop_reason: StopReason) -> Summary:
        return self.dataset.summarize(self.effective_frame_count) | {
            "coordinates": self.featurizer.transform.coordinates,
            "decoder": "global" if self.principal_components is None else "local",
        }

    def describe_input(self) -> str:
        return self.dataset.format_summary(self.effective_frame_count)

    @cached_property
    def _frame_mixture(self) -> FrameMixture:
        return FrameMixture(self.featurizer, self.dataset.frames.xyz, self.dataset.weights, self.principal_scores)
