"""The order of frames in time: restart parts joined, replicas apart, and no frame twice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.overlap import (
    RELATIVE_TIME_TOLERANCE,
    FrameSeries,
    Relation,
    compare_frames,
    compute_clock_tolerance,
    count_repeated_frames,
    relate_by_clock,
    split_at_resets,
)
from engine.data.progression import create_progression
from engine.data.readers.base import FrameBlock
from engine.data.sources import FrameSequence

COMPARED_ATOM_COUNT = 128
MAX_COMPARED_SEGMENT_COUNT = 64
MAX_TAIL_MATCH_COUNT = 3
# The maximum number of atom positions that are read to find an overlap that the times do not show.
MAX_SEARCHED_POSITION_COUNT = 2_000_000


@dataclass(frozen=True, eq=False)
class Timeline:
    segments: list[Array]
    """For each continuous simulation, the indices of its frames in the input, in the order of time."""
    notes: tuple[str, ...] = ()

    @property
    def indices(self) -> Array:
        return np.concatenate(self.segments)

    def take_indices(self, timeline_indices: Array) -> Array:
        """`indices[timeline_indices]` for ascending `timeline_indices`, without computing all indices."""
        labels = self.get_segment_labels(timeline_indices)
        starts = np.cumsum([0, *map(len, self.segments)])
        return np.concatenate(
            [self.segments[label][timeline_indices[labels == label] - starts[label]] for label in np.unique(labels)]
        )

    def get_segment_labels(self, timeline_indices: Array) -> Array:
        """The segment of each of `indices[timeline_indices]`."""
        return np.searchsorted(np.cumsum([len(segment) for segment in self.segments]), timeline_indices, side="right")

    def apply_mask(self, mask: Array) -> Timeline:
        if mask.all():
            return self
        masks = np.split(mask, np.cumsum([len(segment) for segment in self.segments])[:-1])
        return replace(
            self,
            segments=[segment[is_kept] for segment, is_kept in zip(self.segments, masks, strict=True) if is_kept.any()],
        )


def build_timeline(sequence: FrameSequence, atom_count: int) -> Timeline:
    # The first atoms are usually the solute, and the others cover a system whose first atoms are frozen.
    atom_indices = np.unique(np.r_[:COMPARED_ATOM_COUNT, np.linspace(0, atom_count, COMPARED_ATOM_COUNT, dtype=int)])
    atom_indices = atom_indices[atom_indices < atom_count]

    @lru_cache(maxsize=16 * MAX_COMPARED_SEGMENT_COUNT)
    def read_frame(index: int) -> FrameBlock:
        return sequence.read_frames(np.array([index]), atom_indices)

    parts = _split_into_series(sequence, read_frame)
    segments: list[FrameSeries] = []
    search_length = max(MAX_SEARCHED_POSITION_COUNT // (atom_count * max(len(parts), 1)), 1)
    for part in parts:
        candidate_indices = _rank_predecessors(segments, part)
        if not _join_by_clock(segments, candidate_indices, part):
            tail = np.asarray(segments[-1].indices[-search_length:]) if segments else None
            if tail is None or not _join_by_content(
                segments, candidate_indices, part, sequence.read_frames(tail, atom_indices)
            ):
                segments.append(part)
    segments.sort(key=lambda segment: segment.indices[0])

    notes = []
    if duplicate_count := len(sequence) - sum(map(len, segments)):
        notes.append(f"Left out {duplicate_count:,} frames that a restart or a repeated file gives again.")
    if len(segments) > 1:
        notes.append(f"The frames form {len(segments):,} separate segments.")
    return Timeline([segment.indices for segment in segments] or [np.empty(0, dtype=int)], tuple(notes))


def compute_window_mask(sequence: FrameSequence, timeline: Timeline, begin: float | None, end: float | None) -> Array:
    """Which frames of the timeline lie from `begin` to `end` inclusive, in ps."""
    if begin is None and end is None:
        return np.broadcast_to(True, sum(map(len, timeline.segments)))
    times = sequence.get_times(timeline.indices)
    if times is None:
        path = next(path for path, reader in zip(sequence.paths, sequence.readers, strict=True) if reader.times is None)
        raise InputError(f"`begin` and `end` need the times of the frames, which {path} does not record.")
    low = -np.inf if begin is None else begin
    high = np.inf if end is None else end
    tolerances = RELATIVE_TIME_TOLERANCE * np.abs(times)
    mask = (times >= low - tolerances) & (times <= high + tolerances)
    if not mask.any():
        raise InputError(
            f"No frame lies from {low:g} to {high:g} ps. The frames run from {times.min():g} to {times.max():g} ps."
        )
    return mask


def _split_into_series(sequence: FrameSequence, read_frame: Callable[[int], FrameBlock]) -> list[FrameSeries]:
    """One series for each ascending stretch of each source's clock, in the order of their starts.

    The clock is the time or else the step, if every source records it. Without one, each source is a series.
    """
    has_times = all(reader.times is not None for reader in sequence.readers)
    has_steps = all(reader.steps is not None for reader in sequence.readers)
    parts = []
    for start, reader in zip(sequence.starts.tolist(), sequence.readers, strict=False):
        indices = create_progression(start, 1, reader.frame_count)
        clock = reader.times if has_times else reader.steps
        if clock is not None and (has_times or has_steps):
            parts += [FrameSeries(indices[span], clock[span], read_frame) for span in split_at_resets(clock)]
        else:
            parts.append(FrameSeries(indices, None, read_frame))
    return sorted(filter(len, parts), key=lambda part: 0 if part.clock is None else part.clock[0])


def _rank_predecessors(segments: list[FrameSeries], part: FrameSeries) -> list[int]:
    """Indices of the segments that `part` may continue. The one given just before it comes first."""
    distances = [int(part.indices[0]) - int(segment.indices[-1]) for segment in segments]
    order = sorted(range(len(segments)), key=lambda index: (distances[index] < 0, abs(distances[index])))
    return order[:MAX_COMPARED_SEGMENT_COUNT]


def _join_by_clock(segments: list[FrameSeries], candidate_indices: list[int], part: FrameSeries) -> bool:
    relations = {index: relate_by_clock(segments[index], part) for index in candidate_indices}
    for relation in (Relation.IDENTICAL, Relation.RESTART):
        for index in candidate_indices:
            if relations[index] is relation:
                segments[index] = _merge_by_clock(segments[index], part, relation)
                return True
    return False


def _merge_by_clock(segment: FrameSeries, part: FrameSeries, relation: Relation) -> FrameSeries:
    assert segment.clock is not None and part.clock is not None
    tolerance = compute_clock_tolerance(part.clock)
    is_kept = segment.clock < part.clock[0] - tolerance
    is_new = np.ones(len(part), dtype=bool)
    if relation is Relation.IDENTICAL:
        # Of two copies of a time interval, the one with more frames is kept.
        is_kept |= segment.clock > part.clock[-1] + tolerance
        is_beyond = part.clock > segment.clock[-1] + tolerance
        if (~is_kept).sum() >= (~is_beyond).sum():
            is_kept = np.ones(len(segment), dtype=bool)
            is_new = is_beyond
    clock = np.r_[segment.clock[is_kept], part.clock[is_new]]
    order = np.argsort(clock, kind="stable")
    return replace(segment, indices=np.r_[segment.indices[is_kept], part.indices[is_new]][order], clock=clock[order])


def _join_by_content(
    segments: list[FrameSeries], candidate_indices: list[int], part: FrameSeries, tail: FrameBlock
) -> bool:
    """Join `part` to a segment whose first frames it repeats, or to the last segment, whose last frames are `tail`."""
    last_index = len(segments) - 1
    tail_starts = (
        len(segments[last_index]) - len(tail.positions) + np.flatnonzero(compare_frames(tail, part.read_frame_at(0)))
    )
    alignments = [(index, 0) for index in candidate_indices]
    alignments += [(last_index, start) for start in tail_starts[:MAX_TAIL_MATCH_COUNT].tolist()]
    for index, start in alignments:
        if repeated_count := count_repeated_frames(segments[index], part, start):
            if repeated_count < len(part):
                segments[index] = replace(
                    part, indices=np.r_[segments[index].indices, part.indices[repeated_count:]], clock=None
                )
            return True
    # Files of one frame each are snapshots of one series, and not replicas.
    if len(part) == 1:
        segments[last_index] = replace(part, indices=np.r_[segments[last_index].indices, part.indices], clock=None)
    return len(part) == 1
