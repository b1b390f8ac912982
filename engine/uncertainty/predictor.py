"""The interface between a model's posterior and its bands."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from engine.core.types import Progress
from engine.uncertainty.options import PredictionOptions

if TYPE_CHECKING:
    from engine.uncertainty.prediction import Prediction


class Predictor(ABC):
    """Evaluates observables under a fitted model and its posterior. It caches what is costly to draw."""

    supported_options: ClassVar[frozenset[str]] = frozenset()
    """The fields of `PredictionOptions` that `predict` uses. The others are rejected before it is called."""

    @abstractmethod
    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction: ...

    def compute_preview(self) -> object:
        """A quick point estimate for display during training. Its type depends on the model."""
        return None
