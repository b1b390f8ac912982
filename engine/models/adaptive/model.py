"""The model of a molecule that adaptive refinement fits."""

from dataclasses import dataclass
from typing import ClassVar

import mdtraj as md
import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError
from engine.core.types import Array, Interval
from engine.features.principal_components import PrincipalComponents
from engine.geometry.grid import compute_smoothed_histogram
from engine.models.adaptive.e_step import compute_posteriors
from engine.models.adaptive.feature_model import AdaptiveFeatureModel
from engine.models.adaptive.kernels import GaussianKernels
from engine.models.adaptive.score_likelihood import compute_score_likelihood
from engine.models.adaptive.snapshot import PLANE_AXES
from engine.models.molecule.model import MoleculeModel

MARGINAL_SAMPLE_COUNT = 5_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AdaptiveModel(MoleculeModel[AdaptiveFeatureModel]):
    latent_bounds: ClassVar[Interval] = (0.0, 1.0)

    principal_components: PrincipalComponents | None
    """If given, z is inferred from their scores, and not from the features."""
    frame_weights: Array
    prior_plane: Array
    """The mass of p(z) on the first two axes, from the quadrature of the fit."""
    posterior_plane: Array
    """The mass of the aggregated posterior on the same grid."""

    @property
    def kernels(self) -> GaussianKernels:
        return self.feature_model.potential.kernels

    def encode_frames(self, frames: md.Trajectory) -> Array:
        if self.principal_components is None:
            features = self.featurizer.compute_features(frames.xyz)
            likelihood = self.feature_model.linear_map.compute_latent_likelihood(features)
        else:
            likelihood = compute_score_likelihood(self.principal_components.compute_scores(self.featurizer, frames.xyz))
        return compute_posteriors(self.feature_model.potential, likelihood, np.ones(len(frames))).means

    def compute_prior_plane(self, axes: tuple[int, ...]) -> Array:
        if axes in PLANE_AXES:
            return self.prior_plane
        points = self.sample_latent(MARGINAL_SAMPLE_COUNT, np.random.default_rng(0))
        return compute_smoothed_histogram(points[:, axes], self.latent_bounds)

    def compute_posterior_plane(self, axes: tuple[int, ...]) -> Array:
        """The marginal of the aggregated posterior, up to a factor. Beyond `PLANE_AXES`, it is a smoothed histogram."""
        if axes in PLANE_AXES:
            return self.posterior_plane
        return compute_smoothed_histogram(self.training_points[:, axes], self.latent_bounds, self.frame_weights)

    def validate_points(self, points: ArrayLike) -> Array:
        array = super().validate_points(points)
        if array.min() < 0 or array.max() > 1:
            raise InputError("Latent points must lie in the unit box, with each coordinate from 0 to 1.")
        return array
