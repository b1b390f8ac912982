"""Regularized least-squares fits, which set the default priors and the points of linearization."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.measurements import MeasurementTable
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.noise import compute_noise_scales

MIN_SIGMA_NM = 0.15
MAX_SIGMA_NM = 1.0
# The standard deviation of the regularizing prior, in units of each initial value.
GAS_PRIOR_WIDTH = 0.5
USER_MODEL_PRIOR_WIDTH = 1e3
# The RMS residual is re-estimated in each iteration. These are fractions of the mean measurement.
INITIAL_RELATIVE_RESIDUAL = 1e-2
MIN_RELATIVE_RESIDUAL = 1e-5
POOLED_ITERATION_COUNT = 3
# The pooled residual includes the disagreement between groups, so the noise within a group is taken to be smaller.
POOLED_TO_GROUP_RESIDUAL_RATIO = 5
# In standard errors: of one group's estimate, and of the pooled estimate.
GROUP_PRIOR_WIDTH = 3
UNGROUPED_SCALE_WIDTH = 2


class PooledFit(NamedTuple):
    estimate: Array
    parameter_scales: Array
    """The RMS deviation of the groups' estimates from `estimate`, and at least one group's standard error."""
    rms_residual: float
    """Relative to the measurements if the noise is."""


class MapEstimate(NamedTuple):
    parameters: Array
    standard_errors: Array


@dataclass(frozen=True, eq=False)
class LeastSquaresFitter:
    forward_model: ForwardModel
    is_noise_relative: bool

    def fit_pooled(self, table: MeasurementTable, initial_values: Array, *, is_gas: bool) -> PooledFit:
        """With `is_gas`, the parameters are the Lennard-Jones ε and σ."""
        if is_gas:
            initial_values = self._rescale_sigma(table, initial_values)
            prior_stds = GAS_PRIOR_WIDTH * initial_values
        else:
            prior_stds = USER_MODEL_PRIOR_WIDTH * compute_magnitudes(initial_values)
        noise_scales = compute_noise_scales(table, self.is_noise_relative)
        mean_magnitude = float(np.abs(table.values / noise_scales).mean())
        rms_residual = INITIAL_RELATIVE_RESIDUAL * mean_magnitude
        for _ in range(POOLED_ITERATION_COUNT):
            estimate, standard_errors = self._find_mode(
                table, noise_stds=rms_residual * noise_scales, prior_means=initial_values, prior_stds=prior_stds
            )
            residuals = self._compute_residuals(table, estimate) / noise_scales
            mean_square = np.mean(residuals**2 + (table.uncertainties / noise_scales) ** 2)
            rms_residual = max(float(np.sqrt(mean_square)), MIN_RELATIVE_RESIDUAL * mean_magnitude)
        if not table.grouping_names:
            return PooledFit(estimate, UNGROUPED_SCALE_WIDTH * standard_errors, rms_residual)

        group_tables = table.split_by_group().values()
        group_errors = standard_errors * np.sqrt(len(group_tables))
        group_estimates = self.fit_groups(
            group_tables, prior_means=estimate, prior_stds=GROUP_PRIOR_WIDTH * group_errors, rms_residual=rms_residual
        )
        rms_deviations = np.sqrt(np.mean((group_estimates - estimate) ** 2, axis=0))
        return PooledFit(estimate, np.maximum(group_errors, rms_deviations), rms_residual)

    def fit_groups(
        self, tables: Iterable[MeasurementTable], *, prior_means: Array, prior_stds: Array, rms_residual: float
    ) -> Array:
        """Each group's estimate, as (groups, parameters). `rms_residual` is that of the pooled fit."""
        noise_std = rms_residual / POOLED_TO_GROUP_RESIDUAL_RATIO
        estimates = []
        for table in tables:
            noise_stds = noise_std * compute_noise_scales(table, self.is_noise_relative)
            mode = self._find_mode(table, noise_stds=noise_stds, prior_means=prior_means, prior_stds=prior_stds)
            estimates.append(mode.parameters)
        return np.array(estimates)

    def _find_mode(
        self, table: MeasurementTable, *, noise_stds: Array, prior_means: Array, prior_stds: Array
    ) -> MapEstimate:
        """The posterior mode under a diagonal Gaussian prior. The search is in that prior's standard scores."""

        def compute_weighted_residuals(scores: Array) -> Array:
            residuals = self._compute_residuals(table, prior_means + prior_stds * scores)
            return np.concatenate([residuals / noise_stds, scores])

        def compute_weighted_jacobian(scores: Array) -> Array:
            parameters = prior_means + prior_stds * scores
            (jacobian,) = self.forward_model.compute_linearization(parameters[None], table.conditions).jacobians
            return np.vstack([jacobian * prior_stds / noise_stds[:, None], np.eye(len(scores))])

        initial_scores = np.zeros(len(prior_means))
        if not np.isfinite(compute_weighted_residuals(initial_scores)).all():
            raise InputError("The forward model is not finite at the initial values of `parameters`.")
        solution = least_squares(compute_weighted_residuals, initial_scores, compute_weighted_jacobian, x_scale="jac")
        covariance = np.linalg.pinv(solution.jac.T @ solution.jac)
        return MapEstimate(prior_means + prior_stds * solution.x, prior_stds * np.sqrt(np.diag(covariance)))

    def _compute_residuals(self, table: MeasurementTable, parameters: Array) -> Array:
        (predictions,) = self.forward_model.compute_predictions(parameters[None], table.conditions)
        return predictions - table.values

    def _rescale_sigma(self, table: MeasurementTable, initial_values: Array) -> Array:
        """Both transport properties are proportional to 1/σ², so σ follows directly, and reveals a wrong unit."""
        epsilon, sigma = initial_values
        predictions = self.forward_model.compute_predictions(initial_values[None], table.conditions)
        sigma = sigma * np.sqrt(np.median(predictions / table.values))
        if not MIN_SIGMA_NM < sigma < MAX_SIGMA_NM:
            raise InputError(
                f"These values imply σ ≈ {sigma:.2g} nm, outside the range of gases "
                f"({MIN_SIGMA_NM:g} to {MAX_SIGMA_NM:g} nm). Check the units and `molar_mass`."
            )
        return np.array([epsilon, sigma])


def compute_magnitudes(values: Array) -> Array:
    """The absolute values, with 1 in place of 0."""
    return np.where(values, np.abs(values), 1)
