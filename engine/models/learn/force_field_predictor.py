"""The reweighted distributions of a molecule's observables."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from engine.core.constants import KJ_PER_MOL_K
from engine.core.types import Progress
from engine.inference.weights import normalize_log_weights, resample_indices
from engine.models.learn.predictor import ReweightingPredictor
from engine.observables.histograms import ObservableValues
from engine.observables.measured_dataset import MeasuredDataset
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.reweighting import has_sufficient_ess, predict_by_reweighting

PREVIEW_SAMPLE_COUNT = 5_000


@dataclass(eq=False, kw_only=True, repr=False)
class ForceFieldPredictor(ReweightingPredictor):
    boltzmann_constant: ClassVar[float] = KJ_PER_MOL_K
    supported_options: ClassVar[frozenset[str]] = frozenset({"bins", "residue", "temperature"})

    measured_dataset: MeasuredDataset
    """The structures of `sample`."""

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        histogram = self.measured_dataset.create_histogram(observable, options.bins, options.residue)
        return predict_by_reweighting(
            partial(self.measured_dataset.compute_density, histogram),
            self.compute_log_weights(options.temperature),
            axes=histogram.axes,
            quantity=histogram.quantity,
            cell_volume=histogram.cell_volume,
        )

    def compute_preview(self) -> ObservableValues | None:
        """The built-in observables after importance resampling, or None if the effective sample size is too low."""
        log_weights = self.compute_log_weights()
        if not has_sufficient_ess(log_weights):
            return None
        weights = normalize_log_weights(log_weights).weights
        indices = resample_indices(weights, PREVIEW_SAMPLE_COUNT, np.random.default_rng(0))
        return {name: values[indices] for name, values in self.measured_dataset.built_in_values.items()}
