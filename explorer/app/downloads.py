"""Sending a session's files to the browser, and the files that the header offers."""

from functools import partial
from typing import TYPE_CHECKING

from engine.core.types import Progress
from explorer.components.file_transfer import FileChunk, FileDownloader
from explorer.session.dispatcher import Scope
from explorer.session.downloads import DownloadQueue
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views.downloads import write_to_bytes
from explorer.workers.background_tasks import TaskMessages
from explorer.workers.messages import ActivityChanged, TaskResult

if TYPE_CHECKING:
    from engine.runs.run import Run

RUN_FILE_NAME = "fit.grain"
PAGE_FILE_NAME = "fit.html"


def create_downloader(session: Session) -> FileDownloader:
    def acknowledge_chunk(file_id: str, received_size: int) -> None:
        with session.handle_action():
            session.downloads.acknowledge_chunk(file_id, received_size)

    downloader = FileDownloader(acknowledge_chunk)

    def send_chunk() -> None:
        chunk = session.downloads.chunk
        if chunk is None:
            downloader.clear_chunk()
            return
        file_chunk = FileChunk(
            file_name=chunk.file_name, file_size=chunk.file_size, offset=chunk.offset, content=chunk.content
        )
        downloader.send_chunk(chunk.file_id, file_chunk)

    session.subscribe(send_chunk, DownloadQueue.chunk, requires=Requirement.NOTHING, scope=Scope.SESSION)
    return downloader


def download_run(session: Session) -> None:
    session.require_run()
    session.downloads.enqueue_file(RUN_FILE_NAME, partial(write_to_bytes, RUN_FILE_NAME, session.get_result().save))


def download_static_page(session: Session) -> None:
    session.require_run()
    enqueue_page = partial(session.downloads.enqueue_content, PAGE_FILE_NAME)
    session.start_background_task(enqueue_page, _render_static_page, session.get_result())


def _render_static_page(progress: Progress, run: Run) -> TaskMessages[bytes]:
    from explorer.app.static.page import render_html

    yield ActivityChanged("Writing the page…")
    yield TaskResult(render_html(run).encode())
