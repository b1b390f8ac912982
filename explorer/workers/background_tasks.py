"""Jobs with a single result. They run in a second worker, so that they do not cancel the fit."""

from collections.abc import Callable, Iterator
from typing import Concatenate, cast

from engine.core.types import Progress
from explorer.workers.messages import ActivityChanged, JobCompleted, JobFailed, TaskResult
from explorer.workers.worker import Worker

type TaskMessages[Result] = Iterator[ActivityChanged | TaskResult[Result]]
type Task[Result, **Parameters] = Callable[Concatenate[Progress, Parameters], TaskMessages[Result]]
"""A job that ends by yielding a `TaskResult`."""


class BackgroundTaskRunner:
    """Runs one task at a time. The worker's process lives only as long as its task."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._handle_result: Callable[[object], None] | None = None

    @property
    def is_running(self) -> bool:
        return self._handle_result is not None

    def start_task[Result, **Parameters](
        self,
        handle_result: Callable[[Result], None],
        task: Task[Result, Parameters],
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> None:
        """Replace the running task, if there is one. `poll_status` calls `handle_result`."""
        # Only results of this task are delivered, so their type is `Result`.
        self._handle_result = cast(Callable[[object], None], handle_result)
        self._worker.submit_job(task, *args, **kwargs)

    def poll_status(self) -> Iterator[ActivityChanged | JobFailed]:
        """Deliver a result that has arrived, and yield the messages to display."""
        for message in self._worker.poll_messages():
            match message:
                case ActivityChanged():
                    yield message
                case JobFailed():
                    self.cancel_task()
                    yield message
                case JobCompleted():
                    self.cancel_task()
                    yield ActivityChanged("")
                case TaskResult(value) if handle_result := self._handle_result:
                    self.cancel_task()
                    yield ActivityChanged("")
                    handle_result(value)

    def cancel_task(self) -> None:
        self._handle_result = None
        self._worker.close()
