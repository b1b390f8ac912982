"""The data of a plot's layers as table rows, for download."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from bokeh.models import ColumnDataSource

from engine.core.types import Array

type PlotTable = Mapping[str, Array | Sequence[object]]
"""Columns by heading."""


class PlotPoint(NamedTuple):
    x: float
    y: float
    value: float | str = ""
    """Empty unless the point is a pixel of an image."""


def list_points(source: ColumnDataSource) -> list[PlotPoint]:
    """The centers of an image's finite pixels, the tops of bars, or the vertices of any other layer."""
    data = source.data
    if len(data.get("image", ())):
        return _list_pixels(source)
    if "left" in data:
        bars = zip(data["left"], data["right"], data["top"], strict=True)
        return [PlotPoint((left + right) / 2, top) for left, right, top in bars]
    lines = zip(data["xs"], data["ys"], strict=True) if "xs" in data else [(data["x"], data["y"])]
    return [PlotPoint(x, y) for xs, ys in lines for x, y in zip(xs, ys, strict=True) if not np.isnan(x)]


def _list_pixels(source: ColumnDataSource) -> list[PlotPoint]:
    # An image layer has one row.
    row = {name: values[0] for name, values in source.data.items()}
    pixels = row["image"]
    row_count, column_count = pixels.shape
    row_indices, column_indices = np.nonzero(np.isfinite(pixels))
    xs = row["x"] + row["dw"] * (column_indices + 0.5) / column_count
    ys = row["y"] + row["dh"] * (row_indices + 0.5) / row_count
    return list(map(PlotPoint, xs, ys, pixels[row_indices, column_indices], strict=True))
