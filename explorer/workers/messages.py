"""The messages that jobs send to a session."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.core.errors import InputError
from engine.core.stopping import StopReason
from engine.core.types import Summary

if TYPE_CHECKING:
    from engine.runs.run import Run
    from engine.uncertainty.prediction import Prediction

type Predictions = Mapping[str, Prediction]
"""By observable."""


@dataclass(frozen=True)
class ActivityChanged:
    text: str
    """For the status line."""


@dataclass(frozen=True)
class JobCompleted:
    """The last message of a job that returned."""


@dataclass(frozen=True)
class JobFailed:
    """The last message of a job that raised, or whose process ended."""

    error_text: str
    """It may contain parameter references, which the front end rewrites."""


@dataclass(frozen=True, eq=False)
class TaskResult[Value]:
    """The result of a background task."""

    value: Value


@dataclass(frozen=True, eq=False)
class StepCompleted:
    snapshot: object
    preview: object
    """The value of `Predictor.compute_preview` at this step."""


@dataclass(frozen=True, eq=False)
class FitStarted:
    """It includes the first step, so that a fit that fails or is cancelled before then replaces nothing."""

    untrained_run: Run
    first_step: StepCompleted


@dataclass(frozen=True, eq=False)
class ReferenceMeasured:
    reference: object
    """The value of `Estimator.measure_reference`."""


@dataclass(frozen=True)
class FitFinished:
    stop_reason: StopReason


@dataclass(frozen=True, eq=False)
class SamplesChecked:
    summary: Summary | None
    """The value of `SampleCheck.summarize`. None if the run has too few frames to hold any out."""


@dataclass(frozen=True, eq=False)
class PredictionsComputed:
    predictions: Predictions
    process_id: int
    """The process that has cached the run with its posterior draws."""


type FitMessage = FitStarted | StepCompleted | ReferenceMeasured | FitFinished | SamplesChecked | PredictionsComputed
type Message = ActivityChanged | JobCompleted | JobFailed | TaskResult[object] | FitMessage


def format_error(error: Exception) -> str:
    """The text to display. The caller logs the traceback of anything but an `InputError`."""
    if isinstance(error, InputError):
        return str(error)
    return f"Unexpected error: {error!r}. The terminal has the traceback."
