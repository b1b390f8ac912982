"""The error for invalid input, and the checks that raise it.

A message names a parameter by its Python keyword in backticks, as `bias_unit` or `model=vae`.
Each front end replaces these through `rename_parameters`: the command with its flags, and the page with its labels.
"""

import math
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

from engine.core.types import Array, FilePath

PARAMETER_REFERENCE = re.compile(r"`(?P<name>[a-z][a-z0-9_]*)(?:=(?P<value>[^`]*))?`")
MAX_SEED = 2**63 - 1

type ParameterFormatter = Callable[[str, str | None], str | None]
"""Maps a keyword, and its value if there is one, to the text that an interface shows. None keeps the keyword."""


class InputError(ValueError):
    """Invalid input: an argument, a setting, or a file that cannot be read or written.

    The message names the cause. Parameters appear in it by their Python keywords, in backticks.

    Attributes
    ----------
    parameters : tuple of str
        The keywords that the message names.
    """

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(match["name"] for match in PARAMETER_REFERENCE.finditer(str(self))))


class FileContentError(Exception):
    """Why a file cannot be read. `translate_read_errors` adds the user's path, since a reader may see only a copy."""


def rename_parameters(text: str, format_parameter: ParameterFormatter) -> str:
    """Replace each parameter reference in a message, a note or a help text."""
    return PARAMETER_REFERENCE.sub(lambda match: format_parameter(match["name"], match["value"]) or match[0], text)


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    """`name` is a noun or a parameter reference."""
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def require_between(subject: str, value: float, minimum: float, maximum: float, unit: str = "") -> None:
    """`subject` starts the message: a parameter reference, or a phrase such as "The number of frames"."""
    if not minimum <= value <= maximum:
        expected = f"between {minimum:,} and {maximum:,} {unit}".rstrip()
        raise InputError(f"{subject} must be {expected}, not {value:,}.")


def require_positive(subject: str, value: float, unit: str = "") -> None:
    if not 0 < value < math.inf:
        expected = f"a positive number, in {unit}" if unit else "a positive number"
        raise InputError(f"{subject} must be {expected}, not {value}.")


def require_integer(subject: str, value: int, minimum: int, maximum: int) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"{subject} must be an integer, not {value!r}.")
    require_between(subject, value, minimum, maximum)


def require_seed(seed: int) -> None:
    require_integer("`seed`", seed, 0, MAX_SEED)


def require_shapes(shape: tuple[int, ...], **arrays: Array | None) -> None:
    for name, array in arrays.items():
        if array is not None and array.shape != shape:
            raise InputError(f"The array {name} has the shape {array.shape}, but {shape} is expected.")


def require_file(path: FilePath) -> Path:
    """Return the path of a readable, non-empty file."""
    file_path = Path(path).expanduser()
    with translate_read_errors(file_path):
        if not file_path.exists():
            raise InputError(f"Cannot read {file_path}: there is no such file.")
        if not file_path.is_file():
            raise InputError(f"Cannot read {file_path}: it is not a file.")
        with file_path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"Cannot read {file_path}: it is empty.")
    return file_path


@contextmanager
def translate_read_errors(path: Path) -> Iterator[None]:
    """Convert the exceptions of third-party parsers, which may be of any type, to `InputError`."""
    try:
        # Parsers also warn of conditions that are validated after reading.
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except FileContentError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: permission denied.") from error
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        cause = f"it is damaged, or not what its extension says ({detail})"
        raise InputError(f"Cannot read {path}: {cause}.") from error
