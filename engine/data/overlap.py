"""Whether two series of frames belong to one simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from engine.core.types import Array
from engine.data.progression import Progression
from engine.data.readers.base import FrameBlock
from engine.geometry import periodic

# XTC, GRO and PDB round positions to 0.001 nm or finer.
POSITION_TOLERANCE_NM = 0.0011
# Times are often stored in single precision.
RELATIVE_TIME_TOLERANCE = 4e-7
CLOCK_TOLERANCE_IN_FRAMES = 0.02
SAMPLED_INTERVAL_COUNT = 100
MAX_GAP_IN_FRAMES = 1.5
# A restart repeats the time since its last checkpoint. Two replicas with different start times overlap far more.
MAX_RESTART_OVERLAP_FRACTION = 0.5


class Relation(Enum):
    UNRELATED = auto()
    IDENTICAL = auto()
    """The frames at common times are equal."""
    RESTART = auto()
    """The later series continues the earlier one, whose frames from that time on are superseded."""


@dataclass(frozen=True, eq=False)
class FrameSeries:
    indices: Array
    clock: Array | None
    """The ascending time or step of each frame, if known."""
    read_frame: Callable[[int], FrameBlock]
    """Reads the frame with one of `indices`."""

    def __len__(self) -> int:
        return len(self.indices)

    def read_frame_at(self, offset: int) -> FrameBlock:
        """`offset` counts from the start of this series."""
        return self.read_frame(int(self.indices[offset]))


def relate_by_clock(earlier: FrameSeries, later: FrameSeries) -> Relation:
    if earlier.clock is None or later.clock is None:
        return Relation.UNRELATED
    matches = match_clocks(earlier.clock, later.clock)
    common = np.flatnonzero(matches >= 0)

    def is_equal_at(rank: int) -> bool:
        return is_same_frame(earlier.read_frame_at(matches[common[rank]]), later.read_frame_at(common[rank]))

    is_start_later = later.clock[0] > earlier.clock[0] + compute_clock_tolerance(later.clock)
    # Replicas often share their first frame.
    is_informative = len(common) > 1 or is_start_later or min(len(earlier), len(later)) == 1
    if len(common) and is_informative and is_equal_at(-1) and is_equal_at(len(common) // 2):
        return Relation.IDENTICAL
    if not is_start_later:
        return Relation.UNRELATED
    overlap = earlier.clock[-1] - later.clock[0]
    interval = max(_compute_interval(earlier.clock), _compute_interval(later.clock)) or np.inf
    is_short_overlap = overlap <= MAX_RESTART_OVERLAP_FRACTION * min(np.ptp(earlier.clock), np.ptp(later.clock))
    is_restart = overlap >= -MAX_GAP_IN_FRAMES * interval and (is_short_overlap or (len(common) and is_equal_at(0)))
    return Relation.RESTART if is_restart else Relation.UNRELATED


def count_repeated_frames(earlier: FrameSeries, later: FrameSeries, start: int) -> int:
    """How many of the first frames of `later` repeat those of `earlier` from the offset `start` on."""
    count = min(len(earlier) - start, len(later))
    offsets = dict.fromkeys((count - 1, count // 2, 0))
    is_repeated = all(
        is_same_frame(earlier.read_frame_at(start + offset), later.read_frame_at(offset)) for offset in offsets
    )
    return count if is_repeated else 0


def is_same_frame(first: FrameBlock, second: FrameBlock) -> bool:
    return bool(compare_frames(first, second).all())


def compare_frames(frames: FrameBlock, frame: FrameBlock) -> Array:
    """Which of `frames` equal the single `frame`, up to rounding and to its periodic images."""
    offsets = frames.positions - frame.positions
    if frame.boxes is not None:
        offsets -= periodic.compute_lattice_shifts(offsets, frame.boxes)
    return np.abs(offsets).max(axis=(1, 2)) <= POSITION_TOLERANCE_NM


def match_clocks(reference: Array, clock: Array) -> Array:
    """For each value of `clock`, the index of the equal value in the ascending `reference`, or −1."""
    tolerance = min(compute_clock_tolerance(reference), compute_clock_tolerance(clock))
    tolerances = tolerance + RELATIVE_TIME_TOLERANCE * np.abs(clock)
    above = np.searchsorted(reference, clock).clip(max=len(reference) - 1)
    below = (above - 1).clip(min=0)
    nearest = np.where(np.abs(reference[below] - clock) < np.abs(reference[above] - clock), below, above)
    return np.where(np.abs(reference[nearest] - clock) <= tolerances, nearest, -1)


def compute_clock_tolerance(clock: Array) -> float:
    return CLOCK_TOLERANCE_IN_FRAMES * _compute_interval(clock)


def split_at_resets(clock: Array) -> list[slice]:
    """The longest spans in which the clock ascends."""
    if isinstance(clock, Progression):
        return [slice(0, len(clock))]
    bounds = [0, *(np.flatnonzero(clock[1:] <= clock[:-1]) + 1).tolist(), len(clock)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def _compute_interval(clock: Array) -> float:
    return float(np.median(np.diff(clock[: SAMPLED_INTERVAL_COUNT + 1]))) if len(clock) > 1 else 0.0
