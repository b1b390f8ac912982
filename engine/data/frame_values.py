"""The values that a user gives for each frame: log-weights or a bias, and columns to color by."""

import os
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data import weighting
from engine.data.dataset import Weighting
from engine.data.options import LoadingOptions
from engine.data.row_matching import RowClock, is_step_heading, match_rows, parse_time_unit
from engine.data.sources import FrameSequence
from engine.data.tables.reader import TableLimits, TableSource, TableSources, read_table
from engine.data.tables.table import Table
from engine.data.timeline import Timeline

LIMITS = TableLimits(max_file_size=300_000_000, max_row_count=20_000_000)


@dataclass(frozen=True, eq=False)
class FrameValues:
    is_used: Array
    """A mask over the timeline. The other arrays have one value for each frame in it."""
    columns: dict[str, Array] = field(default_factory=dict)
    log_weights: Array | None = None
    weighting: Weighting | None = None
    notes: tuple[str, ...] = ()


class FrameTable:
    """One table, or the concatenated tables of several parts or replicas."""

    def __init__(self, sources: TableSources, options: LoadingOptions) -> None:
        self._tables = [read_table(source, LIMITS, sheet=options.sheet) for source in _list_table_sources(sources)]
        self._options = options
        self.name = ", ".join(table.name for table in self._tables)
        numeric_headings = self._tables[0].list_numeric_headings()
        # A column of weights is kept even if it is not numeric, so that an error can name its invalid cell.
        weight_heading = options.log_weights if isinstance(options.log_weights, str) else None
        self.headings = [
            heading
            for heading in self._tables[0].column_names
            if all(heading in table.column_names for table in self._tables)
            and (heading in numeric_headings or heading == weight_heading or weighting.is_bias_heading(heading))
        ]
        if not self.headings:
            raise InputError(f"{self.name} holds no column of numbers.")

    def list_value_headings(self) -> list[str]:
        """Those of the columns that are not a time, a step or a row index."""
        first_table = self._tables[0]
        index_heading = first_table.column_names[0] if first_table.has_index_column else None
        headings = [
            heading
            for heading in self.headings
            if not (parse_time_unit(heading) or is_step_heading(heading) or heading == index_heading)
        ]
        return headings or self.headings

    def read_column(self, heading: str, *, is_strict: bool = True) -> Array:
        """Unless `is_strict`, a cell that is not a number gives NaN."""
        return np.concatenate([self._read_part(table, heading, is_strict) for table in self._tables])

    def match_frames(self, sequence: FrameSequence, timeline: Timeline, is_in_window: Array) -> Array:
        """For each frame of the timeline, the index of its row, or −1."""
        return match_rows(
            self.name,
            row_count=sum(table.row_count for table in self._tables),
            clocks=[] if self._options.match_by_order else self._read_clocks(),
            sequence=sequence,
            timeline=timeline,
            is_in_window=is_in_window,
        )

    def require_values(self, heading: str, values: Array, rows: Array) -> None:
        """Reject an empty cell, NaN or +∞ among these rows of a column."""
        invalid_rows = rows[np.isnan(values[rows]) | (values[rows] == np.inf)]
        if not len(invalid_rows):
            return
        row = int(invalid_rows[0])
        for table in self._tables:
            if row < table.row_count:
                column = table.column_names.index(heading)
                raise table.create_cell_error(table.get_line_number(row), column, "a finite number is needed.")
            row -= table.row_count

    def _read_clocks(self) -> list[RowClock]:
        """The time columns, and then the step columns."""
        clocks = []
        for heading in self.headings:
            if (unit := parse_time_unit(heading)) or is_step_heading(heading):
                values = self.read_column(heading)
                self.require_values(heading, values, np.arange(len(values)))
                clocks.append(RowClock(values * (unit or 1), is_time=unit is not None))
        return sorted(clocks, key=lambda clock: not clock.is_time)

    def _read_part(self, table: Table, heading: str, is_strict: bool) -> Array:
        column = table.column_names.index(heading)
        return table.parse_columns([column], self._options.decimal, is_strict=is_strict)[:, 0]


def load_frame_values(
    options: LoadingOptions, sequence: FrameSequence, timeline: Timeline, is_in_window: Array
) -> FrameValues:
    """With `columns`, a string in `log_weights` names columns of it. Any other `log_weights` is a table of its own."""

    def load_weight_table(sources: TableSources) -> FrameValues:
        table = FrameTable(sources, options)
        headings = [weighting.infer_weight_column(table.list_value_headings(), table.name)]
        rows = table.match_frames(sequence, timeline, is_in_window)
        return _read_log_weights(table, headings, rows, is_in_window, options)

    if options.columns is None:
        return FrameValues(is_in_window) if options.log_weights is None else load_weight_table(options.log_weights)
    table = FrameTable(options.columns, options)
    rows = table.match_frames(sequence, timeline, is_in_window)
    if options.log_weights is None:
        values = FrameValues(is_in_window, notes=tuple(weighting.list_bias_notes(table.headings, [])))
    elif isinstance(options.log_weights, str):
        headings = weighting.find_weight_columns(options.log_weights, table.headings, table.name)
        values = _read_log_weights(table, headings, rows, is_in_window, options)
    else:
        values = load_weight_table(options.log_weights)
    return _add_columns(values, table, rows)


def _list_table_sources(sources: TableSources) -> list[TableSource]:
    """A list of paths is several tables, and a list of numbers is one."""
    if isinstance(sources, list | tuple) and sources and all(isinstance(item, str | os.PathLike) for item in sources):
        return list(sources)
    return [cast(TableSource, sources)]


def _read_log_weights(
    table: FrameTable, headings: list[str], rows: Array, is_in_window: Array, options: LoadingOptions
) -> FrameValues:
    """From the sum of the columns `headings`. Frames without a row are not used."""
    resolved_weighting = weighting.resolve_weighting(headings, options)
    is_used = is_in_window & (rows >= 0)
    total = np.zeros(is_used.sum())
    for heading in headings:
        values = table.read_column(heading)
        table.require_values(heading, values, rows[is_used])
        total += values[rows[is_used]]
    notes = [resolved_weighting.format_note(), *weighting.list_bias_notes(table.headings, headings)]
    if unmatched_count := is_in_window.sum() - is_used.sum():
        notes.append(f"Left out {unmatched_count:,} of the first or last frames, which have no row in the table.")
    log_weights = weighting.convert_to_log_weights(total, resolved_weighting)
    return FrameValues(is_used, log_weights=log_weights, weighting=resolved_weighting, notes=tuple(notes))


def _add_columns(values: FrameValues, table: FrameTable, rows: Array) -> FrameValues:
    columns = {}
    notes = list(values.notes)
    for heading in table.headings:
        try:
            column = table.read_column(heading, is_strict=False)
        except InputError as error:
            _, _, problem = str(error).partition(": ")
            notes.append(f"Left out the column {heading!r}: {problem}")
        else:
            columns[heading] = np.where(rows >= 0, column[rows], np.nan)[values.is_used]
    return replace(values, columns=columns, notes=tuple(notes))
