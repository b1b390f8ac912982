"""A model's coefficients, with their posterior uncertainty and the terms that ARD has pruned."""

from collections.abc import Sequence

import numpy as np

from engine.core.types import Array
from explorer.components import theme
from explorer.plots.layers import create_bar_layer, create_multiline_layer, create_scatter_layer
from explorer.plots.live import LivePlot

COEFFICIENTS_HELP = "Error bars are ±2 posterior standard deviations. A cross marks a term that ARD has pruned."
ERROR_BAR_STD_COUNT = 2
BAR_WIDTH = 0.7


class CoefficientPlot(LivePlot):
    def __init__(self, *, x_label: str, y_label: str) -> None:
        layers = {
            "bars": create_bar_layer(color=theme.PREDICTION_COLOR, alpha=0.75),
            "error-bars": create_multiline_layer(color=theme.TEXT_COLOR, line_width=1),
            "pruned": create_scatter_layer(color=theme.REFERENCE_COLOR, marker="x", size=8, line_width=2),
        }
        super().__init__("coefficients", layers, x_label=x_label, y_label=y_label)
        self.figure.x_range.range_padding = 0.04

    def show_coefficients(self, labels: Sequence[str], *, values: Array, std: Array | None, is_pruned: Array) -> None:
        """Show the first `len(labels)` coefficients. `std` is None while there is no posterior."""
        count = len(labels)
        x = np.arange(count, dtype=float)
        values = values[:count]
        self.set_tick_labels(labels)
        self.set_bars("bars", x, width=BAR_WIDTH, top=values)
        if std is None:
            self.clear_layers("error-bars")
        else:
            errors = ERROR_BAR_STD_COUNT * std[:count]
            self.set_columns("error-bars", xs=np.c_[x, x].tolist(), ys=np.c_[values - errors, values + errors].tolist())
        pruned_x = x[is_pruned[:count]]
        self.set_points("pruned", pruned_x, np.zeros_like(pruned_x))
