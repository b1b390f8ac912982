"""Posterior draws of the autoencoder: bootstrap refits of its densities, and Laplace draws of its decoder."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.types import Array
from engine.inference.linear_map import MIN_NOISE_VARIANCE
from engine.models.vae.density_fit import DensityFitter
from engine.models.vae.feature_model import Autoencoder
from engine.models.vae.laplace import compute_gauss_newton_diagonal
from engine.networks.pruning import compute_weight_precisions

MAX_CURVATURE_FRAME_COUNT = 1_000
DEFAULT_PRIOR_PRECISION = 1.0
"""Of the biases and, without ARD, of the weights."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VaeModelSampler:
    """Implements `ModelSampler`. No draw needs PyTorch."""

    fitted_model: Autoencoder
    density_fitter: DensityFitter

    def refit_model(self, frame_slice: slice, frame_weights: Array, rng: np.random.Generator) -> Autoencoder:
        model = self.density_fitter.refit_autoencoder(self.fitted_model, frame_slice, frame_weights)
        return replace(model, noise_model=model.noise_model.drop_posterior())

    def sample_laplace_model(self, rng: np.random.Generator) -> Autoencoder:
        decoder = self.fitted_model.decoder
        parameters = [
            parameter + (std * rng.standard_normal(parameter.shape)).astype(parameter.dtype)
            for parameter, std in zip(decoder.parameters, self._posterior_stds, strict=True)
        ]
        return replace(self.fitted_model, decoder=decoder.replace_parameters(parameters))

    @cached_property
    def _posterior_stds(self) -> list[Array]:
        """With the shapes of the decoder's parameters."""
        fitter = self.density_fitter
        decoder = self.fitted_model.decoder
        stride = len(fitter.features) // MAX_CURVATURE_FRAME_COUNT + 1
        posteriors = self.fitted_model.encoder.compute_posterior_from_descriptors(fitter.descriptor_values[::stride])
        points = fitter.sample_posterior_points(posteriors)
        residuals = fitter.features[::stride] - decoder(points)
        curvatures = compute_gauss_newton_diagonal(
            decoder,
            points,
            frame_weights=fitter.independent_frame_fraction * fitter.frame_weights[::stride] * stride,
            noise_precisions=1 / residuals.var(axis=0).clip(MIN_NOISE_VARIANCE),
        )
        return [
            (curvature + self._compute_prior_precision(parameter)) ** -0.5
            for curvature, parameter in zip(curvatures, decoder.parameters, strict=True)
        ]

    def _compute_prior_precision(self, parameter: Array) -> Array | float:
        is_matrix = parameter.ndim == 2
        if is_matrix and self.density_fitter.settings.ard:
            return compute_weight_precisions(parameter)
        return DEFAULT_PRIOR_PRECISION
