"""Adding newly read frames to a run's dataset, so that every frame counts once."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.dataset import TrajectoryDataset
from engine.data.overlap import FrameSeries, Relation, compute_clock_tolerance, relate_by_clock, split_at_resets
from engine.data.readers.base import FrameBlock
from engine.data.sources import FrameSequence
from engine.data.timeline import Timeline


class SeriesPair(NamedTuple):
    base: FrameSeries
    added: FrameSeries
    relation: Relation


def extend_dataset(
    base: TrajectoryDataset, added: TrajectoryDataset, sequence: FrameSequence, timeline: Timeline, atom_indices: Array
) -> TrajectoryDataset:
    """Where both cover the same time of one simulation, `added` replaces `base`. Each keeps a mean weight of 1.

    `added` holds the atoms `atom_indices` of some of the frames of `timeline`, which are read from `sequence`.
    """

    def read_frame(index: int) -> FrameBlock:
        return sequence.read_frames(np.array([index]), atom_indices)

    is_kept = np.ones(base.frame_count, dtype=bool)
    is_covered = np.zeros(added.frame_count, dtype=bool)
    # An added segment takes the label of the base segment that it continues, or else a new one.
    labels = base.segment_labels.max() + 1 + np.arange(len(timeline.segments))
    for segment_index, frame_indices in enumerate(map(np.asarray, timeline.segments)):
        for pair in _find_related_series(base, sequence, frame_indices, read_frame):
            base_clock = pair.base.clock
            added_clock = pair.added.clock
            assert base_clock is not None and added_clock is not None
            tolerance = compute_clock_tolerance(added_clock)
            is_superseded = base_clock >= added_clock[0] - tolerance
            if pair.relation is Relation.IDENTICAL:
                is_superseded &= base_clock <= added_clock[-1] + tolerance
                covered_indices = pair.added.indices[_is_within(added_clock, base_clock, tolerance)]
                is_covered |= np.isin(added.frame_indices, covered_indices)
            is_kept[pair.base.indices[is_superseded]] = False
            labels[segment_index] = base.segment_labels[pair.base.indices[0]]

    # Files without times may also repeat frames at other indices.
    kept_frames = {positions.tobytes() for positions in base.frames.xyz[is_kept]}
    is_new = np.array([positions.tobytes() not in kept_frames for positions in added.frames.xyz])
    if not is_new.any() or (is_covered.all() and is_kept.sum() + is_new.sum() <= base.frame_count):
        raise InputError("The run already holds all of these frames.")
    if not is_kept.any():
        return added
    added = replace(added, segments=labels[added.segment_labels]).take_frames(np.flatnonzero(is_new))
    kept_available_count = round(base.available_frame_count * is_kept.mean())
    kept = replace(base.take_frames(np.flatnonzero(is_kept)), available_frame_count=kept_available_count)
    return _concatenate_datasets(kept, added)


def _find_related_series(
    base: TrajectoryDataset, sequence: FrameSequence, frame_indices: Array, read_frame: Callable[[int], FrameBlock]
) -> list[SeriesPair]:
    """Without times, a frame's index in its file is the clock, which shows a grown file but no restart."""

    def read_base_frame(index: int) -> FrameBlock:
        return FrameBlock(base.frames.xyz[[index]])

    base_clock = base.times
    added_clock = sequence.get_times(frame_indices)
    has_times = base_clock is not None and added_clock is not None
    if base_clock is None or added_clock is None:
        base_clock = base.frame_indices if base.source_indices is None else base.source_indices
        added_clock = sequence.locate_frames(frame_indices).local_indices
    pairs = []
    for label in np.unique(base.segment_labels):
        rows = np.flatnonzero(base.segment_labels == label)
        for base_span in split_at_resets(base_clock[rows]):
            base_series = FrameSeries(rows[base_span], base_clock[rows[base_span]], read_base_frame)
            for added_span in split_at_resets(added_clock):
                added_series = FrameSeries(frame_indices[added_span], added_clock[added_span], read_frame)
                pairs.append(SeriesPair(base_series, added_series, relate_by_clock(base_series, added_series)))
    if identical := [pair for pair in pairs if pair.relation is Relation.IDENTICAL]:
        return identical
    restarts = [pair for pair in pairs if pair.relation is Relation.RESTART]
    # Times alone cannot tell which of several replicas a part continues.
    return restarts if has_times and len(restarts) == 1 else []


def _is_within(clock: Array, reference_clock: Array, tolerance: float) -> Array:
    return (clock >= reference_clock[0] - tolerance) & (clock <= reference_clock[-1] + tolerance)


def _concatenate_datasets(base: TrajectoryDataset, added: TrajectoryDataset) -> TrajectoryDataset:
    """Sorted by segment and time. A box, a column or the times are kept only if both have them."""
    parts = (base, added)
    frames = md.Trajectory(np.concatenate([part.frames.xyz for part in parts]), base.frames.topology)
    if all(part.frames.unitcell_lengths is not None for part in parts):
        frames.unitcell_lengths = np.concatenate([part.frames.unitcell_lengths for part in parts])
        frames.unitcell_angles = np.concatenate([part.frames.unitcell_angles for part in parts])
    column_names = tuple(name for name in base.column_names if name in added.column_names)
    index_offset = max(base.available_frame_count, base.frame_indices.max() + 1)
    dataset = replace(
        base,
        frames=frames,
        frame_indices=np.r_[base.frame_indices, index_offset + added.frame_indices],
        available_frame_count=base.available_frame_count + added.available_frame_count,
        weights=np.r_[base.weights, added.weights],
        file_names=base.file_names + added.file_names,
        notes=tuple(dict.fromkeys(base.notes + added.notes)),
        column_names=column_names,
        columns=tuple(
            np.concatenate([part.columns[part.column_names.index(name)] for part in parts]) for name in column_names
        ),
        times=_concatenate_optional(base.times, added.times),
        segments=_concatenate_optional(base.segment_labels, added.segments),
        source_indices=_concatenate_optional(base.source_indices, added.source_indices),
        temperature=added.temperature or base.temperature,
        weighting=added.weighting or base.weighting,
    )
    sort_keys = (dataset.segment_labels,) if dataset.times is None else (dataset.times, dataset.segment_labels)
    return dataset.take_frames(np.lexsort(sort_keys))


def _concatenate_optional(first: Array | None, second: Array | None) -> Array | None:
    return None if first is None or second is None else np.concatenate([first, second])
