"""Recognising a run's input files by their content, so that no output replaces one."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engine.core.errors import InputError
from engine.core.types import FilePath

# A header may hold a frame count, which changes while the simulation continues.
SKIPPED_HEADER_SIZE = 512
MAX_HASHED_SIZE = 1 << 20


@dataclass(frozen=True)
class InputFingerprint:
    """It matches the file after a move, a rename or an append, and does not reveal its directory."""

    name: str
    size: int = 0
    digest: str = ""
    """Empty if only the name is known."""

    def matches(self, path: Path) -> bool:
        if not self.digest:
            return self.name in (path.name, path.resolve().name)
        return path.stat().st_size >= self.size and _compute_digest(path, self.size) == self.digest


def compute_fingerprints(paths: Iterable[Path]) -> tuple[InputFingerprint, ...]:
    sizes = {path: path.stat().st_size for path in paths if os.access(path, os.R_OK)}
    return tuple(InputFingerprint(path.name, size, _compute_digest(path, size)) for path, size in sizes.items() if size)


def require_not_input(path: FilePath, inputs: Iterable[InputFingerprint]) -> None:
    target = Path(path)
    if not (target.is_file() and os.access(target, os.R_OK)):
        return
    for fingerprint in inputs:
        if fingerprint.matches(target):
            raise InputError(f"Cannot write {target}: it is this run's input {fingerprint.name}. Choose another name.")


def _compute_digest(path: Path, size: int) -> str:
    """Hash at most `MAX_HASHED_SIZE` of the first `size` bytes, after the header."""
    start = SKIPPED_HEADER_SIZE if size > 2 * SKIPPED_HEADER_SIZE else 0
    with path.open("rb") as file:
        file.seek(start)
        return hashlib.sha256(file.read(min(size - start, MAX_HASHED_SIZE))).hexdigest()
