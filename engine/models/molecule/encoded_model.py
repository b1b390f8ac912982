"""A molecule's model with a neural encoder and a Gaussian-mixture prior."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol

import mdtraj as md
import numpy as np

from engine.core.types import Array, Interval
from engine.data.dataset import TrajectoryDataset
from engine.geometry.grid import create_grid_points
from engine.inference.mixture import GaussianMixture
from engine.models.molecule.decoder import FeatureModel
from engine.models.molecule.model import MoleculeModel
from engine.networks.encoder import Encoder

PLANE_CELL_COUNT = 64


class MixtureFeatureModel(FeatureModel, Protocol):
    @property
    def prior(self) -> GaussianMixture: ...


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class EncodedMoleculeModel[Density: MixtureFeatureModel](MoleculeModel[Density]):
    """Also implements `MolecularEncoderModel`, so its variables export to simulation programs."""

    latent_bounds: ClassVar[Interval] = (-4.0, 4.0)

    dataset: TrajectoryDataset

    @property
    @abstractmethod
    def encoder(self) -> Encoder: ...

    def encode_frames(self, frames: md.Trajectory) -> Array:
        descriptor_values = self.encoder.descriptors.compute_trajectory_values(frames, float)
        return self.encoder.compute_posterior_from_descriptors(descriptor_values).means

    def compute_prior_plane(self, axes: tuple[int, ...]) -> Array:
        points = create_grid_points(PLANE_CELL_COUNT, len(axes), self.latent_bounds)
        log_densities = self.feature_model.prior.compute_marginal(axes).compute_log_density(points)
        return np.exp(log_densities).reshape(PLANE_CELL_COUNT, -1)
