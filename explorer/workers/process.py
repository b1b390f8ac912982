"""The main loop of a worker process. It exits when its standard input closes, so it never outlives the server."""

import os
import queue
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import IO, NoReturn

from engine.core.errors import InputError
from explorer.workers.memory import release_memory
from explorer.workers.messages import ActivityChanged, JobCompleted, JobFailed, Message, format_error
from explorer.workers.protocol import (
    JobOutput,
    JobSubmitted,
    TimeSliceGranted,
    TimeSliceReleased,
    TimeSliceRequested,
    TracebackReported,
    read_packets,
    write_packet,
)

PROGRESS_INTERVAL_S = 0.2
TIME_SLICE_S = 1.0
IDLE_TIMEOUT_S = 1.0
NICENESS_INCREMENT = 5


class _JobCancelled(BaseException):
    """Not an `Exception`, so that no handler for invalid input catches it."""


class _Inbox:
    """What the parent has sent. A thread fills it while a job runs."""

    def __init__(self) -> None:
        self.submissions: queue.SimpleQueue[JobSubmitted] = queue.SimpleQueue()
        self.time_slice_grants = threading.Semaphore(0)

    def receive_packets(self) -> NoReturn:
        try:
            for packet in read_packets(sys.stdin.buffer):
                match packet:
                    case TimeSliceGranted():
                        self.time_slice_grants.release()
                    case JobSubmitted():
                        self.submissions.put(packet)
        except Exception:
            traceback.print_exc()
        os._exit(0)

    def wait_for_submission(self) -> JobSubmitted:
        try:
            return self.submissions.get(timeout=IDLE_TIMEOUT_S)
        except queue.Empty:
            release_memory()
            return self.submissions.get()


class _JobExecution:
    """Each message is a checkpoint, at which the job renews its time slice or is cancelled."""

    def __init__(self, submission: JobSubmitted, inbox: _Inbox, output: IO[bytes]) -> None:
        self._submission = submission
        self._inbox = inbox
        self._output = output
        self._time_slice_deadline = 0.0
        self._last_progress_time = 0.0

    def run_job(self) -> None:
        with suppress(_JobCancelled):
            self._write_message(self._stream_messages())
        write_packet(self._output, TimeSliceReleased())

    def _stream_messages(self) -> JobCompleted | JobFailed:
        submission = self._submission
        try:
            self._run_checkpoint()
            for message in submission.job(self._report_progress, *submission.args, **submission.kwargs):
                self._write_message(message)
                self._run_checkpoint()
        except Exception as error:
            if not isinstance(error, InputError):
                write_packet(self._output, TracebackReported(traceback.format_exc()))
            return JobFailed(format_error(error))
        return JobCompleted()

    def _report_progress(self, task: str, completed_count: int, total_count: int | None) -> None:
        if time.monotonic() > self._last_progress_time + PROGRESS_INTERVAL_S:
            self._last_progress_time = time.monotonic()
            text = f"{task}… {completed_count / total_count:.0%}" if total_count else f"{task}…"
            self._write_message(ActivityChanged(text))
            self._run_checkpoint()

    def _write_message(self, message: Message) -> None:
        write_packet(self._output, JobOutput(self._submission.job_id, message))

    def _run_checkpoint(self) -> None:
        if time.monotonic() > self._time_slice_deadline:
            write_packet(self._output, TimeSliceRequested(self._submission.job_id))
            self._inbox.time_slice_grants.acquire()
            self._time_slice_deadline = time.monotonic() + TIME_SLICE_S
        if not self._inbox.submissions.empty():
            raise _JobCancelled


def _detach_standard_output() -> IO[bytes]:
    """Return the pipe to the parent. What libraries print would corrupt it, and is discarded."""
    descriptor = sys.stdout.fileno()
    output = os.fdopen(os.dup(descriptor), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    return output


def main() -> NoReturn:
    output = _detach_standard_output()
    if hasattr(os, "nice"):
        os.nice(NICENESS_INCREMENT)
    inbox = _Inbox()
    threading.Thread(target=inbox.receive_packets, daemon=True).start()
    while True:
        submission = inbox.wait_for_submission()
        if inbox.submissions.empty():
            _JobExecution(submission, inbox, output).run_job()


if __name__ == "__main__":
    main()
