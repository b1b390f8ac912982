"""A table as read: its headings, and its cells as text or as numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.tables import cells

SAMPLED_ROW_COUNT = 200

type Row = tuple[int, list[str]]
"""A line number, and the cells of that line. A plain tuple, since a table can have millions."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    headings: list[str]
    """An empty string for a column without one."""
    load_rows: Callable[[], list[Row]]
    """Splitting a large table into text cells is slow, and is not needed where it has `plain_values`."""
    delimiter: str = ""
    plain_values: Array | None = None
    """All cells, if each is a plain number."""

    @cached_property
    def rows(self) -> list[Row]:
        return self.load_rows()

    @property
    def row_count(self) -> int:
        return len(self.rows if self.plain_values is None else self.plain_values)

    @cached_property
    def column_names(self) -> list[str]:
        """The headings, made unique and non-empty."""
        return [
            heading if heading and self.headings.count(heading) == 1 else f"{heading} column {index + 1}".strip()
            for index, heading in enumerate(self.headings)
        ]

    @property
    def has_index_column(self) -> bool:
        """Whether the first column alone has no heading, as pandas and R write their row labels."""
        return len(self.headings) > 1 and not self.headings[0] and all(self.headings[1:])

    def get_line_number(self, row_index: int) -> int:
        line_number, _ = self.rows[row_index]
        return line_number

    def list_numeric_headings(self) -> list[str]:
        """The names of the columns in which most filled cells are numbers."""
        if self.plain_values is not None:
            return self.column_names
        rows = self.rows[:: len(self.rows) // SAMPLED_ROW_COUNT + 1]
        names = []
        for index, name in enumerate(self.column_names):
            filled = [row[index] for _, row in rows if cells.fold_text(row[index]) not in cells.MISSING_VALUES]
            if 2 * sum(map(cells.is_number, filled)) > len(filled):
                names.append(name)
        return names

    def parse_columns(
        self, columns: Sequence[int], decimal_mark: str | None = None, *, is_strict: bool = True
    ) -> Array:
        """Shape (rows, columns), with NaN for a missing value and, unless `is_strict`, for any other text."""
        if self.plain_values is not None and decimal_mark != ",":
            return self.plain_values[:, columns]
        # Each distinct cell is parsed once.
        texts = {row[column] for _, row in self.rows for column in columns}
        normalized = {text: cells.normalize_number(text) for text in texts}
        decimal_mark = decimal_mark or cells.find_decimal_mark(
            filter(cells.NUMBER.fullmatch, normalized.values()), self.delimiter
        )
        if decimal_mark is None:
            line_number, column, text = self._find_first_cell(columns, lambda text: "," in text)
            problem = f"it is unclear if the comma in {text!r} marks decimals. Set `decimal` to '.' or ','."
            raise self.create_cell_error(line_number, column, problem)
        values = {text: cells.parse_number(number, decimal_mark) for text, number in normalized.items()}
        if is_strict and None in values.values():
            line_number, column, text = self._find_first_cell(columns, lambda text: values[text] is None)
            detail = f" with {decimal_mark!r} as its decimal mark" if cells.is_number(text) else ""
            raise self.create_cell_error(line_number, column, f"{text!r} is not a number{detail}.")
        numbers = [values[row[column]] for _, row in self.rows for column in columns]
        return np.array(numbers, dtype=float).reshape(len(self.rows), len(columns))

    def create_cell_error(self, line_number: int, column: int, problem: str) -> InputError:
        label = repr(self.headings[column]) if self.headings[column] else column + 1
        return InputError(f"Line {line_number:,} of {self.name}, column {label}: {problem}")

    def _find_first_cell(self, columns: Sequence[int], predicate: Callable[[str], bool]) -> tuple[int, int, str]:
        return next(
            (line_number, column, row[column])
            for line_number, row in self.rows
            for column in columns
            if predicate(row[column])
        )


def find_columns_by_name(name: str, headings: Sequence[str]) -> list[int]:
    """By the whole heading, or else by the part before its unit."""
    folded = [cells.fold_text(heading) for heading in headings]
    for candidates in (folded, [heading.replace("[", "(").partition("(")[0].strip() for heading in folded]):
        if matches := [index for index, candidate in enumerate(candidates) if candidate == cells.fold_text(name)]:
            return matches
    return []
