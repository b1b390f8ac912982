"""What a display reads from a session, and how it subscribes to changes."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from engine.core.errors import InputError
from engine.core.stopping import StopReason
from engine.uncertainty.options import DEFAULT_LEVEL
from explorer.session.dispatcher import Published, Scope, Subscription, Topic, UpdateDispatcher
from explorer.session.job_state import Idle, JobState, get_stop_reason
from explorer.session.playback import Playback, PlaybackMode
from explorer.workers.messages import Predictions, SamplesChecked, StepCompleted, format_error
from explorer.workers.request import FitRequest

if TYPE_CHECKING:
    from engine.runs.run import Run
    from engine.uncertainty.bands import Band

NO_PREDICTIONS: Predictions = MappingProxyType({})

type ClassInfo[Instance] = type[Instance] | tuple[type[Instance], ...]
"""As `isinstance` takes it. Unlike a bare `type[Instance]`, it lets mypy accept an abstract class."""


class Requirement(Enum):
    """What a callback reads. Until the session has it, a call stays pending."""

    NOTHING = auto()
    DATA = auto()
    """`untrained_run`."""
    RUN = auto()
    """`run`."""


@runtime_checkable
class _FrameDataset(Protocol):
    frame_count: int


class SessionState:
    """The base of `Session`. A display may assign `level`, `error` and `has_path_access`; the rest is read-only."""

    job: Published[JobState] = Published(Idle())
    playback: Published[Playback] = Published(Playback())
    model_name: Published[str] = Published("")
    """It is published whenever the view must be built, after the subscriptions of the previous one were released."""
    untrained_run: Published[Run | None] = Published(None)
    """The data and settings of the displayed fit, without its history."""
    run: Published[Run | None] = Published(None)
    """The run up to the displayed step."""
    step_count: Published[int] = Published(0)
    """The number of steps that have arrived."""
    is_bundled_run: Published[bool] = Published(False)
    reference: Published[object] = Published(None)
    """The value of `Estimator.measure_reference`, or None."""
    predictions: Published[Predictions] = Published(NO_PREDICTIONS)
    """Those of the last step."""
    sample_check: Published[SamplesChecked | None] = Published(None)
    """That of the last step. None until it has arrived, and for a run that has none."""
    comparison_predictions: Published[Predictions] = Published(NO_PREDICTIONS)
    """Those of another run."""
    level: Published[float] = Published(DEFAULT_LEVEL)
    activity: Published[str] = Published("")
    error: Published[str] = Published("")
    """The engine's text, with its parameter references."""
    has_path_access: Published[bool] = Published(False)
    """Whether the user may open files of this machine by their paths."""
    fit_requested = Topic()
    ticked = Topic()

    def __init__(self) -> None:
        self.dispatcher = UpdateDispatcher()
        self.request = FitRequest()
        """The request that fits the displayed run again."""
        self.batch_context: Callable[[], AbstractContextManager[object]] = nullcontext
        """Sends the changes within it to the browser as one message. The display sets it."""
        self.is_ngl_loaded = False
        """Whether the page has loaded NGL, so that a molecule viewer need not include its source."""
        self._steps: list[StepCompleted] = []

    def subscribe(
        self,
        callback: Callable[[], object],
        *topics: Topic,
        requires: Requirement = Requirement.RUN,
        scope: Scope = Scope.VIEW,
        is_deferrable: bool = False,
        call_now: bool = True,
    ) -> None:
        """Call `callback` now, and after each change of one of `topics`.

        During a replay, the calls of deferrable callbacks are distributed over the following ticks.
        """
        subscription = Subscription(
            callback=callback,
            topics=frozenset(topics),
            scope=scope,
            is_ready=lambda: self._is_satisfied(requires),
            is_deferred=lambda: is_deferrable and self.is_playing and not self.is_at_end and self.step_index > 0,
        )
        self.dispatcher.add_subscription(subscription, call_now=call_now)

    @contextmanager
    def handle_action(self) -> Iterator[None]:
        """Wrap each handler of user input in this. Its changes are sent as one message, and it sets `error`."""
        with self.batch_context():
            try:
                yield
            except Exception as error:
                if not isinstance(error, InputError):
                    traceback.print_exc()
                self.error = format_error(error)

    @property
    def stop_reason(self) -> StopReason | None:
        """None until the history is complete. Its topic is `job`."""
        return get_stop_reason(self.job)

    @property
    def is_playing(self) -> bool:
        """Its topic is `playback`."""
        return self.playback.mode is not PlaybackMode.PAUSED

    @property
    def step_index(self) -> int:
        """That of the displayed step, or -1."""
        return -1 if self.run is None else len(self.run.history) - 1

    @property
    def is_at_end(self) -> bool:
        return self.stop_reason is not None and self.step_index == self.step_count - 1

    @property
    def preview(self) -> object:
        """The value of `Predictor.compute_preview` at the displayed step."""
        return self._steps[self.step_index].preview

    @property
    def available_frame_count(self) -> int:
        """The most frames that a refit can use. A saved run has only those that it was trained on."""
        if not self.request.has_original_data and isinstance(self.request.data, _FrameDataset):
            return self.request.data.frame_count
        return self.require_untrained_run().data.available_frame_count

    def require_untrained_run(self) -> Run:
        if self.untrained_run is None:
            raise InputError("There are no data yet.")
        return self.untrained_run

    def require_run(self) -> Run:
        if self.run is None:
            raise InputError("There is no fit yet.")
        return self.run

    def get_run[RunType](self, run_type: ClassInfo[RunType]) -> RunType:
        """`run`, as the class that the view is written for."""
        return _require_instance(self.require_run(), run_type)

    def get_estimator[EstimatorType](self, estimator_type: ClassInfo[EstimatorType]) -> EstimatorType:
        """The estimator of `untrained_run`, as the class that the view is written for."""
        return _require_instance(self.require_untrained_run().estimator, estimator_type)

    def get_history[Snapshot](self, snapshot_type: ClassInfo[Snapshot]) -> Sequence[Snapshot]:
        """All snapshots that have arrived, including those after the displayed step."""
        return [_require_instance(step.snapshot, snapshot_type) for step in self._steps]

    def get_result(self) -> Run:
        """The whole fit, whichever step is displayed."""
        if self.stop_reason is None:
            raise InputError("The fit is still running. Wait for it, or press Stop to keep the step that is shown.")
        return self._create_run_at(self.step_count - 1)

    def compute_band(self, observable: str) -> Band | None:
        """None unless the last step is displayed and its predictions have arrived."""
        prediction = self.predictions.get(observable) if self.is_at_end else None
        return None if prediction is None else prediction.compute_band(self.level)

    def compute_comparison_band(self, observable: str) -> Band | None:
        prediction = self.comparison_predictions.get(observable)
        return None if prediction is None else prediction.compute_band(self.level)

    def _create_run_at(self, step_index: int) -> Run:
        history = [step.snapshot for step in self._steps[: step_index + 1]]
        if self.stop_reason is not None and step_index == self.step_count - 1:
            return self.require_untrained_run().with_history(history, self.stop_reason)
        return self.require_untrained_run().with_history(history)

    def _is_satisfied(self, requirement: Requirement) -> bool:
        match requirement:
            case Requirement.NOTHING:
                return True
            case Requirement.DATA:
                return self.untrained_run is not None
            case Requirement.RUN:
                return self.run is not None


def _require_instance[Expected](value: object, expected_type: ClassInfo[Expected]) -> Expected:
    if not isinstance(value, expected_type):
        raise TypeError(f"Expected {expected_type}, but the session has {type(value)}.")
    return value
