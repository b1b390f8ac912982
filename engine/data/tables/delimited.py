"""Tables in text files: CSV in any dialect, columns separated by spaces, PLUMED's COLVAR and Grace's XVG."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.tables import layout as layouts
from engine.data.tables.layout import COMMENT_MARKS, HEADER_ROW_COUNT, HeadingPredicate, Layout
from engine.data.tables.table import Row, Table

SAMPLED_LINE_COUNT = 20
PLAIN_NUMBER = re.compile(r"[+-−]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][+-]?\d+)?")
# In text that is separated by spaces, a unit in brackets belongs to the heading before it.
SPACED_CELL = re.compile(r'"[^"]*"|\S+(?:\s+[(\[][^\d)\]][^)\]]*[)\]])?')
FIELDS_PREFIX = "#! FIELDS"
XVG_LABEL = re.compile(r'@\s*(?P<key>xaxis\s+label|yaxis\s+label|s\d+\s+legend)\s+"(?P<text>.*)"')


def read_delimited_table(path: Path, max_row_count: int, is_heading: HeadingPredicate | None) -> Table | None:
    """None if there is no such heading, or no number."""
    from bs4 import UnicodeDammit

    name = str(path)
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    lines = text.splitlines(keepends=True)
    if (
        len(lines) > max_row_count + HEADER_ROW_COUNT
        and sum(bool(line.strip(" \t\r\n,;")) for line in lines) > max_row_count
    ):
        raise InputError(f"Cannot read {name}: this table is limited to {max_row_count:,} rows.")
    declared_headings = _read_plumed_headings(name, lines) if FIELDS_PREFIX in text else _read_xvg_headings(lines)
    for delimiter in [" "] if declared_headings else _rank_delimiters(lines):
        first_rows = list(islice(_split_rows(lines, delimiter), HEADER_ROW_COUNT))
        if declared_headings:
            layout = _create_declared_layout(lines, first_rows, declared_headings)
        elif is_heading is None:
            layout = _infer_layout(name, lines, first_rows, delimiter)
        else:
            layout = layouts.find_layout_by_heading(first_rows, is_heading)
        if layout is not None:
            return Table(
                name=name,
                headings=layout.headings,
                load_rows=partial(_read_data_rows, name, lines, layout, delimiter),
                delimiter=delimiter,
                plain_values=_parse_plain_values(lines[layout.first_data_line - 1 :], delimiter, len(layout.headings)),
            )
    return None


def _read_data_rows(name: str, lines: list[str], layout: Layout, delimiter: str) -> list[Row]:
    return layouts.extract_data_rows(name, _split_rows(lines, delimiter), layout, delimiter)


def _rank_delimiters(lines: list[str]) -> list[str]:
    """By how many numbers each finds in lines from the middle of the file. A space stands for any whitespace."""
    middle = lines[len(lines) // 2 :][: 10 * SAMPLED_LINE_COUNT] + lines[:HEADER_ROW_COUNT]
    sample = [line for line in middle if re.search(r"\d", line) and not line.lstrip().startswith(COMMENT_MARKS)]
    sample = [line.rstrip("\r\n") for line in sample[:SAMPLED_LINE_COUNT]]

    def score_delimiter(delimiter: str) -> tuple[bool, int, int]:
        rows = [row for _, row in _split_rows(sample, delimiter)]
        number_counts = [sum(bool(PLAIN_NUMBER.fullmatch(cell)) for cell in row) for row in rows]
        split_count = sum(len(row) > 1 and count > 0 for row, count in zip(rows, number_counts, strict=True))
        # Commas and spaces also occur within cells, so the other delimiters take precedence.
        is_unambiguous = delimiter in "\t;|" and 2 * split_count > len(rows)
        return is_unambiguous, sum(number_counts), -sum(map(len, rows))

    return sorted("\t;|, ", key=score_delimiter, reverse=True)


def _split_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    if delimiter == " ":
        rows: Iterator[Row] = enumerate(map(_split_at_spaces, lines), 1)
    else:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return ((line_number, row) for line_number, row in rows if any(row))


def _split_at_spaces(line: str) -> list[str]:
    line = line.strip()
    if line.startswith(COMMENT_MARKS):
        return [cell.strip('"') for cell in SPACED_CELL.findall(re.sub(r"^([#%!@/]+)\s*", r"\1", line))]
    line = line.partition(" #")[0]
    return [cell.strip('"') for cell in SPACED_CELL.findall(line)] if re.search(r'[(\["]', line) else line.split()


def _infer_layout(name: str, lines: list[str], first_rows: list[Row], delimiter: str) -> Layout | None:
    layout = layouts.infer_layout(first_rows)
    if layout is None or any(layout.headings):
        return layout
    # `numpy.savetxt` writes its header as given, which need not use the delimiter of the data.
    preamble = [line for line in lines[: layout.first_data_line - 1] if line.strip()][-1:]
    for other_delimiter in ", \t;":
        for _, row in _split_rows(preamble, other_delimiter):
            if len(row) == len(layout.headings) and layouts.is_comment(row):
                return replace(layout, headings=[row[0].lstrip(layouts.HEADING_PREFIX), *row[1:]])
    if delimiter == "," and len(layout.headings) == 2 and preamble and "," not in preamble[0]:
        raise InputError(f"{name} has one heading over two numbers. Write decimals with a point, or use semicolons.")
    return layout


def _create_declared_layout(lines: list[str], first_rows: list[Row], headings: list[str]) -> Layout | None:
    """A job that was killed leaves a partial row, at the end or before the header of its restart. It is blanked."""
    data_rows = [(line_number, row) for line_number, row in first_rows if not layouts.is_comment(row)]
    if not data_rows:
        return None
    first_data_line, first_cells = data_rows[0]
    width = len(first_cells)
    for index in [index for index, line in enumerate(lines) if FIELDS_PREFIX in line]:
        lines[index] = "\n"
    if not lines[-1].endswith("\n") and len(lines) > 1 and len(lines[-1].rstrip()) < len(lines[-2].rstrip()) - 2:
        lines[-1] = "\n"
    return Layout([*headings, *[""] * width][:width], first_data_line, [])


def _read_plumed_headings(name: str, lines: list[str]) -> list[str]:
    declarations = {tuple(line.partition(FIELDS_PREFIX)[2].split()) for line in lines if FIELDS_PREFIX in line}
    if len(declarations) > 1:
        raise InputError(f"The FIELDS of {name} change at a restart. Split it there, and give the parts in order.")
    return list(declarations.pop())


def _read_xvg_headings(lines: list[str]) -> list[str]:
    matches = filter(None, map(XVG_LABEL.match, lines[:HEADER_ROW_COUNT]))
    labels = {match["key"].split()[0]: match["text"] for match in matches}
    if "xaxis" not in labels:
        return []
    x_label = labels.pop("xaxis")
    y_label = labels.pop("yaxis", "")
    unit = re.search(r"\([^,]*\)$", y_label)
    return [x_label, *([f"{legend} {unit[0]}" if unit else legend for legend in labels.values()] or [y_label])]


def _parse_plain_values(lines: list[str], delimiter: str, width: int) -> Array | None:
    """NumPy's own handling of comments would also drop a row that starts with #N/A."""
    data_lines = (
        line for line in lines if not (line.startswith("#") and layouts.is_comment(re.split(r"[\s,;|]", line)))
    )
    try:
        values = np.loadtxt(data_lines, delimiter=None if delimiter == " " else delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    return values if values.shape[1] == width else None
