"""Observables under the Boltzmann density, from a generator's samples and their importance weights."""

from collections.abc import Callable

import numpy as np

from engine.core.errors import InputError
from engine.core.quantities import Quantity
from engine.core.types import Array
from engine.inference.weights import compute_relative_ess, normalize_log_weights
from engine.observables.axes import Axis
from engine.uncertainty.prediction import Prediction

# Below either, the variance of the weights is itself unknown, and so is the error of any reweighted estimate.
MIN_ESS = 100
MIN_RELATIVE_ESS = 0.01
BOOTSTRAP_DRAW_COUNT = 64


def has_sufficient_ess(log_weights: Array) -> bool:
    return compute_relative_ess(log_weights) >= _compute_min_relative_ess(len(log_weights))


def require_sufficient_ess(log_weights: Array) -> None:
    if not has_sufficient_ess(log_weights):
        count = len(log_weights)
        raise InputError(
            f"The effective sample size is {compute_relative_ess(log_weights) * count:,.1f} of {count:,}; "
            f"the minimum is {_compute_min_relative_ess(count) * count:,.0f}. "
            "Resume the run with more `rounds`, or use a `temperature` nearer to the one it was trained at."
        )


def predict_by_reweighting(
    compute_density: Callable[[Array], Array],
    log_weights: Array,
    *,
    axes: tuple[Axis, ...],
    quantity: Quantity,
    cell_volume: float,
) -> Prediction:
    """`compute_density` maps sample weights to a histogram. The draws are a Bayesian bootstrap of the samples."""
    require_sufficient_ess(log_weights)
    weights = normalize_log_weights(log_weights).weights
    rng = np.random.default_rng(0)
    draws = np.array(
        [compute_density(weights * rng.standard_exponential(len(weights))) for _ in range(BOOTSTRAP_DRAW_COUNT)]
    )
    # A pseudocount of one effective sample in each cell gives an empty cell a band of nonzero width.
    draws += rng.standard_exponential(draws.shape) * (weights @ weights) / cell_volume
    return Prediction(
        axes=axes,
        quantity=quantity,
        estimate=compute_density(weights),
        draws=draws,
        observed=compute_density(np.ones(len(weights))),
        bounds=(0.0, 1 / cell_volume),
    )


def _compute_min_relative_ess(sample_count: int) -> float:
    return max(MIN_RELATIVE_ESS, MIN_ESS / sample_count)
