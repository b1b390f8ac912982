"""Structures and other files for the browser to save. A worker imports this module, so it imports no GUI library."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.types import Progress
from explorer.workers.background_tasks import TaskMessages
from explorer.workers.messages import ActivityChanged, TaskResult

if TYPE_CHECKING:
    import mdtraj as md

    from explorer.session.session import Session

# Writing this many takes about a tenth of a second.
MAX_IN_PROCESS_POSITION_COUNT = 20_000


def download_structures(
    session: Session, file_name: str, create_frames: Callable[[], md.Trajectory], *, position_count: int
) -> None:
    """`position_count` is frames × atoms. A worker writes a large file, so `create_frames` must be picklable."""
    enqueue_content = partial(session.downloads.enqueue_content, file_name)
    if position_count <= MAX_IN_PROCESS_POSITION_COUNT:
        enqueue_content(_serialize_frames(file_name, create_frames()))
    else:
        session.start_background_task(enqueue_content, _serialize_frames_in_worker, file_name, create_frames)


def write_to_bytes(file_name: str, write_file: Callable[[Path], object]) -> bytes:
    """Return the content that `write_file` writes to a temporary file of that name."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, file_name)
        write_file(path)
        return path.read_bytes()


def _serialize_frames_in_worker(
    progress: Progress, file_name: str, create_frames: Callable[[], md.Trajectory]
) -> TaskMessages[bytes]:
    yield ActivityChanged(f"Writing {file_name}…")
    yield TaskResult(_serialize_frames(file_name, create_frames()))


def _serialize_frames(file_name: str, frames: md.Trajectory) -> bytes:
    from engine.data.writers.frames import write_frames

    return write_to_bytes(file_name, partial(write_frames, frames))
