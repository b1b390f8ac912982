"""Finding the headings and the data among a table's titles, units, comments and remarks."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from statistics import mode

from engine.core.errors import InputError
from engine.data.tables.cells import is_number
from engine.data.tables.table import Row

COMMENT_MARKS = ("#", "//", "%", "!", "@")
HEADING_PREFIX = "#%!/ "
HEADER_ROW_COUNT = 300
"""The layout is detected from this many rows."""
# A row of data that failed to split into cells.
UNSPLIT_DATA = re.compile(r"^[\d.+-]|\d[,;\t]+\d")

type HeadingPredicate = Callable[[list[str]], bool]
type ColumnPattern = tuple[int, ...]
"""The indices of the cells of a row that hold numbers."""


@dataclass(frozen=True)
class Layout:
    headings: list[str]
    first_data_line: int
    """A line number, counted from 1."""
    heading_cells: list[str]
    """The row of headings as written, which a restart may repeat."""


def is_comment(row: list[str]) -> bool:
    """A label such as #1 or a spreadsheet's error such as #N/A starts a row of data."""
    return row[0].startswith(COMMENT_MARKS) and not re.fullmatch(r"#(\d+|[A-Z/0]+[!?A])", row[0])


def find_layout_by_heading(rows: list[Row], is_heading: HeadingPredicate) -> Layout | None:
    """The heading is the last row before the numbers that `is_heading`, since a title may name the same things."""
    heading_index = None
    for index, (_, row) in enumerate(rows):
        if heading_index is not None and any(map(is_number, row)) and not is_comment(row):
            break
        if is_heading(_strip_prefix(row)) and (heading_index is None or not is_comment(row)):
            heading_index = index
    if heading_index is None:
        return None
    _, heading_cells = rows[heading_index]
    return _create_layout(rows, heading_index, len(heading_cells))


def infer_layout(rows: list[Row]) -> Layout | None:
    """The data start at the first row with numbers in the columns where most rows have them."""
    cells = [row for _, row in rows]
    patterns = list(map(_find_numeric_columns, cells))
    if not any(patterns):
        return None
    # Counted from the end, so that a tie goes to the data and not to a title.
    data_pattern = mode(filter(None, reversed(patterns)))
    width = len(cells[patterns.index(data_pattern)])
    start = next(
        index
        for index, (row, pattern) in enumerate(zip(cells, patterns, strict=True))
        if pattern and pattern[0] in data_pattern and len(row) >= width and _has_few_words(row, pattern, data_pattern)
    )
    first_data_line, _ = rows[start]
    candidates = [index for index in range(start) if _is_possible_heading(cells[index], width, data_pattern)]
    if not candidates:
        return Layout([""] * width, first_data_line, [])
    uncommented = [index for index in candidates if not is_comment(cells[index]) and not _is_unit_row(cells[index])]
    layout = _create_layout(rows[: start + 1], (uncommented or candidates)[-1], width)
    return replace(layout, first_data_line=first_data_line)


def extract_data_rows(name: str, rows: Iterable[Row], layout: Layout, delimiter: str) -> list[Row]:
    """Without comments, remarks and repeated headings, and each with one cell per heading."""
    width = len(layout.headings)
    result = []
    unnamed_columns = [index for index in range(1, width) if not layout.headings[index]] if any(layout.headings) else []
    for line_number, row in rows:
        if line_number < layout.first_data_line or is_comment(row) or row == layout.heading_cells:
            continue
        if len(row) != width or not all(row):
            filled = [cell for cell in row if cell]
            is_text = len(filled) == 1 < width or (delimiter == " " and not is_number(row[0]))
            if is_text and not UNSPLIT_DATA.search(filled[0]):
                continue
            if delimiter == " " and len(row) < width:
                raise InputError(f"Line {line_number:,} of {name} has {len(row)} cells, but there are {width} columns.")
        if any(row[width:]) or (
            delimiter == "," and any(is_number(row[index]) for index in unnamed_columns if index < len(row))
        ):
            raise InputError(
                f"Line {line_number:,} of {name} has more cells than there are headings. "
                "Is a comma both a decimal mark and a separator?"
            )
        result.append((line_number, row if len(row) == width else [*row, *[""] * width][:width]))
    return result


def _create_layout(rows: list[Row], heading_index: int, width: int) -> Layout:
    """A row without numbers directly below the headings holds their units."""
    last_header_line, heading_cells = rows[heading_index]
    headings = _strip_prefix(heading_cells)[:width]
    for line_number, row in rows[heading_index + 1 :]:
        if any(map(is_number, row)) and not is_comment(row):
            break
        if not is_comment(row) and (sum(map(bool, row)) > 1 or _is_unit_row(row)):
            units = [unit.strip("()[]-") for unit in [*row, *[""] * width]]
            headings = [
                f"{heading} ({unit})" if unit else heading for heading, unit in zip(headings, units, strict=False)
            ]
            last_header_line = line_number
    return Layout(headings, last_header_line + 1, heading_cells)


def _find_numeric_columns(row: list[str]) -> ColumnPattern:
    return () if is_comment(row) else tuple(index for index, cell in enumerate(row) if is_number(cell))


def _has_few_words(row: list[str], pattern: ColumnPattern, data_pattern: ColumnPattern) -> bool:
    """Whether most filled cells of the numeric columns are numbers."""
    return 2 * len(set(pattern) & set(data_pattern)) > sum(bool(row[index]) for index in data_pattern)


def _is_possible_heading(row: list[str], width: int, data_pattern: ColumnPattern) -> bool:
    """Whether the row has the width of the data, and text above its numbers. The first cell may be empty."""
    headings = _strip_prefix(row)
    last_numeric_column = max(data_pattern)
    return (
        len(_strip_padding(headings, width)) == width
        and all(headings[1 : last_numeric_column + 1])
        and not is_number(headings[last_numeric_column])
    )


def _is_unit_row(row: list[str]) -> bool:
    unit = r"[(\[].*[)\]]|[-°Å1]?|[fpnµu][sm]|k(J|cal)/mole?|k_?B?T|K|deg|rad|bar"
    return all(re.fullmatch(unit, cell) for cell in row)


def _strip_prefix(row: list[str]) -> list[str]:
    return [row[0].lstrip(HEADING_PREFIX).strip('"'), *row[1:]]


def _strip_padding(row: list[str], width: int) -> list[str]:
    return row if any(row[width:]) else row[:width]
