"""The reweighted marginal density of each coordinate of a potential."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.quantities import Quantity
from engine.core.types import Array, Progress
from engine.models.learn.coordinate_model import CoordinateModel, list_coordinate_names
from engine.models.learn.energy_plane import DEFAULT_BIN_COUNT, compute_energy_plane
from engine.models.learn.predictor import ReweightingPredictor
from engine.observables.axes import Axis, compute_bin_centers, validate_bins
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.reweighting import predict_by_reweighting


@dataclass(eq=False, kw_only=True, repr=False)
class CoordinatePredictor(ReweightingPredictor):
    supported_options: ClassVar[frozenset[str]] = frozenset({"bins", "temperature"})

    model: CoordinateModel
    bounds: Array
    start_point: Array

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        names = list_coordinate_names(len(self.bounds))
        require_choice("observable", observable, names)
        column = names.index(observable)
        lower_bound, upper_bound = self.bounds[column]
        bins = validate_bins(options.bins or (lower_bound, upper_bound, DEFAULT_BIN_COUNT))
        low, high, bin_count = bins
        bin_width = (high - low) / bin_count
        bin_indices = np.floor((self.sample.features[:, column] - low) / bin_width)
        is_inside = (bin_indices >= 0) & (bin_indices < bin_count)
        inside_indices = bin_indices[is_inside].astype(int)

        def compute_density(weights: Array) -> Array:
            return np.bincount(inside_indices, weights[is_inside], bin_count) / (weights.sum() * bin_width)

        return predict_by_reweighting(
            compute_density,
            self.compute_log_weights(options.temperature),
            axes=(Axis(Quantity(observable), compute_bin_centers(bins)),),
            quantity=Quantity("density"),
            cell_volume=bin_width,
        )

    def compute_preview(self) -> Array:
        """−ln q(x) on the grid of the estimator's `energy_plane`."""
        return -compute_energy_plane(self.model.density.compute_log_density, self.start_point, self.bounds)


@dataclass(eq=False, kw_only=True, repr=False)
class MixturePredictor(CoordinatePredictor):
    is_interrupted: bool

    def compute_log_weights(self, temperature: float | None = None) -> Array:
        if self.is_interrupted:
            raise InputError(
                "Training stopped before the probe points covered the bounds, and importance weights cannot reveal "
                "a missing mode. Let the run finish."
            )
        return super().compute_log_weights(temperature)
