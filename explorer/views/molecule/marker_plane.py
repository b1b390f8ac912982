"""The base of latent plots and Ramachandran plots: a square map with a marker at the decoded structure."""

from collections.abc import Mapping

import holoviews as hv

from engine.core.types import Interval
from explorer.components import theme
from explorer.plots.layers import create_scatter_layer
from explorer.plots.live import LivePlot

MARKER_STYLE = {"size": 11, "line_width": 2}


def create_marker_plane(
    name: str, layers: Mapping[str, hv.Element], *, x_label: str, y_label: str, limits: Interval
) -> LivePlot:
    marker = create_scatter_layer(fill_color=theme.REFERENCE_COLOR, line_color="white", **MARKER_STYLE)
    plot = LivePlot(
        name, {**layers, "marker": marker}, x_label=x_label, y_label=y_label, x_limits=limits, y_limits=limits
    )
    # On the overlay canvas, moving the marker does not repaint the map.
    plot.renderers["marker"].level = "overlay"
    return plot
