"""Posterior draws of an observable, and the one routine that computes a credible band from them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.core.quantities import Quantity
from engine.core.types import Array, Interval
from engine.observables.axes import Axis
from engine.uncertainty.bands import Band, require_level
from engine.uncertainty.discrepancy import CurvePosterior, correct_contrast, correct_locally


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """An observable under the fitted model, and under each posterior draw of that model."""

    axes: tuple[Axis, ...]
    quantity: Quantity
    estimate: Array
    draws: Array
    observed: Array | None = None
    observed_draws: Array | None = None
    """The data under the bootstrap weights of each of `draws`. With them, a band includes the model discrepancy."""
    bounds: Interval = (0.0, np.inf)
    has_exact_draws: bool = False
    """Whether `draws` is a large sample of the exact posterior, so that its quantiles are the band."""
    is_histogram: bool = False
    is_repaired: bool = False
    """Whether the structures of `estimate` were repaired. Those of `draws` never are."""
    frame_resolution: float = 0.0
    """For populations, the reciprocal of the effective frame count. It bounds those that no frame contributes to."""

    def compute_band(self, level: float) -> Band:
        require_level(level)
        if self.has_exact_draws:
            lower, upper = np.nanquantile(self.draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
        else:
            lower, upper = self._compute_student_interval(level)
        return Band(
            axes=self.axes,
            quantity=self.quantity,
            level=level,
            estimate=self.estimate,
            lower=lower,
            upper=upper,
            observed=self.observed,
        )

    def _compute_student_interval(self, level: float) -> tuple[Array, Array]:
        posterior = self._add_discrepancy()
        std = np.sqrt(posterior.draws.var(axis=0, ddof=1) + posterior.extra_variance)
        half_width = special.stdtrit(len(posterior.draws) - 1, (1 + level) / 2) * std
        skew: Array | float = 0.0
        lower_bound, upper_bound = self.bounds
        if lower_bound == 0:
            # The variance of a count is proportional to its mean, so the interval is symmetric in the square root.
            skew = half_width**2 / (4 * np.maximum(posterior.center, half_width / 2 + 1e-300))
        lower = np.minimum(posterior.center - half_width + skew, self.estimate)
        upper = np.maximum(posterior.center + half_width + skew, self.estimate)
        if self.frame_resolution:
            # The Jeffreys interval of a Poisson count of 0.
            upper = np.maximum(upper, special.gammaincinv(0.5, (1 + level) / 2) * self.frame_resolution)
        return np.clip(lower, lower_bound, upper_bound), np.clip(upper, lower_bound, upper_bound)

    def _add_discrepancy(self) -> CurvePosterior:
        posterior = CurvePosterior(center=self.estimate, draws=self.draws, extra_variance=np.zeros(self.estimate.shape))
        if self.observed is None or self.observed_draws is None:
            return posterior
        if self.is_histogram:
            posterior = correct_contrast(posterior, self.observed, self.observed_draws)
        repair_shift = self.estimate - self.draws.mean(axis=0) if self.is_repaired else 0.0
        return correct_locally(posterior, self.observed, self.observed_draws, repair_shift)
