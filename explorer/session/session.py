"""One user's fit: the commands that change it, and the handling of its worker's messages."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.errors import InputError
from engine.core.settings import Options
from engine.core.types import FilePath, ignore_progress
from explorer.session.downloads import DownloadQueue
from explorer.session.job_state import (
    Cancelled,
    Finished,
    FitRequested,
    Idle,
    JobEvent,
    Predicting,
    PredictionOptionsChanged,
    Starting,
    StopRequested,
    get_next_state,
)
from explorer.session.playback import PlaybackMode
from explorer.session.state import NO_PREDICTIONS, SessionState
from explorer.session.uploads import UploadStore
from explorer.workers import jobs
from explorer.workers.background_tasks import BackgroundTaskRunner, Task
from explorer.workers.messages import (
    ActivityChanged,
    FitFinished,
    FitStarted,
    JobCompleted,
    JobFailed,
    Message,
    Predictions,
    PredictionsComputed,
    ReferenceMeasured,
    SamplesChecked,
    StepCompleted,
)
from explorer.workers.request import FitRequest
from explorer.workers.worker import WORKING_ACTIVITY, Worker

if TYPE_CHECKING:
    from engine.runs.run import Run


class Session(SessionState):
    """`job_state.get_next_state` and `Playback` decide each transition. This class performs its effects."""

    def __init__(
        self, *, create_worker: Callable[[], Worker] = Worker, get_time: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__()
        self.uploads = UploadStore()
        self.downloads = DownloadQueue(self.dispatcher)
        self._worker = create_worker()
        self._background_tasks = BackgroundTaskRunner(create_worker())
        self._prediction_options: jobs.OptionsByObservable = {}
        self._get_time = get_time
        self._last_step_time = 0.0

    def start_fit(self, request: FitRequest, mode: PlaybackMode = PlaybackMode.PLAYING) -> None:
        """The displayed run stays until the first step of `request` arrives. That is then replayed in `mode`."""
        with self.dispatcher.coalesce_updates():
            self.model_name = self.model_name or request.get_model_name()
            self._apply_event(FitRequested(request))
            self._worker.submit_job(jobs.stream_fit, request)
            self.playback = self.playback.request_fit(mode)
            self.error = ""
            self.activity = "Starting…"
            self.dispatcher.publish(Session.fit_requested)

    def refit(self, options: Options, *, replay: bool = False) -> None:
        """Fit the same data with `options` overridden. Unless a replay is playing or is requested, skip to the end."""
        if isinstance(self.job, Idle):
            raise InputError("There are no data yet. Open an example or your own files.")
        request = self.job.request if isinstance(self.job, Starting | Cancelled) else self.request
        next_mode = self.playback.initial_mode if isinstance(self.job, Starting) else self.playback.mode
        is_replayed = replay or (self.is_playing and next_mode is not PlaybackMode.SKIPPING)
        self.start_fit(
            request.override_options(options), PlaybackMode.PLAYING if is_replayed else PlaybackMode.SKIPPING
        )

    def play(self) -> None:
        """At the end, resume an interrupted run, fit a truncated one again, or else replay from the first step."""
        with self.dispatcher.coalesce_updates():
            self.playback = self.playback.select_mode(PlaybackMode.PLAYING)
            match self.job:
                case Cancelled(request):
                    self.start_fit(request)
                case Predicting() | Finished() if self.is_at_end:
                    run = self.require_run()
                    if run.estimator.is_resumable and run.stop_reason.is_interrupted:
                        self.start_fit(self.request.create_resume_request(run), PlaybackMode.SKIPPING)
                    elif self.job.is_truncated:
                        self.start_fit(self.request)
                    else:
                        self._show_step(0)

    def pause(self) -> None:
        self.playback = self.playback.select_mode(PlaybackMode.PAUSED)

    def skip_to_end(self) -> None:
        self.playback = self.playback.select_mode(PlaybackMode.SKIPPING)

    def step_forward(self) -> None:
        """Pause, and show one more step as soon as it has arrived."""
        if self.is_at_end:
            self.pause()
        else:
            self.playback = self.playback.queue_step()

    def seek_step(self, step_index: int) -> None:
        """Pause, and show that step if it has arrived."""
        with self.dispatcher.coalesce_updates():
            self.pause()
            if 0 <= step_index < self.step_count:
                self._show_step(step_index)

    def stop(self) -> None:
        """Cancel a download, a background task or a request that is starting; or else end the fit at this step."""
        if self.downloads.is_busy:
            self.downloads.cancel_all()
            return
        with self.dispatcher.coalesce_updates():
            self.pause()
            if self._background_tasks.is_running:
                self._background_tasks.cancel_task()
                self.activity = ""
            elif isinstance(self.job, Starting):
                self._worker.cancel_job()
                self._apply_event(StopRequested())
            elif self.run is not None and not self.is_at_end:
                del self._steps[self.step_index + 1 :]
                self.step_count = len(self._steps)
                self._apply_event(StopRequested())

    def set_prediction_options(self, options: jobs.OptionsByObservable) -> None:
        if options == self._prediction_options:
            return
        with self.dispatcher.coalesce_updates():
            self._prediction_options = options
            self.predictions = NO_PREDICTIONS
            self.clear_comparison()
            self._apply_event(PredictionOptionsChanged())

    def start_background_task[Result, **Parameters](
        self,
        handle_result: Callable[[Result], None],
        task: Task[Result, Parameters],
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> None:
        """Run `task` in a second process. A later `tick` calls `handle_result`."""
        self._background_tasks.start_task(handle_result, task, *args, **kwargs)
        self.activity = WORKING_ACTIVITY

    def compare_with_run(self, other_run: Run | FilePath) -> None:
        untrained_run = self.require_untrained_run()
        self.start_background_task(
            self._set_comparison, jobs.predict_comparison, untrained_run, other_run, self._prediction_options
        )

    def keep_for_comparison(self) -> None:
        if not (self.is_at_end and self.predictions):
            raise InputError("Only a finished fit can be kept. Skip to the end, or stop it, and wait for its bands.")
        self._set_comparison(self.predictions)

    def clear_comparison(self) -> None:
        self._set_comparison(NO_PREDICTIONS)

    def start_upload_batch(self) -> None:
        """Delete the uploads that neither the displayed run nor a pending request was read from."""
        requests = [self.request]
        if isinstance(self.job, Starting | Cancelled):
            requests.append(self.job.request)
        self.uploads.start_batch(retained_paths=[path for each in requests for path in each.list_input_paths()])

    def rebuild_view(self) -> None:
        """Release the view's subscriptions, and have the display build a new view."""
        with self.dispatcher.coalesce_updates():
            self.dispatcher.release_view_subscriptions()
            # The old view set them.
            self.set_prediction_options({})
            self.dispatcher.publish(Session.model_name)

    def show_finished_run(self, run: Run) -> None:
        """Show the last step of `run` with its bands, computed in this process. This is for static pages."""
        predictions = NO_PREDICTIONS
        # If the effective sample size is too low for bands, the other panels are still shown.
        with suppress(InputError):
            predictions = jobs.compute_predictions(run, run.observables, {}, ignore_progress)
        with self.dispatcher.coalesce_updates():
            self._steps = [StepCompleted(snapshot, preview=None) for snapshot in run.history[:-1]]
            self._add_step(StepCompleted(run.history[-1], run.predictor.compute_preview()))
            self.job = Finished(stop_reason=run.stop_reason)
            self.model_name = run.model_name
            self.untrained_run = run.with_history(())
            self.run = run
            self.predictions = predictions
            self.sample_check = jobs.check_samples(run)

    def warm_up_worker(self) -> None:
        self._worker.submit_job(jobs.warm_up_engine)

    def tick(self) -> None:
        """Handle the workers' messages, and advance animations, downloads and the replay."""
        with self.handle_action():
            for message in self._worker.poll_messages():
                with self.dispatcher.coalesce_updates():
                    self._handle_message(message)
            for status in self._background_tasks.poll_status():
                self._show_status(status)
            self.dispatcher.publish(Session.ticked)
            self.downloads.poll_writer()
            self.dispatcher.run_deferred_calls()
            if not isinstance(self.job, Starting):
                self._advance_playback()

    def close(self) -> None:
        self._worker.close()
        self._background_tasks.cancel_task()
        self.uploads.close()

    def _handle_message(self, message: Message) -> None:
        match message:
            case ActivityChanged() | JobCompleted():
                self._show_status(message)
            case JobFailed():
                self._show_status(message)
                self._apply_event(message)
            case FitStarted():
                self._replace_run(message)
            case StepCompleted():
                self._add_step(message)
            case ReferenceMeasured(reference):
                self.reference = reference
            case FitFinished():
                self._apply_event(message)
            case SamplesChecked():
                self.sample_check = message
            case PredictionsComputed(predictions):
                self.predictions = predictions
                self._apply_event(message)

    def _show_status(self, message: ActivityChanged | JobCompleted | JobFailed) -> None:
        self.activity = message.text if isinstance(message, ActivityChanged) else ""
        if isinstance(message, JobFailed):
            self.error = message.error_text

    def _apply_event(self, event: JobEvent) -> None:
        """Make the transition, and submit the job of a new `Predicting` state."""
        previous_state = self.job
        state = get_next_state(previous_state, event)
        self.job = state
        if state is previous_state or not isinstance(state, Predicting):
            return
        self.predictions = NO_PREDICTIONS
        if not isinstance(event, PredictionOptionsChanged):
            self.sample_check = None
            if self.is_at_end:
                # The displayed run gets its stop reason.
                self._show_step(self.step_index)
        is_cached = state.cache_process_id is not None and state.cache_process_id == self._worker.process_id
        run = None if is_cached else self.get_result()
        self._worker.submit_job(jobs.predict_observables, run, self._prediction_options)
        self.activity = "Drawing from the posterior…"

    def _replace_run(self, message: FitStarted) -> None:
        assert isinstance(self.job, Starting)
        request = self.job.request
        untrained_run = message.untrained_run
        self._apply_event(message)
        if untrained_run.model_name != self.model_name:
            self.dispatcher.release_view_subscriptions()
            self._prediction_options = {}
        if self.comparison_predictions.keys().isdisjoint(untrained_run.observables):
            self.clear_comparison()
        self.request = request.create_refit_request(untrained_run)
        self.is_bundled_run = request.is_bundled_run
        self.model_name = untrained_run.model_name
        self.untrained_run = untrained_run
        self.run = None
        self.reference = None
        self.sample_check = None
        self.predictions = NO_PREDICTIONS
        self.playback = self.playback.start_fit()
        self.activity = jobs.FITTING_ACTIVITY
        self._steps = []
        self._add_step(message.first_step)

    def _add_step(self, step: StepCompleted) -> None:
        self._steps.append(step)
        self.step_count = len(self._steps)

    def _show_step(self, step_index: int) -> None:
        self._last_step_time = self._get_time()
        self.run = self._create_run_at(step_index)

    def _advance_playback(self) -> None:
        next_index = self.playback.select_next_index(
            step_index=self.step_index,
            step_count=self.step_count,
            is_complete=self.stop_reason is not None,
            elapsed_s=self._get_time() - self._last_step_time,
        )
        with self.dispatcher.coalesce_updates():
            if next_index is not None:
                self.playback = self.playback.consume_step()
                self._show_step(next_index)
            if self.is_at_end:
                self.pause()

    def _set_comparison(self, predictions: Predictions) -> None:
        self.comparison_predictions = predictions


def create_session(run_path: Path | None = None) -> Session:
    """Return a session that is loading `run_path`, or else is warming up its worker."""
    session = Session()
    if run_path is None:
        session.warm_up_worker()
    else:
        session.start_fit(FitRequest(saved_run=run_path))
    return session
