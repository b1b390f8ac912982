"""Posterior draws of the adaptive model: bootstrap refits, and the Laplace approximation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.types import Array
from engine.models.adaptive.em import TrainingData, VariationalEM
from engine.models.adaptive.feature_model import AdaptiveFeatureModel
from engine.models.adaptive.quadrature import Quadrature

REFIT_STEP_COUNT = 6


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AdaptiveModelSampler:
    """Implements `ModelSampler`. Every draw has the kernels of `fitted_model`."""

    fitted_model: AdaptiveFeatureModel
    data: TrainingData
    independent_frame_fraction: float
    seed: int

    def refit_model(self, frame_slice: slice, frame_weights: Array, rng: np.random.Generator) -> AdaptiveFeatureModel:
        data = replace(
            self.data, features=self.data.features[frame_slice], weights=self.independent_frame_fraction * frame_weights
        )
        em = VariationalEM(data, self.fitted_model, self._quadrature, rng)
        for _ in range(REFIT_STEP_COUNT):
            em.run_step()
        return AdaptiveFeatureModel(em.model.potential, em.model.linear_map.drop_posterior())

    def sample_laplace_model(self, rng: np.random.Generator) -> AdaptiveFeatureModel:
        potential = self.fitted_model.potential
        shifts = self._coefficient_cholesky_factor @ rng.standard_normal(len(potential.kernels))
        # Prediction needs U only up to a constant, so the normalizer is not updated.
        potential = replace(potential, coefficients=potential.coefficients + shifts)
        return AdaptiveFeatureModel(potential, self.fitted_model.linear_map.draw_from_posterior(rng).drop_posterior())

    @cached_property
    def _quadrature(self) -> Quadrature:
        return Quadrature.from_potential(self.fitted_model.potential, np.random.default_rng(self.seed))

    @cached_property
    def _coefficient_cholesky_factor(self) -> Array:
        """Of the posterior covariance of θ."""
        em = VariationalEM(self.data, self.fitted_model, self._quadrature, np.random.default_rng(0))
        em.run_step(is_map_fixed=True)
        return np.linalg.cholesky(np.linalg.inv(em.coefficient_precision))
