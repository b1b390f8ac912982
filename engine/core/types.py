"""Type aliases shared by the whole engine."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
FilePath = str | PathLike[str]
Interval = tuple[float, float]
Bins = tuple[float, float, int]
"""The lowest edge, the highest edge and the number of bins."""

Progress = Callable[[str, int, int | None], None]
"""Called with the task's name, the completed count and the total count, which is None if unknown."""

type JsonValue = bool | int | float | str | Sequence[JsonValue] | Mapping[str, JsonValue] | None
type Summary = dict[str, JsonValue]
"""What `info` reports. The keys are part of the public interface."""


def ignore_progress(task: str, completed_count: int, total_count: int | None) -> None:
    """The default `Progress`, for callers that show no progress bar."""
