"""Data, prediction and reference on one pair of axes, with the prediction's credible band shaded."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import holoviews as hv
import numpy as np

from engine.core.types import Array, Interval
from explorer.components import theme
from explorer.components.theme import LegendEntry
from explorer.plots.layers import (
    create_area_layer,
    create_bar_layer,
    create_line_layer,
    create_multiline_layer,
    create_scatter_layer,
)
from explorer.plots.live import LivePlot
from explorer.plots.tables import PlotTable

if TYPE_CHECKING:
    from engine.uncertainty.bands import Band

BAND_ALPHA = 0.28
DATA_ALPHA = 0.45
SELECTION_ALPHA = 0.7

# The layout of a category, in units of the distance between categories. Offsets are from its center.
DATA_BAR_OFFSET = -0.19
BAND_BAR_OFFSET = 0.19
BAR_WIDTH = 0.34
COMPARISON_BAR_OFFSET = 0.42
COMPARISON_BAR_WIDTH = 0.08
PREDICTION_LINE_OFFSETS = (0.02, 0.36)
REFERENCE_LINE_OFFSETS = (-0.42, 0.42)


def list_band_legend_entries(
    *, data_label: str = "data", prediction_label: str = "prediction", reference_label: str = "reference"
) -> list[LegendEntry]:
    prediction_color = theme.PREDICTION_COLOR
    comparison_color = theme.COMPARISON_COLOR
    return [
        LegendEntry(data_label, f"background: {theme.DATA_COLOR}88"),
        LegendEntry(prediction_label, f"background: {prediction_color}47; border-bottom: 2px solid {prediction_color}"),
        LegendEntry(reference_label, f"height: 5px; border-top: 2px dashed {theme.REFERENCE_COLOR}"),
        LegendEntry("compared run", f"background: {comparison_color}55; border-bottom: 2px solid {comparison_color}"),
    ]


class BandPlot(LivePlot):
    """Its table has one row for each x, with the values that it was given, in full precision."""

    def __init__(
        self, name: str, layers: Mapping[str, hv.Element], *, x_label: str, y_label: str, x_limits: Interval | None
    ) -> None:
        super().__init__(name, layers, x_label=x_label, y_label=y_label, x_limits=x_limits)
        self._columns: dict[str, Array | None] = {}

    def get_table(self) -> PlotTable:
        return {heading: values for heading, values in self._columns.items() if values is not None}

    def set_axis_labels(self, x_label: str, y_label: str) -> None:
        """This clears the table, whose headings contain the old labels."""
        super().set_axis_labels(x_label, y_label)
        self._columns = {}

    def _record_columns(self, x: Array, **columns: Array | None) -> None:
        self._columns[self.x_label] = x
        self._columns |= {f"{name}: {self.y_label}": values for name, values in columns.items()}

    def _record_prediction(self, x: Array, estimate: Array | None, band: Band | None) -> None:
        if band is None:
            self._record_columns(x, estimate=estimate, lower=None, upper=None)
        else:
            self._record_columns(x, estimate=estimate, lower=band.lower, upper=band.upper)


class CurveBandPlot(BandPlot):
    """The data are bars for a histogram, and points for any other curve. In every method, None clears a layer."""

    def __init__(
        self,
        name: str,
        *,
        x_label: str,
        y_label: str,
        x_limits: Interval | None = None,
        is_histogram: bool = True,
        background_layers: Mapping[str, hv.Element] | None = None,
    ) -> None:
        self._is_histogram = is_histogram
        if is_histogram:
            data_layer = create_bar_layer(color=theme.DATA_COLOR, alpha=DATA_ALPHA)
        else:
            data_layer = create_scatter_layer(color=theme.DATA_COLOR, size=4)
        layers = {
            **(background_layers or {}),
            "data": data_layer,
            "band": create_area_layer(color=theme.PREDICTION_COLOR, alpha=BAND_ALPHA),
            "prediction": create_line_layer(color=theme.PREDICTION_COLOR, line_width=1.8),
            "reference": create_line_layer(color=theme.REFERENCE_COLOR, line_width=1.6, line_dash="dashed"),
        }
        super().__init__(name, layers, x_label=x_label, y_label=y_label, x_limits=x_limits)
        if is_histogram:
            self.figure.y_range.start = 0

    def show_data(
        self, x: Array, observed: Array, reference: Array | None, *, reference_x: Array | None = None
    ) -> None:
        """`reference_x` defaults to `x`. In the table, the reference is interpolated linearly to `x`."""
        if self._is_histogram:
            self._set_histogram("data", x, observed)
        else:
            self.set_points("data", x, observed)
        if reference is None:
            self.clear_layers("reference")
        else:
            reference_x = x if reference_x is None else reference_x
            self.set_points("reference", reference_x, reference)
            reference = np.interp(x, reference_x, reference)
        self._record_columns(x, data=observed, reference=reference)

    def show_prediction(self, x: Array, estimate: Array | None, band: Band | None) -> None:
        if estimate is None:
            self.clear_layers("prediction")
        else:
            self.set_points("prediction", x, estimate)
        if band is None:
            self.clear_layers("band")
        else:
            self.set_area("band", x, lower=band.lower, upper=band.upper)
        self._record_prediction(x, estimate, band)

    def show_comparison(self, band: Band | None) -> None:
        if band is None:
            self.clear_layers("comparison-band", "comparison")
            return
        self.ensure_layer("comparison-band", "patch", fill_color=theme.COMPARISON_COLOR, fill_alpha=0.3, line_alpha=0)
        self.ensure_layer("comparison", "line", color=theme.COMPARISON_COLOR, line_width=1.6)
        self.set_area("comparison-band", band.position, lower=band.lower, upper=band.upper)
        self.set_points("comparison", band.position, band.estimate)

    def show_selection(self, x: Array, heights: Array | None) -> None:
        """`heights` is the contribution of the selected frames to the data's histogram."""
        if heights is None:
            self.clear_layers("selected")
            return
        self.ensure_layer("selected", "quad", color=theme.ACCENT_COLOR, alpha=SELECTION_ALPHA)
        self._set_histogram("selected", x, heights)

    def _set_histogram(self, layer: str, bin_centers: Array, heights: Array) -> None:
        self.set_bars(layer, bin_centers, width=bin_centers[1] - bin_centers[0], top=heights)


class CategoryBandPlot(BandPlot):
    """For each category, a bar of the data, and beside it the prediction within its band.

    The methods are those of `CurveBandPlot`, but `x` appears only in the table.
    """

    def __init__(self, name: str, categories: Sequence[str], *, x_label: str, y_label: str) -> None:
        layers = {
            "data": create_bar_layer(color=theme.DATA_COLOR, alpha=DATA_ALPHA),
            "band": create_bar_layer(color=theme.PREDICTION_COLOR, alpha=BAND_ALPHA),
            "prediction": create_multiline_layer(color=theme.PREDICTION_COLOR, line_width=2),
            "reference": create_multiline_layer(color=theme.REFERENCE_COLOR, line_width=1.6, line_dash="dashed"),
        }
        super().__init__(name, layers, x_label=x_label, y_label=y_label, x_limits=(-0.5, len(categories) - 0.5))
        self.figure.y_range.start = 0
        self.set_tick_labels(categories)
        self._centers = np.arange(len(categories), dtype=float)

    def show_data(self, x: Array, observed: Array, reference: Array | None) -> None:
        self.set_bars("data", self._centers + DATA_BAR_OFFSET, width=BAR_WIDTH, top=observed)
        self._set_horizontal_lines("reference", REFERENCE_LINE_OFFSETS, reference)
        self._record_columns(x, data=observed, reference=reference)

    def show_prediction(self, x: Array, estimate: Array | None, band: Band | None) -> None:
        self._set_horizontal_lines("prediction", PREDICTION_LINE_OFFSETS, estimate)
        if band is None:
            self.clear_layers("band")
        else:
            self.set_bars("band", self._centers + BAND_BAR_OFFSET, width=BAR_WIDTH, bottom=band.lower, top=band.upper)
        self._record_prediction(x, estimate, band)

    def show_comparison(self, band: Band | None) -> None:
        if band is None:
            self.clear_layers("comparison-band")
            return
        self.ensure_layer("comparison-band", "quad", color=theme.COMPARISON_COLOR, alpha=0.7)
        centers = self._centers + COMPARISON_BAR_OFFSET
        self.set_bars("comparison-band", centers, width=COMPARISON_BAR_WIDTH, bottom=band.lower, top=band.upper)

    def show_selection(self, x: Array, heights: Array | None) -> None:
        if heights is None:
            self.clear_layers("selected")
            return
        self.ensure_layer("selected", "quad", color=theme.ACCENT_COLOR, alpha=SELECTION_ALPHA)
        self.set_bars("selected", self._centers + DATA_BAR_OFFSET, width=BAR_WIDTH, top=heights)

    def _set_horizontal_lines(self, layer: str, offsets: Interval, heights: Array | None) -> None:
        if heights is None:
            self.clear_layers(layer)
        else:
            self.set_columns(layer, xs=(self._centers[:, None] + offsets).tolist(), ys=np.c_[heights, heights].tolist())
