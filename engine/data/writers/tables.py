"""Saving numbers as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from engine.core.atomic import check_output_path, write_text
from engine.core.errors import InputError
from engine.core.paths import get_extension
from engine.core.types import FilePath

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def format_csv(columns: Mapping[str, Iterable[object]]) -> str:
    text = io.StringIO()
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows([_format_cell(value) for value in row] for row in rows)
    return text.getvalue()


def check_table_path(path: FilePath) -> Path:
    if get_extension(target := check_output_path(path)) != ".csv":
        raise InputError(f"Cannot write {target}: this system gives a table, so its extension must be .csv.")
    return target


def write_table(columns: Mapping[str, Iterable[object]], path: FilePath) -> None:
    write_text(path, format_csv(columns))


def _format_cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.9g}"
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_PREFIXES) else str(value)
