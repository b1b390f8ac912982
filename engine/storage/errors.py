"""The two ways in which a run file can be unreadable. Any other exception while loading is a bug, and propagates."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.errors import InputError
from engine.core.types import FilePath


class DamagedArchiveError(Exception):
    """The bytes are not a valid ZIP archive of JSON documents and NumPy arrays."""


class SchemaError(Exception):
    """The archive is intact, but a value differs from what its format version specifies."""


@contextmanager
def translate_storage_errors(path: FilePath) -> Iterator[None]:
    try:
        yield
    except DamagedArchiveError as error:
        raise InputError(f"Cannot open {path}: it is damaged, or is not a Grainscope run file ({error}).") from error
    except SchemaError as error:
        raise InputError(f"Cannot open {path}: it does not follow the run file schema ({error}).") from error
