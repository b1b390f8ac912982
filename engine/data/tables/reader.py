"""The one entry point for tables: measurements, values per frame, and spins."""

import os
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError, require_file, translate_read_errors
from engine.core.paths import get_extension
from engine.core.types import Array, FilePath
from engine.data.tables.cells import format_cell
from engine.data.tables.delimited import read_delimited_table
from engine.data.tables.layout import HeadingPredicate
from engine.data.tables.table import Table
from engine.data.tables.workbook import read_workbook_table


@runtime_checkable
class ColumnMapping(Protocol):
    """A dictionary of columns by heading, or a pandas `DataFrame`."""

    def items(self) -> Iterable[tuple[object, ArrayLike]]: ...


type TableSource = FilePath | ColumnMapping | ArrayLike
type TableSources = TableSource | Sequence[FilePath]


@dataclass(frozen=True, kw_only=True)
class TableLimits:
    max_file_size: int
    """In bytes."""
    max_row_count: int


class MissingHeadingError(InputError):
    """No row satisfies the caller's predicate for headings."""


def read_table(
    source: TableSource, limits: TableLimits, *, is_heading: HeadingPredicate | None = None, sheet: str | None = None
) -> Table:
    """From a text file, a workbook, a `.npy` file, a data frame, a mapping of columns or an array.

    `is_heading` recognizes the row of headings in a file. Without it, that is the row above the numbers.
    """
    if not isinstance(source, str | os.PathLike):
        # A pandas `Series` has items too, but is a single column.
        if isinstance(source, ColumnMapping) and getattr(source, "ndim", None) != 1:
            columns = {str(heading): np.asarray(values) for heading, values in source.items()}
            return _convert_columns("the table", columns)
        return _convert_array("the array", np.asarray(source), str(getattr(source, "name", None) or "value"))
    path = require_file(source)
    if path.stat().st_size > limits.max_file_size:
        raise InputError(f"Cannot read {path}: this table is limited to {limits.max_file_size // 10**6} MB.")
    if get_extension(path) in {".xls", ".ods", ".numbers"}:
        raise InputError(f"Cannot read {path}: save it as .xlsx or .csv first.")
    with translate_read_errors(path):
        table = _read_file(path, limits, is_heading, sheet)
    if table is not None:
        return table
    if is_heading is not None:
        raise MissingHeadingError(str(path))
    raise InputError(f"{path} holds no rows of numbers.")


def _read_file(path: Path, limits: TableLimits, is_heading: HeadingPredicate | None, sheet: str | None) -> Table | None:
    if get_extension(path) == ".npy":
        return _convert_array(str(path), np.load(path, allow_pickle=False), "")
    if zipfile.is_zipfile(path) or get_extension(path) == ".xlsx":
        return read_workbook_table(path, limits.max_row_count, is_heading, sheet)
    if sheet is not None:
        raise InputError(f"`sheet` applies to a workbook, but {path} is a text file.")
    return read_delimited_table(path, limits.max_row_count, is_heading)


def _convert_array(name: str, array: Array, heading: str) -> Table:
    if array.dtype.names:
        return _convert_columns(name, {field: array[field] for field in array.dtype.names})
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"A table needs one or two dimensions, but {name} has the shape {array.shape}.")
    columns = list(array.reshape(len(array), -1).T)
    return _create_table(name, [heading] if len(columns) == 1 else [""] * len(columns), columns)


def _convert_columns(name: str, columns: dict[str, Array]) -> Table:
    if len({values.shape for values in columns.values()}) != 1 or any(values.ndim != 1 for values in columns.values()):
        raise InputError(f"The columns of {name} must be one-dimensional, and equal in length.")
    return _create_table(name, list(columns), list(columns.values()))


def _create_table(name: str, headings: list[str], columns: list[Array]) -> Table:
    columns = [values.astype(int) if values.dtype.kind == "b" else values for values in columns]
    is_numeric = all(values.dtype.kind in "fiu" for values in columns)
    return Table(
        name,
        headings,
        lambda: list(enumerate((list(map(format_cell, row)) for row in zip(*columns, strict=True)), 1)),
        plain_values=np.column_stack(columns).astype(float) if is_numeric else None,
    )
