"""Posterior predictive curves: a new group's measurements, and its pair potential."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.quantities import Quantity
from engine.core.types import Array, Bins, Interval, Progress
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.model import CalibrationModel
from engine.models.calibration.predictive import PREDICTIVE_DRAW_COUNT, sample_new_groups, simulate_measurements
from engine.models.calibration.problem import GRID_POINT_COUNT, POTENTIAL_OBSERVABLE, get_abscissas
from engine.observables.axes import Axis, compute_bin_centers, validate_bins
from engine.simulation.gas import compute_lennard_jones_energy
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor

NEW_GROUP_SEED = 0
POTENTIAL_RANGE_IN_SIGMA = (0.92, 2.2)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CalibrationPredictor(Predictor):
    supported_options: ClassVar[frozenset[str]] = frozenset({"bins"})

    model: CalibrationModel
    pooled_estimate: Array
    create_forward_model: Callable[[], ForwardModel]
    """Called only for custom bins, because it raises `InputError` if a user's function was not saved."""

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        problem = self.model.problem
        require_choice("observable", observable, problem.observable_candidates)
        candidate_name = problem.observable_candidates[observable]
        if problem.is_gas and observable == POTENTIAL_OBSERVABLE:
            return self._predict_potential(candidate_name, options.bins)
        return self._predict_measurements(candidate_name, options.bins)

    def _predict_potential(self, candidate_name: str, bins: Bins | None) -> Prediction:
        epsilons, sigmas = self.model.get_posterior(candidate_name).new_group_parameters.T
        default_bins = (*compute_potential_range(self.pooled_estimate), GRID_POINT_COUNT)
        distances = compute_bin_centers(validate_bins(bins or default_bins))
        draws = compute_lennard_jones_energy(epsilons[:, None], sigmas[:, None], distances)
        return _create_prediction(Axis(Quantity("distance", "nm"), distances), Quantity("U/k", "K"), draws)

    def _predict_measurements(self, candidate_name: str, bins: Bins | None) -> Prediction:
        problem = self.model.problem
        posterior = self.model.get_posterior(candidate_name)
        conditions = problem.create_condition_grid(bins)
        if bins is None:
            draws = posterior.predictive_curves
        else:
            rng = np.random.default_rng(NEW_GROUP_SEED)
            new_groups = sample_new_groups(
                problem, candidate_name, posterior.particles, group_count=PREDICTIVE_DRAW_COUNT, rng=rng
            )
            draws = simulate_measurements(problem, self.create_forward_model(), new_groups, conditions)
        axis_quantity = next(iter(problem.dataset.condition_quantities), Quantity("row"))
        axis = Axis(axis_quantity, get_abscissas(conditions))
        return _create_prediction(axis, problem.dataset.measured_quantity, draws)


def compute_potential_range(lennard_jones_parameters: Array) -> Interval:
    """The distances in nm over which the pair potential is shown by default."""
    _, sigma = lennard_jones_parameters
    lower, upper = POTENTIAL_RANGE_IN_SIGMA
    return float(lower * sigma), float(upper * sigma)


def _create_prediction(axis: Axis, quantity: Quantity, draws: Array) -> Prediction:
    if not np.isfinite(draws).any(axis=0).all():
        raise InputError(f"The model is undefined at some of these values of {axis.quantity.name}. Change `bins`.")
    return Prediction(
        axes=(axis,),
        quantity=quantity,
        estimate=np.nanmedian(draws, axis=0),
        draws=draws,
        bounds=(-np.inf, np.inf),
        has_exact_draws=True,
    )
