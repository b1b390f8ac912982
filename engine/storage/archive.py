"""The container of a run: a ZIP archive of JSON documents and NumPy arrays. Nothing in it is pickled."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from engine.core.atomic import write_atomically
from engine.core.errors import InputError, require_file
from engine.core.types import Array, FilePath, JsonValue, Summary
from engine.storage.errors import DamagedArchiveError, SchemaError, translate_storage_errors

FORMAT_NAME = "grainscope-run"
FORMAT_VERSION = 2
MANIFEST_NAME = "manifest.json"
DOCUMENT_NAME = "run.json"

MAX_UNPACKED_SIZE = 8 * 10**9
# Only the documents are compressed when a run is saved. A file may unpack to this multiple of its size, or this size.
MAX_COMPRESSION_RATIO = 100
MIN_UNPACKED_SIZE_LIMIT = 20_000_000
MAX_DOCUMENT_SIZES = {MANIFEST_NAME: 2_000_000, DOCUMENT_NAME: 64_000_000}
# Parsed, each JSON value takes up to 70 bytes. The topology of 300,000 atoms has under 4 million.
MAX_JSON_VALUE_COUNT = 5_000_000

# What zipfile, json and numpy.load raise for invalid bytes. RuntimeError covers encryption and deep nesting.
PARSER_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TokenError, ValueError)


def write_archive(path: FilePath, summary: Summary, document: JsonValue, arrays: Sequence[Array]) -> None:
    manifest = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "summary": summary}
    contents = {MANIFEST_NAME: json.dumps(manifest).encode(), DOCUMENT_NAME: json.dumps(document).encode()}
    for name, content in contents.items():
        _check_document_size(f"Cannot write {path}", name, content)
    with write_atomically(path) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
        # Each member keeps ZIP's default date, so that equal runs give equal files.
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        for index, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(_get_array_name(index)), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


class RunArchive:
    """An open run file whose size, manifest and checksums have been verified."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path = path
        self._archive = archive
        self._loaded_array_indices: set[int] = set()
        self._check_members()
        match self._read_json(MANIFEST_NAME):
            case {"format": str(name), "version": int(version)} if name == FORMAT_NAME and version > FORMAT_VERSION:
                raise InputError(
                    f"{path} was saved by a newer Grainscope (format {version}; "
                    f"this one reads up to {FORMAT_VERSION}). Upgrade to open it."
                )
            case {"format": str(name), "version": int(version), "summary": dict(summary)} if name == FORMAT_NAME:
                self.format_version = version
                self.summary: Summary = summary
            case _:
                raise DamagedArchiveError(f"{MANIFEST_NAME} is not that of a run")
        with _translate_parser_errors():
            damaged_name = archive.testzip()
        if damaged_name is not None:
            raise DamagedArchiveError("a checksum is wrong")

    def read_document(self) -> JsonValue:
        return self._read_json(DOCUMENT_NAME)

    def read_array(self, index: int) -> Array:
        # Many references to one array would multiply its memory.
        if index in self._loaded_array_indices:
            raise SchemaError(f"array {index} is referenced twice")
        self._loaded_array_indices.add(index)
        name = _get_array_name(index)
        with _translate_parser_errors(), self._archive.open(name) as member:
            # NumPy allocates what the header declares before it reads any data.
            is_version_1 = np.lib.format.read_magic(member) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if is_version_1 else np.lib.format.read_array_header_2_0
            shape, _, dtype = read_header(member)
            if math.prod(shape) * max(dtype.itemsize, 1) > self._archive.getinfo(name).file_size:
                raise DamagedArchiveError(f"{name} is shorter than its header declares")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    def _check_members(self) -> None:
        members = self._archive.infolist()
        unpacked_size = sum(member.file_size for member in members)
        if unpacked_size > MAX_UNPACKED_SIZE:
            raise InputError(f"Cannot open {self._path}: run files are limited to {MAX_UNPACKED_SIZE // 10**9} GB.")
        if unpacked_size > max(MAX_COMPRESSION_RATIO * self._path.stat().st_size, MIN_UNPACKED_SIZE_LIMIT):
            raise InputError(
                f"Cannot open {self._path}: a run file is limited to {MAX_COMPRESSION_RATIO} times its packed size."
            )
        # Python decompresses other methods without a bound.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise DamagedArchiveError("a member has an unsupported compression method")

    def _read_json(self, name: str) -> JsonValue:
        with _translate_parser_errors(), self._archive.open(name) as member:
            content = member.read(MAX_DOCUMENT_SIZES[name] + 1)
        _check_document_size(f"Cannot open {self._path}", name, content)
        with _translate_parser_errors():
            return json.loads(content)


@contextmanager
def open_archive(path: FilePath) -> Iterator[RunArchive]:
    """Within the block, `DamagedArchiveError` and `SchemaError` become `InputError`."""
    file_path = require_file(path)
    with translate_storage_errors(file_path):
        with _translate_parser_errors():
            archive = zipfile.ZipFile(file_path)
        with archive:
            yield RunArchive(file_path, archive)


def info(path: FilePath) -> Summary:
    """Read the summary of a run file, without loading its model.

    Parameters
    ----------
    path : str or os.PathLike
        The run file.

    Returns
    -------
    dict
        `Run.info` as it was when the file was saved, with the ``grainscope`` version and the ``format_version``.

    Raises
    ------
    InputError
        If the file is damaged, exceeds a size limit, or has a newer format.
    """
    with open_archive(path) as archive:
        return archive.summary | {"format_version": archive.format_version}


@contextmanager
def _translate_parser_errors() -> Iterator[None]:
    """Encloses only calls into the libraries that parse bytes, so that it cannot mask a bug in this project."""
    try:
        yield
    except PARSER_ERRORS as error:
        raise DamagedArchiveError(" ".join(str(error).split())[:120].rstrip(".") or type(error).__name__) from error


def _get_array_name(index: int) -> str:
    return f"arrays/{index}.npy"


def _check_document_size(message_prefix: str, name: str, content: bytes) -> None:
    if len(content) > MAX_DOCUMENT_SIZES[name]:
        raise InputError(f"{message_prefix}: its {name} is limited to {MAX_DOCUMENT_SIZES[name] // 10**6} MB.")
    if sum(map(content.count, b",[{")) > MAX_JSON_VALUE_COUNT:
        raise InputError(f"{message_prefix}: its {name} is limited to {MAX_JSON_VALUE_COUNT:,} values.")
