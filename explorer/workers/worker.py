"""The handle of a process that does a session's heavy computation, so that the page stays responsive."""

import os
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from explorer.workers.messages import ActivityChanged, JobFailed, Message, format_error
from explorer.workers.protocol import (
    ChildPacket,
    Job,
    JobOutput,
    JobSubmitted,
    ParentPacket,
    TimeSliceGranted,
    TimeSliceReleased,
    TimeSliceRequested,
    TracebackReported,
    do_nothing,
    read_packets,
    write_packet,
)
from explorer.workers.scheduler import SHARED_SCHEDULER, RoundRobinScheduler

PROCESS_MODULE = "explorer.workers.process"
BLOCKED_ACTIVITY = "Waiting for a free core…"
WORKING_ACTIVITY = "Working…"
PROCESS_EXIT_ERROR = (
    "The background process ended unexpectedly, perhaps for lack of memory. What was shown so far is kept."
)

type _SendQueue = queue.SimpleQueue[ParentPacket | None]
"""None closes the pipe."""


class Worker:
    """Runs one job at a time. A new job cancels the previous one, whose unread messages are dropped."""

    def __init__(self, scheduler: RoundRobinScheduler = SHARED_SCHEDULER) -> None:
        self._scheduler = scheduler
        self._process: subprocess.Popen[bytes] | None = None
        self._send_queue: _SendQueue = queue.SimpleQueue()
        self._received: queue.SimpleQueue[JobOutput | TracebackReported] = queue.SimpleQueue()
        self._job_id = 0

    @property
    def process_id(self) -> int | None:
        """None unless a process is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def submit_job[**Parameters](
        self, job: Job[Parameters], *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> None:
        """Start a process if there is none. It calls `job` with a `Progress` function and the arguments."""
        if self.process_id is None:
            self._start_process()
        self._job_id += 1
        self._send_queue.put(JobSubmitted(job_id=self._job_id, job=job, args=args, kwargs=kwargs))

    def cancel_job(self) -> None:
        """`JobCompleted` follows once the job has stopped."""
        self.submit_job(do_nothing)

    def poll_messages(self) -> Iterator[Message]:
        """Yield the latest job's messages that have arrived, without blocking."""
        while not self._received.empty():
            match self._received.get():
                case TracebackReported(text):
                    print(text, file=sys.stderr)
                case JobOutput(job_id, message) if job_id == self._job_id:
                    yield message

    def close(self) -> None:
        """Kill the process and drop its unread messages. A later job starts a new process."""
        process = self._process
        self._process = None
        self._job_id += 1
        if process is not None:
            process.kill()
            process.wait()

    def _start_process(self) -> None:
        # `multiprocessing` would run a user's script again. -P keeps a directory named `engine` in the working
        # directory from shadowing the package.
        command = [sys.executable, "-P", "-m", PROCESS_MODULE]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            # The engine uses one BLAS thread, but the others would busy-wait while the page is loading.
            "OPENBLAS_NUM_THREADS": "1",
        }
        # Ctrl+C does not reach another process group. In another POSIX session, Linux would ignore its niceness.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, process_group=0
        )
        self._process = process
        self._send_queue = queue.SimpleQueue()
        threading.Thread(target=self._send_packets, args=(process.stdin, self._send_queue), daemon=True).start()
        threading.Thread(target=self._receive_packets, args=(process, self._send_queue), daemon=True).start()

    def _send_packets(self, stream: IO[bytes], send_queue: _SendQueue) -> None:
        with suppress(OSError), stream:
            for packet in iter(send_queue.get, None):
                try:
                    write_packet(stream, packet)
                except OSError:
                    raise
                except Exception as error:
                    # An argument cannot be pickled. The previous job must still be cancelled.
                    assert isinstance(packet, JobSubmitted)
                    self._received.put(TracebackReported(traceback.format_exc()))
                    self._received.put(JobOutput(packet.job_id, JobFailed(format_error(error))))
                    write_packet(stream, JobSubmitted(job_id=packet.job_id, job=do_nothing, args=(), kwargs={}))

    def _receive_packets(self, process: subprocess.Popen[bytes], send_queue: _SendQueue) -> None:
        assert process.stdout is not None
        try:
            with process.stdout:
                for packet in read_packets(process.stdout):
                    self._handle_packet(packet, process, send_queue)
        finally:
            self._scheduler.release_slot(process)
            send_queue.put(None)
            process.wait()
            if process is self._process:
                self._received.put(JobOutput(self._job_id, JobFailed(PROCESS_EXIT_ERROR)))

    def _handle_packet(
        self, packet: ParentPacket | ChildPacket, process: subprocess.Popen[bytes], send_queue: _SendQueue
    ) -> None:
        match packet:
            case JobOutput() | TracebackReported():
                self._received.put(packet)
            case TimeSliceReleased():
                self._scheduler.release_slot(process)
            case TimeSliceRequested(job_id):
                self._scheduler.release_slot(process)
                blocked_output = JobOutput(job_id, ActivityChanged(BLOCKED_ACTIVITY))
                if self._scheduler.acquire_slot(process, lambda: self._received.put(blocked_output)):
                    self._received.put(JobOutput(job_id, ActivityChanged(WORKING_ACTIVITY)))
                send_queue.put(TimeSliceGranted())
