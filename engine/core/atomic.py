"""Writing files atomically: the target is either replaced completely or left unchanged."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.core.errors import InputError
from engine.core.termination import unwind_on_termination
from engine.core.types import FilePath


def check_output_path(path: FilePath, inputs: Iterable[FilePath] = ()) -> Path:
    """Reject, before any long computation, a path that is not writable or is one of `inputs`."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a directory.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {target}: it is not a regular file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: the directory {target.parent} does not exist.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {target}: permission denied.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"Cannot write {target}: it is also an input. Choose another name.")
    return target


@contextmanager
def write_atomically(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the target's extension. It replaces the target once the block has succeeded."""
    target = check_output_path(path)
    destination = target.resolve()
    try:
        with (
            unwind_on_termination(),
            tempfile.TemporaryDirectory(dir=destination.parent, prefix=".grainscope-") as directory,
        ):
            temporary_path = Path(directory, target.name.lower())
            yield temporary_path
            with temporary_path.open("rb+") as file:
                os.fsync(file.fileno())
            if destination.exists():
                temporary_path.chmod(destination.stat().st_mode)
            temporary_path.replace(destination)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error


def write_text(path: FilePath, text: str) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")
