"""Matching the rows of a table to frames: by time or step where both have one, and otherwise by order."""

import re
from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.overlap import compute_clock_tolerance, match_clocks, split_at_resets
from engine.data.sources import FrameSequence
from engine.data.tables.cells import fold_text
from engine.data.timeline import Timeline

PS_PER_TIME_UNIT = {"fs": 1e-3, "ps": 1.0, "ns": 1e3, "us": 1e6, "μs": 1e6}
# T alone is as likely to be a temperature.
TIME_HEADING = re.compile(r"(?:(?:simulation |sim_)?time|zeit|t(?=\W*_?[fpnuμ]s))(?: in)?[\s_/,(\[]*([fpnuμ]s)?[)\]]?")
STEP_HEADING = re.compile(r"(time ?)?steps?")
# The first or last frames may lack a row, since a table is written from step 0 and flushed at other times.
MAX_UNMATCHED_FRACTION = 0.1
# Times that go backward more often are shuffled, and not those of restarts.
MIN_MEAN_ROWS_PER_RESTART = 3
ORDER_HINT = "If there is one row per frame regardless, set `match_by_order`."


@dataclass(frozen=True, eq=False)
class RowClock:
    values: Array
    """In ps or in steps."""
    is_time: bool


def parse_time_unit(heading: str) -> float | None:
    """The unit in ps, or None unless this is the heading of a time column. The default is PLUMED's, ps."""
    match = TIME_HEADING.fullmatch(fold_text(heading))
    return PS_PER_TIME_UNIT[match[1] or "ps"] if match else None


def is_step_heading(heading: str) -> bool:
    return bool(STEP_HEADING.fullmatch(fold_text(heading)))


def match_rows(
    table_name: str,
    *,
    row_count: int,
    clocks: list[RowClock],
    sequence: FrameSequence,
    timeline: Timeline,
    is_in_window: Array,
) -> Array:
    """For each frame of the timeline, the index of its row, or −1."""
    indices = timeline.indices
    for clock in clocks:
        get_clock = sequence.get_times if clock.is_time else sequence.get_steps
        if (frame_clock := get_clock(indices)) is None:
            continue
        if row_count == len(sequence) and _is_same_clock(clock.values[indices], frame_clock):
            return indices
        rows = _match_by_clock(table_name, clock.values, frame_clock)
        _check_unmatched_frames(table_name, rows[is_in_window], clock, frame_clock[is_in_window])
        return rows
    if row_count == len(sequence):
        return indices
    rows = np.concatenate(_join_restarts(clocks[0].values)) if clocks else np.arange(row_count)
    if len(rows) == len(indices):
        return rows
    if len(rows) == is_in_window.sum():
        return np.where(is_in_window, rows[np.cumsum(is_in_window) - 1], -1)
    remedy = "Rows are matched by time only if the frames record it too." if clocks else "Or add a time column."
    raise InputError(
        f"{table_name} has {len(rows):,} rows, but there are {len(indices):,} frames. Give one row per frame. {remedy}"
    )


def _is_same_clock(row_clock: Array, frame_clock: Array) -> bool:
    tolerance = abs(compute_clock_tolerance(frame_clock))
    return np.allclose(row_clock, frame_clock, rtol=1e-6, atol=tolerance)


def _match_by_clock(table_name: str, row_clock: Array, frame_clock: Array) -> Array:
    frame_spans = split_at_resets(frame_clock)
    row_spans = split_at_resets(row_clock)
    if len(row_spans) > max(len(row_clock) // MIN_MEAN_ROWS_PER_RESTART, len(frame_spans)):
        raise InputError(f"The times in {table_name} do not ascend. {ORDER_HINT}")
    all_rows = np.arange(len(row_clock))
    series = [all_rows[span] for span in row_spans] if len(row_spans) == len(frame_spans) else _join_restarts(row_clock)
    if len(series) != len(frame_spans):
        raise InputError(
            f"The time starts {len(series):,} times in {table_name}, but {len(frame_spans):,} times in the frames. "
            "Give one table for each replica, in the same order."
        )
    rows = np.empty(len(frame_clock), dtype=int)
    for span, candidates in zip(frame_spans, series, strict=True):
        matches = match_clocks(row_clock[candidates], frame_clock[span])
        rows[span] = np.where(matches >= 0, candidates[matches], -1)
    return rows


def _join_restarts(clock: Array) -> list[Array]:
    """The rows of each replica. A restart supersedes the rows from its first time on."""
    series: list[Array] = []
    for span in split_at_resets(clock):
        rows = np.arange(span.start, span.stop)
        if series and (clock[rows[0]] > clock[series[-1][0]] or len(series[-1]) == 1):
            series[-1] = np.r_[series[-1][clock[series[-1]] < clock[rows[0]]], rows]
        else:
            series.append(rows)
    return series


def _check_unmatched_frames(table_name: str, rows: Array, clock: RowClock, frame_clock: Array) -> None:
    """Only a few frames may lack a row, and only outside the time range of the table."""
    is_unmatched = rows < 0
    is_inside = np.zeros(len(rows), dtype=bool)
    for span in split_at_resets(frame_clock):
        matched = span.start + np.flatnonzero(~is_unmatched[span])
        is_inside[slice(matched[0], matched[-1]) if len(matched) else span] = True
    if (is_unmatched & is_inside).any() or is_unmatched.mean() > MAX_UNMATCHED_FRACTION:
        quantity = "times" if clock.is_time else "steps"
        unit = " ps" if clock.is_time else ""
        raise InputError(
            f"The {quantity} of {table_name} disagree with those of the frames: "
            f"{is_unmatched.sum():,} of {len(rows):,} frames have no row, "
            f"the first at {frame_clock[is_unmatched][0]:.10g}{unit}. "
            f"The rows run {_format_range(clock.values)}{unit}, and the frames {_format_range(frame_clock)}{unit}. "
            f"`begin` and `end` restrict the frames. {ORDER_HINT}"
        )


def _format_range(clock: Array) -> str:
    interval = np.median(np.diff(clock)) if len(clock) > 1 else 0
    return f"from {clock.min():.7g} to {clock.max():.7g} in intervals of {interval:.4g}"
