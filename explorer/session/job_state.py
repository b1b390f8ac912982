"""The states of a session's fit, and all transitions between them.

The usual sequence is `Idle`, `Starting`, `Fitting`, `Predicting`, `Finished`.
"""

from dataclasses import dataclass, replace

from engine.core.stopping import INTERRUPTED, StopCode, StopReason
from explorer.workers.messages import FitFinished, FitStarted, JobFailed, PredictionsComputed
from explorer.workers.request import FitRequest

ABORTED = StopReason(StopCode.INTERRUPTED, "it was interrupted")
"""The fit failed, or the request that replaced it did."""


@dataclass(frozen=True)
class Idle:
    """There is no run."""


@dataclass(frozen=True)
class Cancelled:
    """There is no run, because `request` was stopped before its first step."""

    request: FitRequest


@dataclass(frozen=True)
class Starting:
    """The worker has `request`. Any previous run stays on display until the first step arrives."""

    request: FitRequest
    previous: Idle | Cancelled | Fitting | Predicting | Finished


@dataclass(frozen=True)
class Fitting:
    """Steps are arriving."""


@dataclass(frozen=True, kw_only=True)
class _Stopped:
    stop_reason: StopReason
    is_truncated: bool = False
    """Whether this session ended the fit early, so that the same request would give more steps."""
    cache_process_id: int | None = None
    """The worker process that holds this run's posterior draws."""


@dataclass(frozen=True, kw_only=True)
class Predicting(_Stopped):
    """The history is complete, and the worker is computing the predictions."""


@dataclass(frozen=True, kw_only=True)
class Finished(_Stopped):
    """The predictions have arrived, or have failed."""


type JobState = Idle | Cancelled | Starting | Fitting | Predicting | Finished


@dataclass(frozen=True)
class FitRequested:
    request: FitRequest


@dataclass(frozen=True)
class StopRequested:
    """Cancel the request that is starting, or else end the fit at the displayed step."""


@dataclass(frozen=True)
class PredictionOptionsChanged:
    pass


type UserEvent = FitRequested | StopRequested | PredictionOptionsChanged
type JobEvent = UserEvent | FitStarted | FitFinished | PredictionsComputed | JobFailed


def get_next_state(state: JobState, event: JobEvent) -> JobState:
    """Return `state` itself if `event` does not affect it."""
    match state, event:
        case Starting(previous=previous), FitRequested(request):
            return Starting(request, previous)
        case (Idle() | Cancelled() | Fitting() | Predicting() | Finished()) as previous, FitRequested(request):
            return Starting(request, previous)

        case Starting(), FitStarted():
            return Fitting()
        case Starting(request, previous=Idle() | Cancelled()), StopRequested():
            return Cancelled(request)
        case Starting(previous=Fitting()), StopRequested() | JobFailed():
            return Predicting(stop_reason=ABORTED, is_truncated=True)
        case Starting(previous=previous), StopRequested() | JobFailed():
            return _invalidate_cache(previous)
        case Starting(request, previous=Finished() as finished), PredictionOptionsChanged():
            return Starting(request, _restart_prediction(finished))

        case Fitting(), FitFinished(stop_reason):
            return Predicting(stop_reason=stop_reason)
        case Fitting(), JobFailed():
            return Predicting(stop_reason=ABORTED, is_truncated=True)
        case Fitting() | Predicting() | Finished(), StopRequested():
            return Predicting(stop_reason=INTERRUPTED, is_truncated=True)

        case Predicting() as stopped, PredictionsComputed(process_id=process_id):
            return _finish_prediction(stopped, cache_process_id=process_id)
        case (Predicting() | Finished()) as stopped, JobFailed():
            return _finish_prediction(stopped, cache_process_id=None)
        case (Predicting() | Finished()) as stopped, PredictionOptionsChanged():
            return _restart_prediction(stopped)
    return state


def get_stop_reason(state: JobState) -> StopReason | None:
    """That of the displayed run. None if there is no run, or its history is incomplete."""
    displayed_state = state.previous if isinstance(state, Starting) else state
    return displayed_state.stop_reason if isinstance(displayed_state, _Stopped) else None


def _invalidate_cache(state: JobState) -> JobState:
    return replace(state, cache_process_id=None) if isinstance(state, _Stopped) else state


def _restart_prediction(state: _Stopped) -> Predicting:
    return Predicting(
        stop_reason=state.stop_reason, is_truncated=state.is_truncated, cache_process_id=state.cache_process_id
    )


def _finish_prediction(state: _Stopped, *, cache_process_id: int | None) -> Finished:
    return Finished(stop_reason=state.stop_reason, is_truncated=state.is_truncated, cache_process_id=cache_process_id)
