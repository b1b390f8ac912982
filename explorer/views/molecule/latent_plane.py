"""What all plots of the latent plane share: the axes, the marker, the path and the lasso."""

from collections.abc import Callable, Mapping
from functools import partial

import holoviews as hv
import numpy as np

from engine.analysis.density_maps import convert_to_free_energy
from engine.core.types import Array
from engine.geometry.grid import create_grid_points
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.live import LivePlot
from explorer.plots.tables import PlotTable
from explorer.session.frame_selection import BASIN_VARIABLE
from explorer.session.latent_path import LatentPath
from explorer.session.selection import Selection
from explorer.views.molecule.frame_scatter import FramePoints, add_frame_lasso, subscribe_frame_layer
from explorer.views.molecule.marker_plane import create_marker_plane

HATCH_CELL_COUNT = 48
HATCH_PIXELS_PER_CELL = 4
HATCH_PERIOD_PX = 7
HATCH_PIXEL_INDICES = np.arange(HATCH_PIXELS_PER_CELL * HATCH_CELL_COUNT)
HATCH_PATTERN = np.add.outer(HATCH_PIXEL_INDICES, HATCH_PIXEL_INDICES) % HATCH_PERIOD_PX == 0
SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
ONE_DIMENSIONAL_Y_LABEL = "frame order"


def format_variable_name(axis: int) -> str:
    return "z" + str(axis + 1).translate(SUBSCRIPT_DIGITS)


def create_latent_plane(
    name: str,
    layers: Mapping[str, hv.Element],
    redraw_layers: Callable[[LivePlot], None],
    selection: Selection,
    gestures: GestureDispatcher,
) -> LivePlot:
    """`redraw_layers` is called for each step and each pair of axes.

    Two layers are drawn here if they exist: "frames", and "extrapolated", which is hatched far from all frames.
    """
    session = selection.session
    plot = create_marker_plane(
        name, layers, x_label=format_variable_name(0), y_label=format_variable_name(1), limits=selection.latent_bounds
    )

    def redraw_plane() -> None:
        x_label, y_label, *_ = *map(format_variable_name, selection.axes), ONE_DIMENSIONAL_Y_LABEL
        plot.set_axis_labels(x_label, y_label)
        if "extrapolated" in layers:
            plot.set_image("extrapolated", _create_hatch_mask(selection), selection.latent_bounds)
        redraw_layers(plot)

    def redraw_marker() -> None:
        _show_latent_points(plot, "marker", selection, selection.decoded.point[None])

    session.subscribe(redraw_plane, Selection.latent_space)
    session.subscribe(redraw_marker, Selection.decoded)
    session.subscribe(partial(_show_path, plot, selection), LatentPath.waypoints, LatentPath.points)
    gestures.add_drag_aware_pick_handler(plot.figure, selection.pick_on_plane)
    get_points = partial(_project_frames, selection)
    add_frame_lasso(plot, selection, gestures, get_points)
    if "frames" in layers:
        subscribe_frame_layer(plot, selection, get_points, Selection.latent_space)
    return plot


def show_prior_free_energy(plot: LivePlot, selection: Selection) -> None:
    density = selection.run.model.compute_prior_plane(selection.axes)
    plot.set_image("map", convert_to_free_energy(density), selection.latent_bounds)


def tabulate_frames(selection: Selection) -> PlotTable:
    """For each frame, its numeric color variables and its latent coordinates."""
    frames = selection.frames
    variables = {name: frames.get_variable_values(name) for name in frames.color_variables if name != BASIN_VARIABLE}
    return variables | {f"z{axis + 1}": values for axis, values in enumerate(selection.latent_space.points.T)}


def _show_path(plot: LivePlot, selection: Selection) -> None:
    path = selection.path
    plot.clear_layers("path", "waypoints")
    if not path.waypoints:
        return
    plot.ensure_layer("path", "line", color=theme.REFERENCE_COLOR, line_width=2)
    plot.ensure_layer(
        "waypoints", "scatter", size=7, fill_color="white", line_color=theme.REFERENCE_COLOR, line_width=2
    )
    _show_latent_points(plot, "waypoints", selection, np.array(path.waypoints))
    if path.points is not None:
        _show_latent_points(plot, "path", selection, path.points)


def _show_latent_points(plot: LivePlot, layer: str, selection: Selection, points: Array) -> None:
    x, y = selection.project_onto_plane(points).T
    plot.set_points(layer, x, y)


def _create_hatch_mask(selection: Selection) -> Array:
    latent_space = selection.latent_space
    plane_points = create_grid_points(HATCH_CELL_COUNT, 2, selection.latent_bounds)
    is_extrapolated = latent_space.is_extrapolated(latent_space.lift_from_plane(plane_points, selection.axes))
    cell = np.ones((HATCH_PIXELS_PER_CELL, HATCH_PIXELS_PER_CELL), dtype=bool)
    return np.kron(is_extrapolated.reshape(HATCH_CELL_COUNT, HATCH_CELL_COUNT), cell) & HATCH_PATTERN


def _project_frames(selection: Selection) -> FramePoints:
    points = selection.project_onto_plane(selection.latent_space.points).astype(np.float32)
    return FramePoints(x=points[:, :1], y=points[:, 1:])
