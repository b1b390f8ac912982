"""A session whose workers start no process, and deliver messages only when a test says so."""

from collections import deque
from dataclasses import dataclass
from types import SimpleNamespace

from engine.core.stopping import StopCode, StopReason
from engine.models.estimator import RefitArguments
from engine.runs.run import Run
from explorer.session.session import Session
from explorer.workers import jobs
from explorer.workers.messages import (
    FitFinished,
    FitStarted,
    JobCompleted,
    JobFailed,
    PredictionsComputed,
    StepCompleted,
    TaskResult,
)
from explorer.workers.protocol import do_nothing
from explorer.workers.request import FitRequest

STEP_COUNT = 4
CONVERGED = StopReason(StopCode.CONVERGED, "it converged")
RESUMABLE_MODEL = "potential"


@dataclass(frozen=True)
class FakeEstimator:
    is_resumable: bool
    observable_names = ("x",)

    def get_refit_arguments(self):
        return RefitArguments("stored data", {})


def create_request(model_name="adaptive", **options):
    return FitRequest(data="data", options={"model": model_name, **options})


class FakeWorker:
    """It scripts the messages of each job. A fit's snapshots are their own indices."""

    def __init__(self):
        self.process_id = None
        self.submissions = []
        self.scripted_messages = deque()
        self._delivered_messages = deque()
        self._cached_run = None

    def submit_job(self, job, *args):
        self.process_id = self.process_id or len(self.submissions) + 1
        self.submissions.append(SimpleNamespace(job=job, args=args))
        self._delivered_messages.clear()
        self.scripted_messages = deque([*self._script_job(job, args), JobCompleted()])

    def cancel_job(self):
        self.submit_job(do_nothing)

    def poll_messages(self):
        while self._delivered_messages:
            yield self._delivered_messages.popleft()

    def close(self):
        self.process_id = None
        self._cached_run = None
        self.scripted_messages.clear()
        self._delivered_messages.clear()

    def deliver_messages(self, max_count):
        for _ in range(min(max_count, len(self.scripted_messages))):
            self._delivered_messages.append(self.scripted_messages.popleft())

    def fail_job(self):
        if self.scripted_messages:
            self.scripted_messages.clear()
            self._delivered_messages.append(JobFailed("The job failed."))

    def kill_process(self):
        if self.process_id is not None:
            self.process_id = None
            self._cached_run = None
            self.scripted_messages.clear()
            self._delivered_messages.append(JobFailed("The process ended."))

    def _script_job(self, job, args):
        if job is do_nothing:
            return []
        if job is jobs.stream_fit:
            return self._script_fit(*args)
        if job is jobs.predict_observables:
            return self._script_prediction(*args)
        return [TaskResult("result")]

    def _script_fit(self, request):
        model_name = request.get_model_name()
        run = Run(model_name=model_name, estimator=FakeEstimator(is_resumable=model_name == RESUMABLE_MODEL))
        first_step, *later_steps = (StepCompleted(index, preview=f"preview {index}") for index in range(STEP_COUNT))
        return [FitStarted(run, first_step), *later_steps, FitFinished(CONVERGED)]

    def _script_prediction(self, run, options):
        self._cached_run = run or self._cached_run
        assert self._cached_run is not None
        return [PredictionsComputed({"x": SimpleNamespace(run=self._cached_run, options=options)}, self.process_id)]


class SessionDriver:
    """A session with fake workers and a manual clock."""

    def __init__(self):
        self.time_s = 0.0
        self.worker = FakeWorker()
        self.task_worker = FakeWorker()
        self.session = Session(create_worker=iter([self.worker, self.task_worker]).__next__, get_time=self._get_time)

    def deliver_messages(self, max_count):
        self.worker.deliver_messages(max_count)
        self.session.tick()

    def complete_jobs(self):
        self.session.tick()
        while self.worker.scripted_messages:
            self.deliver_messages(1)

    def advance_time(self, duration_s):
        self.time_s += duration_s
        self.session.tick()

    def _get_time(self):
        return self.time_s
