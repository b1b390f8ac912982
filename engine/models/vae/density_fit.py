"""Fitting p(z) and the noise model for fixed networks. Both have closed-form updates."""

from dataclasses import dataclass, replace
from functools import cached_property

import mdtraj as md
import numpy as np

from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.features.descriptors import Descriptors
from engine.inference.gaussians import DiagonalGaussians
from engine.inference.linear_map import LinearMap
from engine.inference.linear_map_fit import MapStatistics
from engine.inference.mixture import GaussianMixture, initialize_mixture, refine_mixture
from engine.models.vae.architectures import AutoencoderNetworks
from engine.models.vae.feature_model import Autoencoder
from engine.models.vae.settings import VaeSettings
from engine.networks.encoder import Encoder

# Independent random streams of the run's seed, beside those of `MoleculePredictor`.
MIXTURE_STREAM = 3
REPARAMETERIZATION_STREAM = 4
MAX_SUBSAMPLE_FRAME_COUNT = 20_000
MAX_SUBSAMPLE_VALUE_COUNT = 20_000_000
COMPONENTS_PER_SQRT_FRAME_COUNT = 1.1
MAX_COMPONENT_COUNT = 32
MAX_MEMBER_COUNT = 8
# Bounds members × frames. With more frames, a mixture has less variance and costs more.
MAX_MEMBER_FRAME_COUNT = 8_000
FIT_SWEEP_COUNT = 30
REFIT_SWEEP_COUNT = 6
NOISE_UPDATE_COUNT = 2


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class DensityFitter:
    settings: VaeSettings
    descriptors: Descriptors
    frames: md.Trajectory
    features: Array
    frame_weights: Array
    """They sum to the number of frames."""
    independent_frame_fraction: float
    noise_neighbors: Array

    @cached_property
    def descriptor_values(self) -> Array:
        return self.descriptors.compute_trajectory_values(self.frames, np.float32).astype(np.float32)

    @property
    def subsample(self) -> slice:
        """The frames that `fit_autoencoder` uses."""
        frame_count, feature_count = self.features.shape
        max_frame_count = min(MAX_SUBSAMPLE_FRAME_COUNT, MAX_SUBSAMPLE_VALUE_COUNT // feature_count)
        return slice(None, None, divide_rounding_up(frame_count, max_frame_count))

    def fit_autoencoder(self, networks: AutoencoderNetworks, initial_noise_model: LinearMap | None) -> Autoencoder:
        subsample = self.subsample
        frame_weights = self.frame_weights[subsample] * subsample.step
        weights = self.independent_frame_fraction * frame_weights
        encoder = Encoder(self.descriptors, networks.encoder, networks.max_log_variance)
        posteriors = encoder.compute_posterior_from_descriptors(self.descriptor_values[subsample])
        prior = GaussianMixture.create_standard_normal(self.settings.dimensions)
        if self._has_mixture_prior:
            prior = self._initialize_prior(posteriors.means, frame_weights)
            prior = self._refine_prior(prior, posteriors, weights, FIT_SWEEP_COUNT)
        residuals = self.features[subsample] - networks.decoder(self.sample_posterior_points(posteriors))
        noise_model = self._fit_noise_model(residuals, weights, initial_noise_model)
        return Autoencoder(prior=prior, decoder=networks.decoder, noise_model=noise_model, encoder=encoder)

    def refit_autoencoder(self, model: Autoencoder, frame_slice: slice, frame_weights: Array) -> Autoencoder:
        """Start from `model`, and fit the frames of `frame_slice` under `frame_weights`."""
        weights = self.independent_frame_fraction * frame_weights
        posteriors = model.encoder.compute_posterior_from_descriptors(self.descriptor_values[frame_slice])
        prior = model.prior
        if self._has_mixture_prior:
            prior = self._refine_prior(prior, posteriors, weights, REFIT_SWEEP_COUNT)
        residuals = self.features[frame_slice] - model.decoder(self.sample_posterior_points(posteriors))
        return replace(model, prior=prior, noise_model=self._fit_noise_model(residuals, weights, model.noise_model))

    def sample_posterior_points(self, posteriors: DiagonalGaussians) -> Array:
        """One draw from each q(z | x), with the same random numbers in every call."""
        rng = np.random.default_rng([self.settings.seed, REPARAMETERIZATION_STREAM])
        noise = rng.standard_normal(posteriors.means.shape, np.float32)
        return posteriors.means + np.sqrt(posteriors.variances) * noise

    @property
    def _has_mixture_prior(self) -> bool:
        return self.settings.prior == "mixture"

    @property
    def _member_count(self) -> int:
        """The number of mixtures that p(z) averages."""
        return int(np.clip(MAX_MEMBER_FRAME_COUNT // len(self.features), 1, MAX_MEMBER_COUNT))

    def _initialize_prior(self, points: Array, weights: Array) -> GaussianMixture:
        independent_count = self.independent_frame_fraction * len(self.features)
        component_count = round(COMPONENTS_PER_SQRT_FRAME_COUNT * np.sqrt(independent_count))
        return initialize_mixture(
            points,
            weights,
            component_count=int(np.clip(component_count, 1, MAX_COMPONENT_COUNT)),
            member_count=self._member_count,
            rng=np.random.default_rng([self.settings.seed, MIXTURE_STREAM]),
        )

    def _refine_prior(
        self, prior: GaussianMixture, posteriors: DiagonalGaussians, weights: Array, sweep_count: int
    ) -> GaussianMixture:
        return refine_mixture(prior, posteriors, weights, member_count=self._member_count, sweep_count=sweep_count)

    def _fit_noise_model(self, residuals: Array, weights: Array, initial_model: LinearMap | None) -> LinearMap:
        statistics = MapStatistics(residuals, weights, self.noise_neighbors, dimensions=0)
        means = np.empty((len(residuals), 0))
        second_moment = np.empty((0, 0))
        noise_model = statistics.fit_map(means, second_moment, initial_model).linear_map
        for _ in range(NOISE_UPDATE_COUNT - 1):
            noise_model = statistics.fit_map(means, second_moment, noise_model).linear_map
        return noise_model
