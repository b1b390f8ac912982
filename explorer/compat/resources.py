"""The JavaScript and CSS that use internals of BokehJS and Panel."""

from functools import cache
from importlib.resources import files
from typing import Literal


@cache
def read_bokeh_script(name: Literal["bokeh_patches", "bokeh_ranges", "bokeh_documents"]) -> str:
    """Function declarations, to be put before the code that calls them. Evaluating them patches nothing."""
    return _read_file("checks.js") + _read_file(f"{name}.js")


def read_widget_stylesheet() -> str:
    return _read_file("widgets.css")


def _read_file(name: str) -> str:
    return (files("explorer.compat") / name).read_text(encoding="utf-8")
