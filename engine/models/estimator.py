"""The base class of all methods."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from engine.core.settings import ModelSettings, Options
from engine.core.stopping import StopReason, TrainingSteps
from engine.core.types import Progress, Summary, ignore_progress
from engine.models.protocols.generative import GenerativeModel

if TYPE_CHECKING:
    from engine.uncertainty.predictor import Predictor


@dataclass(frozen=True, kw_only=True)
class FitInput:
    """What a user passed to `train`."""

    data: Any
    """Unvalidated: paths, trajectories, arrays or a dataset. A run arrives as its estimator."""
    options: Options
    """The settings and the input options. Their names have been checked against the model's registration."""
    base_dataset: Any = None
    """The dataset of the run that `add_to` names."""
    progress: Progress = ignore_progress


class RefitArguments(NamedTuple):
    data: object
    options: Options


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Estimator[Snapshot, Model: GenerativeModel](ABC):
    """A method, with its settings and its validated input. It produces snapshots, and models from those.

    A subclass is a frozen dataclass, and so is its snapshot type. A run file stores the fields of both.

    Attributes
    ----------
    settings : ModelSettings
        A subclass redeclares this field with its own type.
    snapshot_type : type
        The class of the snapshots.
    model_type : type
        The class that `create_model` returns. Its protocols select the run's methods, exporters and view.
    is_resumable : bool
        Whether `prepare` accepts an estimator of the same class, and `iterate_snapshots` continues a history.
    unsupported_exports : mapping of str to str
        For each format that users may expect, why the model lacks it.
    """

    snapshot_type: ClassVar[type]
    model_type: ClassVar[type]
    is_resumable: ClassVar[bool] = False
    unsupported_exports: ClassVar[Mapping[str, str]] = {}

    settings: ModelSettings

    @classmethod
    @abstractmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        """Read and validate the input."""

    @abstractmethod
    def iterate_snapshots(self, history: Sequence[Snapshot], rng: np.random.Generator) -> TrainingSteps[Snapshot]:
        """Train, and return why training stopped. `history` is empty unless a run is resumed."""

    @abstractmethod
    def create_model(self, history: Sequence[Snapshot]) -> Model:
        """Build the fitted model from a non-empty history."""

    @abstractmethod
    def create_predictor(self, history: Sequence[Snapshot], stop_reason: StopReason) -> Predictor:
        """Build the posterior from a non-empty history."""

    @property
    @abstractmethod
    def observable_names(self) -> tuple[str, ...]:
        """The names that the predictor accepts."""

    @abstractmethod
    def summarize(self, history: Sequence[Snapshot], stop_reason: StopReason) -> Summary:
        """Return the method's own entries of `Run.info`."""

    @abstractmethod
    def describe_input(self) -> str:
        """Describe the input in one line."""

    def get_dataset(self, history: Sequence[Snapshot]) -> object:
        """Return the value of `Run.data`, which is None for a method without data."""
        return None

    @property
    def input_file_names(self) -> tuple[str, ...]:
        """The files that the data came from, without their directories."""
        return ()

    def get_refit_arguments(self) -> RefitArguments:
        """Return the arguments of `train` that reproduce this fit."""
        return RefitArguments(self.get_dataset(()), self.settings.to_options())

    def measure_reference(self, reference: Any) -> object:
        """Return what a plot compares the prediction with: by default, the curves in a record of `simulate`."""
        return json.loads(Path(reference).read_bytes())["curves"]

    def check_size(self) -> None:  # noqa: B027
        """Raise `InputError` if an estimator from a run file holds more data than a fit accepts."""

    def __getstate__(self) -> dict[str, object]:
        # A user's function may not be importable in another process. Its field then takes its default.
        return {name: value for name, value in vars(self).items() if not callable(value)}


type AnyEstimator = Estimator[Any, Any]
