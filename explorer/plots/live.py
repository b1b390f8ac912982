"""A plot that HoloViews builds once. Updates go directly to its Bokeh data sources, which is twenty times faster."""

from collections.abc import Mapping, Sequence
from typing import Literal

import holoviews as hv
import numpy as np
from bokeh.models import AllLabels, ColumnDataSource, DataRange1d, FixedTicker, GlyphRenderer, Node, PlainText, Range1d
from numpy.typing import ArrayLike

from engine.core.types import Array, Interval
from explorer.compat.holoviews import render_overlay
from explorer.plots.styling import apply_style, configure_tools, create_message_label
from explorer.plots.tables import PlotTable, list_points

# An array is sent as two extra messages, so one of at most this size is sent as a list.
MAX_INLINE_ARRAY_SIZE = 32
Y_RANGE_PADDING = 0.1
TOP_MESSAGE_OFFSET_PX = -16


class LivePlot:
    """Named layers on labelled axes. An axis without limits follows the data until the user zooms.

    The figure's name is `name`, and that of each layer's data source is `name.layer`.
    """

    def __init__(
        self,
        name: str,
        layers: Mapping[str, hv.Element],
        *,
        x_label: str,
        y_label: str,
        x_limits: Interval | None = None,
        y_limits: Interval | None = None,
    ) -> None:
        overlay = hv.Overlay(list(layers.values())).opts(
            backend="bokeh",
            xlabel=x_label,
            ylabel=y_label,
            responsive=True,
            shared_axes=False,
            show_legend=False,
            toolbar=None,
        )
        rendered_overlay = render_overlay(overlay)
        self.figure = rendered_overlay.figure
        self.renderers: dict[str, GlyphRenderer] = dict(zip(layers, rendered_overlay.renderers, strict=True))
        self.figure.update(
            name=name,
            x_range=_create_range(x_limits, padding=0.0),
            y_range=_create_range(y_limits, padding=Y_RANGE_PADDING),
        )
        # Python does not use sizes and zoom levels, so the browser need not report them.
        for model in (self.figure, self.figure.x_range, self.figure.y_range):
            model.syncable = False
        configure_tools(self.figure)
        apply_style(self.figure)
        for layer, renderer in self.renderers.items():
            renderer.data_source.name = f"{name}.{layer}"
            renderer.update(selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        self.clear_layers(*layers)
        self._message_label = create_message_label()
        self.figure.add_layout(self._message_label)

    @property
    def x_label(self) -> str:
        return self.figure.xaxis[0].axis_label

    @property
    def y_label(self) -> str:
        return self.figure.yaxis[0].axis_label

    def ensure_layer(self, layer: str, glyph: Literal["line", "patch", "quad", "scatter"], **style: object) -> None:
        """Add a layer unless it exists. Adding rarely used layers late keeps the initial document small."""
        if layer in self.renderers:
            return
        columns = ("left", "right", "bottom", "top") if glyph == "quad" else ("x", "y")
        source = ColumnDataSource({column: [] for column in columns}, name=f"{self.figure.name}.{layer}")
        add_glyph = getattr(self.figure, glyph)
        self.renderers[layer] = add_glyph(source=source, **{column: column for column in columns}, **style)

    def set_columns(self, layer: str, **columns: Array | Sequence[object]) -> None:
        """Replace all the columns of the layer's data source."""
        self.renderers[layer].data_source.data = {name: _inline_small_array(values) for name, values in columns.items()}

    def clear_layers(self, *layers: str) -> None:
        """Layers that are empty, or have not been added, are skipped."""
        for layer in self.renderers.keys() & layers:
            data = self.renderers[layer].data_source.data
            if any(map(len, data.values())):
                self.set_columns(layer, **{column: [] for column in data})

    def set_points(self, layer: str, x: ArrayLike, y: ArrayLike) -> None:
        """For a scatter or line layer."""
        self.set_columns(layer, x=np.asarray(x, dtype=np.float32), y=np.asarray(y, dtype=np.float32))

    def set_area(self, layer: str, x: Array, *, lower: Array | float, upper: Array) -> None:
        self.set_points(layer, np.r_[x, x[::-1]], np.r_[np.broadcast_to(lower, x.shape), upper[::-1]])

    def set_bars(self, layer: str, x: Array, *, width: float, top: Array, bottom: Array | float = 0.0) -> None:
        """`x` has the centers of the bars."""
        self.set_columns(layer, left=x - width / 2, right=x + width / 2, bottom=bottom + np.zeros_like(top), top=top)

    def set_image(self, layer: str, values: Array, x_limits: Interval, y_limits: Interval | None = None) -> None:
        """`values` is indexed [x, y]. `y_limits` defaults to `x_limits`."""
        left, right = x_limits
        bottom, top = y_limits or x_limits
        pixels = np.ascontiguousarray(values.T, np.uint8 if values.dtype == bool else np.float32)
        self.set_columns(layer, image=[pixels], x=[left], y=[bottom], dw=[right - left], dh=[top - bottom])

    def fit_axes_to_layers(self, *layers: str) -> None:
        """Ignore the other layers. Stable axes are easier to watch, and do not make the page compute a new layout."""
        for axis_range in (self.figure.x_range, self.figure.y_range):
            if isinstance(axis_range, DataRange1d):
                axis_range.renderers = [self.renderers[layer] for layer in layers]

    def set_limits(self, x_limits: Interval, y_limits: Interval) -> None:
        """For a plot that was created with limits on both axes."""
        for axis_range, (start, end) in ((self.figure.x_range, x_limits), (self.figure.y_range, y_limits)):
            axis_range.update(bounds=None, start=start, end=end, reset_start=start, reset_end=end)

    def set_axis_labels(self, x_label: str, y_label: str) -> None:
        self.figure.xaxis.axis_label = x_label
        self.figure.yaxis.axis_label = y_label

    def set_tick_labels(self, labels: Sequence[str], axis_name: Literal["x", "y"] = "x") -> None:
        """The ticks are at 0, 1, 2, and so on."""
        (axis,) = self.figure.xaxis if axis_name == "x" else self.figure.yaxis
        # Each new model makes Bokeh recompute the models of the whole document.
        if [label.text for label in axis.major_label_overrides.values()] == list(labels):
            return
        if not isinstance(axis.ticker, FixedTicker):
            axis.update(ticker=FixedTicker(), major_label_policy=AllLabels())
        axis.ticker.ticks = list(range(len(labels)))
        # Bokeh would parse a string between dollar signs as TeX.
        axis.major_label_overrides = {index: PlainText(label) for index, label in enumerate(labels)}

    def set_message(self, message: str, *, is_at_top: bool = False) -> None:
        """Show text in the plot, such as the reason why it is empty. An empty `message` clears it."""
        self._message_label.text = message
        if is_at_top and not self._message_label.y_offset:
            self._message_label.update(y=Node.frame.top, y_offset=TOP_MESSAGE_OFFSET_PX)

    def get_table(self) -> PlotTable:
        """The plotted data, with one row for each point."""
        rows = [
            (layer, point) for layer, renderer in self.renderers.items() for point in list_points(renderer.data_source)
        ]
        return {
            "layer": [layer for layer, _ in rows],
            self.x_label: [point.x for _, point in rows],
            self.y_label or "row": [point.y for _, point in rows],
            "value": [point.value for _, point in rows],
        }


def _inline_small_array(values: Array | Sequence[object]) -> Array | Sequence[object]:
    if isinstance(values, np.ndarray) and values.size <= MAX_INLINE_ARRAY_SIZE:
        return values.tolist()
    return values


def _create_range(limits: Interval | None, *, padding: float) -> Range1d | DataRange1d:
    return DataRange1d(range_padding=padding) if limits is None else Range1d(*limits, bounds=limits)
