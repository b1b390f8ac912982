"""Uploads and downloads in chunks. Each chunk is acknowledged before the next is sent."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import param
from panel.custom import JSComponent
from panel.models.esm import DataEvent

from explorer.components.resources import STYLESHEET, read_scripts


@dataclass(frozen=True, kw_only=True)
class FileChunk:
    file_name: str
    """In an upload this comes from the browser, and is not safe to use as a path."""
    file_size: int
    offset: int
    content: bytes


class FileUploader(JSComponent):
    """A drop zone that also opens the browser's file picker."""

    caption = param.String()
    acknowledgement = param.Dict({}, doc="Has `isAccepted`, and a `sequenceNumber` that makes each one a change.")

    _esm = read_scripts("dom", "file_uploader")
    _stylesheets: ClassVar[list[str]] = [STYLESHEET]

    def __init__(self, handle_chunk: Callable[[FileChunk], bool], **options: object) -> None:
        """If `handle_chunk` returns False or raises, the browser abandons the files that were selected together."""
        super().__init__(**options)
        self._chunk_handler = handle_chunk
        self.on_msg(self._receive_chunk)

    def _receive_chunk(self, event: DataEvent) -> None:
        is_accepted = False
        try:
            chunk = FileChunk(
                file_name=event.data["fileName"],
                file_size=event.data["fileSize"],
                offset=event.data["offset"],
                content=base64.b64decode(event.data["content"]),
            )
            is_accepted = self._chunk_handler(chunk)
        finally:
            sequence_number = self.acknowledgement.get("sequenceNumber", 0) + 1
            self.acknowledgement = {"isAccepted": is_accepted, "sequenceNumber": sequence_number}


class FileDownloader(JSComponent):
    """An invisible component that assembles chunks, and makes the browser save each complete file."""

    chunk = param.Dict({})

    _esm = read_scripts("dom", "file_downloader")

    def __init__(self, handle_acknowledgement: Callable[[str, int], None]) -> None:
        """`handle_acknowledgement` takes a file's ID, and the number of its bytes that the browser has."""
        super().__init__(width=0, height=0, margin=0)
        self.on_msg(lambda event: handle_acknowledgement(event.data["fileId"], event.data["receivedSize"]))

    def send_chunk(self, file_id: str, chunk: FileChunk) -> None:
        self.chunk = {
            "fileId": file_id,
            "fileName": chunk.file_name,
            "fileSize": chunk.file_size,
            "offset": chunk.offset,
            "content": chunk.content,
        }

    def clear_chunk(self) -> None:
        """Call this when a download is complete or cancelled. The browser discards an incomplete file."""
        self.chunk = {}
