"""The packets that a `Worker` and its process exchange over two pipes. No other process sends them pickles."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Concatenate

from engine.core.types import Progress
from explorer.workers.messages import Message

type Job[**Parameters] = Callable[Concatenate[Progress, Parameters], Iterator[Message]]
"""A generator function at the top level of an importable module. It can be cancelled wherever it yields or reports."""


@dataclass(frozen=True, eq=False)
class JobSubmitted:
    """To the process. It cancels the previous job."""

    job_id: int
    job: Job[...]
    args: tuple[object, ...]
    kwargs: dict[str, object]


@dataclass(frozen=True)
class TimeSliceGranted:
    """To the process, in reply to `TimeSliceRequested`."""


@dataclass(frozen=True, eq=False)
class JobOutput:
    """From the process."""

    job_id: int
    message: Message


@dataclass(frozen=True)
class TimeSliceRequested:
    """From the process, which gives up its present time slice and blocks until the next is granted."""

    job_id: int


@dataclass(frozen=True)
class TimeSliceReleased:
    """From the process, when a job has ended."""


@dataclass(frozen=True)
class TracebackReported:
    """From the process. The parent prints it, since a notebook shows only the parent's `sys.stderr`."""

    text: str


type ParentPacket = JobSubmitted | TimeSliceGranted
type ChildPacket = JobOutput | TimeSliceRequested | TimeSliceReleased | TracebackReported


def write_packet(stream: IO[bytes], packet: ParentPacket | ChildPacket) -> None:
    """A packet that cannot be pickled raises before anything is written."""
    stream.write(pickle.dumps(packet, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def read_packets(stream: IO[bytes]) -> Iterator[ParentPacket | ChildPacket]:
    """Stop at the end of the stream, which may be inside a packet if the writer was killed."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def do_nothing(progress: Progress) -> Iterator[Message]:
    """The job that replaces a cancelled one."""
    yield from ()
