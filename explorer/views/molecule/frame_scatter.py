"""The frames as a scatter layer, with the same colors and the same selection in every plot."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

import holoviews as hv
import numpy as np

from engine.core.types import Array
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.dispatcher import Topic
from explorer.session.frame_selection import BASIN_VARIABLE, FrameSelection
from explorer.session.selection import Selection

# This limits only the drawing. The map below the points and the lasso use all frames.
MAX_POINT_COUNT = 1_500
# In the order of engine.observables.backbone.BASINS.
BASIN_COLORS = {"α": theme.REFERENCE_COLOR, "β": theme.TEXT_COLOR, "PII": theme.PINK, "φ > 0": theme.GREEN}
UNIFORM_STYLE = {"size": 3, "fill_alpha": 0.6, "fill_color": theme.TEXT_COLOR}
COLORED_STYLE = {"size": 4.5, "fill_alpha": 0.95, "fill_color": "color"}
SELECTED_STYLE = {"size": 5, "fill_color": theme.ACCENT_COLOR, "line_color": theme.TEXT_COLOR, "line_width": 0.5}


class FramePoints(NamedTuple):
    """Plot coordinates, each of shape (frames, points per frame)."""

    x: Array
    y: Array


def create_frame_layer() -> hv.Element:
    return create_scatter_layer(line_alpha=0, **UNIFORM_STYLE)


def subscribe_frame_layer(
    plot: LivePlot, selection: Selection, get_points: Callable[[], FramePoints], topic: Topic
) -> None:
    """Keep the plot's "frames" and "selected" layers up to date. `topic` is published when the points move."""
    frames = selection.frames
    glyph = plot.renderers["frames"].glyph

    def redraw_frames() -> None:
        points = get_points()
        indices = _subsample_values(np.arange(points.x.size))
        x = points.x.ravel()[indices]
        y = points.y.ravel()[indices]
        # The glyph must never refer to a column that its source lacks.
        if frames.color_variable is None:
            glyph.update(**UNIFORM_STYLE)
            plot.set_points("frames", x, y)
        else:
            frame_indices = indices // max(points.x.shape[1], 1)
            plot.set_columns("frames", x=x, y=y, color=_map_to_colors(frames, frames.color_variable, frame_indices))
            glyph.update(**COLORED_STYLE)

    def redraw_selected() -> None:
        if len(frames.indices) == 0:
            plot.clear_layers("selected")
            return
        x, y = (_subsample_values(values[frames.indices].ravel()) for values in get_points())
        plot.ensure_layer("selected", "scatter", **SELECTED_STYLE)
        plot.set_points("selected", x, y)

    selection.session.subscribe(redraw_frames, topic, FrameSelection.color_variable)
    selection.session.subscribe(redraw_selected, topic, FrameSelection.indices)


def add_frame_lasso(
    plot: LivePlot, selection: Selection, gestures: GestureDispatcher, get_points: Callable[[], FramePoints]
) -> None:
    def select_frames(vertices_x: list[float], vertices_y: list[float]) -> None:
        points = get_points()
        selection.frames.select_in_polygon(points.x, points.y, vertices_x, vertices_y)

    gestures.add_lasso_handler(plot.figure, select_frames)


def format_color_legend_html(frames: FrameSelection) -> str:
    if frames.color_variable is None:
        return ""
    if frames.color_variable == BASIN_VARIABLE:
        return "".join(f'<b style="color: {color}"> ●</b> {escape(label)}' for label, color in BASIN_COLORS.items())
    return _create_color_scale(frames.get_variable_values(frames.color_variable)).format_legend_html()


def _subsample_values(values: Array) -> Array:
    """The indices depend only on the length. A fixed stride could select the same residue in every frame."""
    if len(values) <= MAX_POINT_COUNT:
        return values
    return values[np.random.default_rng(0).choice(len(values), MAX_POINT_COUNT, replace=False)]


def _create_color_scale(values: Array) -> theme.ColorScale:
    finite_values = values[np.isfinite(values)]
    limits = (finite_values.min(), finite_values.max()) if finite_values.size else (0, 1)
    return theme.ColorScale(theme.SCATTER_COLOR_STOPS, limits)


def _map_to_colors(frames: FrameSelection, variable: str, frame_indices: Array) -> list[str]:
    values = frames.get_variable_values(variable)
    if variable == BASIN_VARIABLE:
        return np.array(list(BASIN_COLORS.values()))[values[frame_indices]].tolist()
    return _create_color_scale(values).map_to_colors(values[frame_indices])
