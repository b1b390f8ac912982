"""Random access to the frames of a text trajectory, in the memory of one frame."""

import re
import tempfile
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from engine.core.types import Array
from engine.data.readers.base import FrameBlock, FrameReader

GROMACS_TIME = re.compile(r"\bt=\s*(-?\d[\d.]*(?:e[-+]?\d+)?)")
GROMACS_STEP = re.compile(r"\bstep=\s*(\d+)")

type Lines = list[str]
type Timestamp = tuple[float, float]
"""A frame's time in ps and its step. Each is NaN if the file does not record it."""


def open_text_frames(
    path: Path,
    read_frame: Callable[[Iterator[str]], Lines],
    parse_frame: Callable[[Lines], FrameBlock],
    parse_timestamp: Callable[[Lines], Timestamp] = lambda lines: (np.nan, np.nan),
) -> FrameReader:
    """`read_frame` consumes one frame. It returns [] at the end of the file, and raises EOFError within a frame."""
    offsets: list[int] = []
    timestamps = array("d")
    first_frame: Lines = []
    is_truncated = False
    with open_text(path) as file:
        lines = iter(file.readline, "")
        while True:
            offset = file.tell()
            try:
                frame = read_frame(lines)
            except EOFError:
                is_truncated = True
                break
            first_frame = first_frame or frame
            is_truncated = bool(frame) and _is_cut_off(frame[-1], first_frame[-1])
            if is_truncated or not frame:
                break
            offsets.append(offset)
            timestamps.extend(parse_timestamp(frame))

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        with open_text(path) as file:
            for index in indices.tolist():
                file.seek(offsets[index])
                yield parse_frame(read_frame(iter(file.readline, "")))

    times, steps = (None if np.isnan(values).any() else values for values in np.reshape(timestamps, (-1, 2)).T)
    return FrameReader(len(offsets), read_blocks, times=times, steps=steps, is_truncated=is_truncated)


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def read_lines(lines: Iterator[str], count: int) -> Lines:
    result = list(islice(lines, count))
    if len(result) < count:
        raise EOFError(f"it ends after {len(result):,} of a frame's {count:,} lines")
    return result


def parse_fixed_width(text: str, width: int) -> Array:
    if len(text) % width:
        raise ValueError("a line of coordinates is too short")
    return np.frombuffer(text.encode("ascii"), f"S{width}").astype(float)


def search_number(pattern: re.Pattern[str], text: str) -> float:
    """The first group of the match, or NaN."""
    match = pattern.search(text)
    return float(match[1]) if match else np.nan


def parse_gromacs_title(title: str) -> Timestamp:
    return search_number(GROMACS_TIME, title), search_number(GROMACS_STEP, title)


@contextmanager
def write_excerpt(lines: Lines, extension: str) -> Iterator[str]:
    """A temporary file with these lines, for a library that reads only whole files."""
    with tempfile.TemporaryDirectory(prefix="grainscope-") as directory:
        path = Path(directory, f"excerpt{extension}")
        path.write_text("".join(lines), encoding="ascii", errors="replace")
        yield str(path)


def _is_cut_off(line: str, complete_line: str) -> bool:
    """Whether a line without a terminator has fewer fields or decimals than its counterpart in the first frame."""
    if line.endswith("\n"):
        return False
    fields = line.split()
    expected_fields = complete_line.split()
    if len(fields) != len(expected_fields):
        return len(fields) < len(expected_fields)
    return _count_decimals(fields[-1]) < _count_decimals(expected_fields[-1])


def _count_decimals(number: str) -> int:
    _, _, decimals = number.partition(".")
    return len(decimals)
