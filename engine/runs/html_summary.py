"""The table that a run displays as in a notebook."""

from collections.abc import Mapping
from html import escape

from engine.core.types import Summary
from engine.runs.sample_check_text import describe_sample_check

CELL_STYLE = 'style="text-align: left"'


def format_html_summary(summary: Summary) -> str:
    rows = (
        f"<tr><th {CELL_STYLE}>{_format_cell(key.replace('_', ' '))}<td {CELL_STYLE}>{_format_entry(key, value)}"
        for key, value in describe_sample_check(summary).items()
        if value != []
    )
    # These classes keep MathJax from typesetting dollar signs in file names.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


def _format_entry(key: str, value: object) -> str:
    if key == "sample_check" and isinstance(value, dict):
        (_, verdict), *details = value.items()
        return "<br>".join(map(escape, [verdict, *(f"{name.replace('_', ' ')} {text}" for name, text in details)]))
    return _format_cell(value)


def _format_cell(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{_format_cell(name)} = {_format_cell(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_cell, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return escape(str(value))
