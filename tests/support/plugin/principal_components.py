"""A latent-variable model of a molecule: a linear decoder of the principal scores, with independent noise."""

from dataclasses import dataclass

import numpy as np

from engine.core.stopping import StopCode, StopReason
from engine.core.types import Array
from engine.geometry.grid import create_grid_points
from engine.models.molecule.model import MoleculeModel
from engine.models.molecule.settings import MoleculeSettings
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator

PLANE_CELL_COUNT = 32


@dataclass(frozen=True, eq=False)
class LinearDecoder:
    """It also serves as the snapshot. The prior is standard normal."""

    loadings: Array
    noise_std: Array

    @classmethod
    def fit(cls, points, features, weights):
        row_scales = np.sqrt(weights)[:, None]
        loadings, *_ = np.linalg.lstsq(row_scales * points, row_scales * features)
        return cls(loadings, (features - points @ loadings).std(axis=0))

    def decode(self, points, noise=None):
        means = points @ self.loadings
        return (means if noise is None else means + self.noise_std * noise).astype(np.float32)

    def compute_free_energy(self, points):
        return (points**2).sum(axis=1) / 2

    def sample_latent(self, sample_count, rng):
        return rng.standard_normal((sample_count, len(self.loadings)))


@dataclass(frozen=True, eq=False)
class LinearDecoderSampler:
    points: Array
    features: Array

    def refit_model(self, frame_slice, frame_weights, rng):
        return LinearDecoder.fit(self.points[frame_slice], self.features[frame_slice], frame_weights)


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaModel(MoleculeModel):
    latent_bounds = (-3.0, 3.0)

    def encode_frames(self, frames):
        return self.featurizer.compute_features(frames.xyz) @ np.linalg.pinv(self.feature_model.loadings)

    def compute_prior_plane(self, axes):
        points = create_grid_points(PLANE_CELL_COUNT, len(axes), self.latent_bounds)
        return np.exp(-self.compute_free_energy(points)).reshape(PLANE_CELL_COUNT, -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class PcaEstimator(TrajectoryEstimator):
    snapshot_type = LinearDecoder
    model_type = PcaModel

    @classmethod
    def create_settings(cls, fit_input):
        return MoleculeSettings.from_options(fit_input.options)

    def iterate_snapshots(self, history, rng):
        yield LinearDecoder.fit(self._compute_points(), self.training_features, self.dataset.weights)
        return StopReason(StopCode.COMPLETED, "the estimate has a closed form")

    def create_model(self, history):
        points = self._compute_points()
        return PcaModel(
            featurizer=self.featurizer,
            feature_model=history[-1],
            training_points=points,
            local_decoder=self.create_local_decoder(points),
        )

    def create_model_sampler(self, model):
        return LinearDecoderSampler(model.training_points, self.training_features)

    def _compute_points(self):
        scores = self.principal_scores
        return scores / scores.std(axis=0)
