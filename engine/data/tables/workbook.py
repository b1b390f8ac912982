"""Tables in xlsx workbooks."""

import io
import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.errors import InputError, require_choice
from engine.data.tables import layout as layouts
from engine.data.tables.cells import format_cell
from engine.data.tables.layout import HEADER_ROW_COUNT, HeadingPredicate
from engine.data.tables.table import Row, Table

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

MAX_UNPACKED_SIZE = 50_000_000
MAX_COLUMN_COUNT = 4_100


def read_workbook_table(
    path: Path, max_row_count: int, is_heading: HeadingPredicate | None, sheet: str | None
) -> Table | None:
    """The table of `sheet`, or of the only sheet that has one. None if there is no such heading, or no number."""
    import openpyxl

    content = io.BytesIO(path.read_bytes())
    if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_UNPACKED_SIZE:
        raise InputError(f"Cannot read {path}: it unpacks to more than {MAX_UNPACKED_SIZE // 10**6} MB.")
    workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    worksheets = {worksheet.title: worksheet for worksheet in workbook.worksheets}
    if sheet is not None:
        require_choice("`sheet`", sheet, worksheets)
    tables_by_title = {}
    for title in worksheets if sheet is None else [sheet]:
        rows = _read_rows(path, worksheets[title], max_row_count)
        first_rows = rows[:HEADER_ROW_COUNT]
        if is_heading is None:
            layout = layouts.infer_layout(first_rows)
        else:
            layout = layouts.find_layout_by_heading(first_rows, is_heading)
        if layout is not None:
            tables_by_title[title] = rows, layout
    if len(tables_by_title) > 1:
        raise InputError(
            f"Several sheets of {path} hold such a table: {', '.join(tables_by_title)}. Choose one with `sheet`."
        )
    if not tables_by_title:
        return None
    rows, layout = next(iter(tables_by_title.values()))
    return Table(str(path), layout.headings, lambda: layouts.extract_data_rows(str(path), rows, layout, ""))


def _read_rows(path: Path, worksheet: ReadOnlyWorksheet, max_row_count: int) -> list[Row]:
    worksheet.reset_dimensions()
    rows = []
    for line_number, row in enumerate(worksheet.iter_rows(), 1):
        if any(texts := [_format_workbook_cell(cell) for cell in row[:MAX_COLUMN_COUNT]]):
            rows.append((line_number, texts))
        if len(rows) > max_row_count:
            raise InputError(f"Cannot read {path}: this table is limited to {max_row_count:,} rows.")
    return rows


def _format_workbook_cell(cell: ReadOnlyCell) -> str:
    """A percentage is stored as a fraction, and shown by its number format."""
    is_percentage = isinstance(cell.value, int | float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    return f"{100 * cell.value:.15g}%" if is_percentage else format_cell(cell.value).strip()
