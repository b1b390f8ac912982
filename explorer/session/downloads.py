"""Files for the browser to save. A thread writes them and they are sent in chunks, so that none blocks the page."""

import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from explorer.session.dispatcher import Published, UpdateDispatcher

CHUNK_SIZE = 2_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class DownloadChunk:
    file_id: str
    file_name: str
    file_size: int
    offset: int
    content: bytes


@dataclass(frozen=True)
class _Download:
    file_name: str
    content: Future[bytes]
    file_id: str = field(default_factory=lambda: uuid.uuid4().hex)


class DownloadQueue:
    """Sends one file at a time, and each chunk once the browser has acknowledged the previous one."""

    chunk: Published[DownloadChunk | None] = Published(None)
    """The chunk that the browser has yet to acknowledge."""
    activity: Published[str] = Published("")

    def __init__(self, dispatcher: UpdateDispatcher) -> None:
        self.dispatcher = dispatcher
        self._downloads: deque[_Download] = deque()
        self._writer = ThreadPoolExecutor(max_workers=1)

    @property
    def is_busy(self) -> bool:
        """Whether the status line shows a download."""
        return bool(self.activity)

    def enqueue_file(self, file_name: str, create_content: Callable[[], bytes]) -> None:
        """`create_content` is called on another thread."""
        self._downloads.append(_Download(file_name, self._writer.submit(create_content)))

    def enqueue_content(self, file_name: str, content: bytes) -> None:
        self.enqueue_file(file_name, lambda: content)

    def poll_writer(self) -> None:
        """Start to send the next file if it is written. An exception from writing it is raised here."""
        if not self._downloads or self.chunk is not None:
            return
        download = self._downloads[0]
        if not download.content.done():
            self.activity = f"Writing {download.file_name}…"
        elif error := download.content.exception():
            self._remove_first()
            raise error
        else:
            self._send_chunk(offset=0)

    def acknowledge_chunk(self, file_id: str, received_size: int) -> None:
        """The browser has `received_size` bytes of that file."""
        if self.chunk is None or self.chunk.file_id != file_id:
            return
        if received_size < self.chunk.file_size:
            self._send_chunk(offset=received_size)
        else:
            self._remove_first()

    def cancel_all(self) -> None:
        while self._downloads:
            self._remove_first()

    def _send_chunk(self, offset: int) -> None:
        download = self._downloads[0]
        content = download.content.result()
        self.chunk = DownloadChunk(
            file_id=download.file_id,
            file_name=download.file_name,
            file_size=len(content),
            offset=offset,
            content=content[offset : offset + CHUNK_SIZE],
        )
        has_several_chunks = len(content) > CHUNK_SIZE
        self.activity = f"Sending {download.file_name}… {offset / len(content):.0%}" if has_several_chunks else ""

    def _remove_first(self) -> None:
        self._downloads.popleft().content.cancel()
        self.chunk = None
        self.activity = ""
