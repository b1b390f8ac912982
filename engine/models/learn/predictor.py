"""The base of predictors that reweight the samples of the last snapshot to a Boltzmann distribution."""

from dataclasses import dataclass
from typing import ClassVar

from engine.core.types import Array
from engine.models.learn.importance_sample import ImportanceSample
from engine.uncertainty.predictor import Predictor


@dataclass(eq=False, kw_only=True, repr=False)
class ReweightingPredictor(Predictor):
    boltzmann_constant: ClassVar[float] = 1.0

    sample: ImportanceSample
    temperature: float

    def compute_log_weights(self, temperature: float | None = None) -> Array:
        """Of `sample`, for the Boltzmann distribution at `temperature`; by default, at the run's own."""
        if temperature is None:
            temperature = self.temperature
        return self.sample.compute_log_weights(self.boltzmann_constant * temperature)
