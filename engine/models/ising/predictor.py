"""Predictions of the Ising model, from the posterior draws that each field's fit has stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.quantities import Quantity
from engine.core.types import Array, Progress
from engine.models.ising.field_fit import FieldFit
from engine.models.ising.model import find_field_index
from engine.models.ising.observables import CORRELATION_COLUMNS, MAGNETIZATION_COLUMN
from engine.observables.axes import Axis
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor

OBSERVABLE_NAMES = ("magnetisation", "correlation")


class CurveSelection(NamedTuple):
    """The part of the fits that makes up one observable's curve."""

    axis: Axis
    extract_curve: Callable[[Callable[[FieldFit], Array]], Array]
    """Takes the getter of one of the arrays of a `FieldFit`. The last axis of its result runs along `axis`."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class IsingPredictor(Predictor):
    supported_options: ClassVar[frozenset[str]] = frozenset({"field", "posterior"})

    fits: tuple[FieldFit, ...]
    field_axis: Axis
    """It has one position for each of `fits`."""

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        axis, extract_curve = self._select_curve(observable, options.field)
        return Prediction(
            axes=(axis,),
            quantity=Quantity(observable),
            estimate=extract_curve(lambda fit: fit.predicted),
            draws=extract_curve(_get_laplace_draws if options.is_laplace else lambda fit: fit.bootstrap_draws),
            observed=extract_curve(lambda fit: fit.observed),
            observed_draws=None if options.is_laplace else extract_curve(lambda fit: fit.observed_draws),
            bounds=(-1.0, 1.0),
        )

    def get_baseline(self, observable: str, field: float | None = None) -> Array:
        """The curve of the relative-entropy method, at the positions of `predict`."""
        return self._select_curve(observable, field).extract_curve(lambda fit: fit.baseline)

    def get_fit(self, field: float | None) -> FieldFit:
        return self.fits[find_field_index(self.field_axis.positions, field)]

    def _select_curve(self, observable: str, field: float | None) -> CurveSelection:
        require_choice("observable", observable.replace("magnetization", "magnetisation"), OBSERVABLE_NAMES)
        return self._select_correlation(field) if observable == "correlation" else self._select_magnetization(field)

    def _select_correlation(self, field: float | None) -> CurveSelection:
        fit = self.get_fit(field)
        distances = np.arange(1, len(fit.predicted[CORRELATION_COLUMNS]) + 1)
        return CurveSelection(
            axis=Axis(Quantity("distance", "sites"), distances),
            extract_curve=lambda get_array: get_array(fit)[..., CORRELATION_COLUMNS],
        )

    def _select_magnetization(self, field: float | None) -> CurveSelection:
        """At one field or, with None, at all."""
        selection = slice(None)
        if field is not None:
            index = find_field_index(self.field_axis.positions, field)
            selection = slice(index, index + 1)

        def extract_curve(get_array: Callable[[FieldFit], Array]) -> Array:
            return np.stack([get_array(fit)[..., MAGNETIZATION_COLUMN] for fit in self.fits[selection]], axis=-1)

        return CurveSelection(Axis(self.field_axis.quantity, self.field_axis.positions[selection]), extract_curve)


def _get_laplace_draws(fit: FieldFit) -> Array:
    if fit.laplace_draws is None:
        raise InputError("This run file holds no draws for `posterior=laplace`. Fit the data again to compute them.")
    return fit.laplace_draws
