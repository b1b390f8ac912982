"""A session's uploaded files, in its own temporary directory."""

import filecmp
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from engine.core.errors import InputError

BYTES_PER_GB = 10**9
MAX_TOTAL_SIZE = 4 * BYTES_PER_GB
MAX_FILE_COUNT = 200


class UploadStore:
    """Chunks are written straight to disk, so memory use does not depend on the size of a file.

    A batch is the set of files that are opened together. Browsers send no directory names, so rep1/traj.xtc and
    rep2/traj.xtc have the same name. The nth file of a name is therefore stored as BATCH/n/NAME.
    """

    def __init__(self) -> None:
        self._temporary_directory = tempfile.TemporaryDirectory(prefix="grainscope-")
        self._root = Path(self._temporary_directory.name)
        self._batch_directory = Path(tempfile.mkdtemp(dir=self._root))
        self.paths: list[Path] = []
        """The complete files of the current batch."""

    def write_chunk(self, *, file_name: str, file_size: int, offset: int, content: bytes) -> None:
        """A complete file is dropped if the batch has one with the same name and content."""
        name = _sanitize_file_name(file_name)
        same_name_paths = [path for path in self.paths if path.name == name]
        path = self._batch_directory / str(len(same_name_paths) + 1) / name
        end_offset = offset + len(content)
        self._check_limits(path, max(file_size, end_offset))
        try:
            path.parent.mkdir(exist_ok=True)
            with path.open("ab" if offset else "wb") as file:
                if file.tell() != offset:
                    raise InputError(f"A chunk of {name} is missing. Upload the file again.")
                file.write(content)
        except OSError as error:
            raise InputError(f"Cannot store {name}: {error.strerror}.") from error
        if end_offset < file_size:
            return
        if any(filecmp.cmp(path, other, shallow=False) for other in same_name_paths):
            path.unlink()
        else:
            self.paths.append(path)

    def list_labels(self) -> list[str]:
        return [self.strip_directory(str(path)) for path in self.paths]

    def start_batch(self, retained_paths: Collection[Path]) -> None:
        """Begin an empty batch, and delete the earlier ones that contain none of `retained_paths`."""
        for directory in self._root.iterdir():
            if not any(path.is_relative_to(directory) for path in retained_paths):
                shutil.rmtree(directory)
        self._batch_directory = Path(tempfile.mkdtemp(dir=self._root))
        self.paths = []

    def strip_directory(self, text: str) -> str:
        """Shorten the paths of the current batch in a message to the names that the user knows."""
        return text.replace(f"{self._batch_directory}/1/", "").replace(f"{self._batch_directory}/", "")

    def close(self) -> None:
        self._temporary_directory.cleanup()

    def _check_limits(self, path: Path, file_size: int) -> None:
        stored_size = sum(other.stat().st_size for other in self._root.glob("*/*/*") if other != path)
        if stored_size + file_size > MAX_TOTAL_SIZE or len(self.paths) >= MAX_FILE_COUNT:
            limits = f"{MAX_TOTAL_SIZE // BYTES_PER_GB} GB and {MAX_FILE_COUNT} files"
            raise InputError(f"Uploads are limited to {limits} in all.")


def _sanitize_file_name(file_name: str) -> str:
    """Keep only the last component of the browser's name, with either path separator."""
    return PureWindowsPath(file_name.replace("\0", "")).name.strip(". ") or "file"
