"""The corner plot of the SMC particles, drawn as one figure."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from engine.core.types import Array
from engine.models.calibration.marginals import compute_marginal_histograms
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_bar_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.plots.tables import PlotTable
from explorer.session.session import Session
from explorer.views.calibration.labels import abbreviate_column_name
from explorer.views.calibration.state import ParameterSelection
from explorer.views.card import Card

MAX_COLUMN_COUNT = 6
MAX_POINTS_PER_CELL = 250
BIN_COUNT = 16
# In units of the distance between cells.
CELL_SIZE = 0.9
HISTOGRAM_HEIGHT = 0.85
MIN_FIXED_POINT_MAGNITUDE = 0.01


class CornerPlot(LivePlot):
    """The cells are centered on integers. The first column of the particles is at the left and at the top."""

    def __init__(self) -> None:
        layers = {
            "points": create_scatter_layer(color=theme.PREDICTION_COLOR, size=1.8, alpha=0.45, line_alpha=0),
            "bars": create_bar_layer(color=theme.PREDICTION_COLOR, alpha=0.6),
        }
        super().__init__("corner", layers, x_label="", y_label="", x_limits=(0, 1), y_limits=(0, 1))

    def show_particles(self, particles: Array, labels: Sequence[str]) -> None:
        """`particles` has one column for each of `labels`."""
        histograms = compute_marginal_histograms(particles, BIN_COUNT)
        cell_lefts = np.arange(len(labels)) - CELL_SIZE / 2
        cell_bottoms = cell_lefts[::-1]

        offsets = CELL_SIZE * histograms.scaled_particles[:MAX_POINTS_PER_CELL]
        pairs = list(combinations(range(len(labels)), 2))
        self.set_points(
            "points",
            np.concatenate([cell_lefts[column] + offsets[:, column] for column, _ in pairs]),
            np.concatenate([cell_bottoms[row] + offsets[:, row] for _, row in pairs]),
        )

        bar_width = CELL_SIZE / BIN_COUNT
        bar_centers = cell_lefts[:, None] + bar_width * (np.arange(BIN_COUNT) + 0.5)
        bar_bottoms = np.repeat(cell_bottoms, BIN_COUNT)
        bar_tops = bar_bottoms + HISTOGRAM_HEIGHT * histograms.relative_counts.ravel()
        self.set_bars("bars", bar_centers.ravel(), width=bar_width, bottom=bar_bottoms, top=bar_tops)

        self.set_tick_labels(
            [
                f"{label}\n{_format_limit(lower)}\n{_format_limit(upper)}"
                for label, lower, upper in zip(labels, histograms.lower, histograms.upper, strict=True)
            ]
        )
        self.set_tick_labels(labels[::-1], "y")
        limits = (-0.5, len(labels) - 0.5)
        self.set_limits(limits, limits)


def create_corner_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    plot = CornerPlot()

    def get_column_names() -> Sequence[str]:
        candidate_name = selection.history[-1].candidate_name
        return selection.estimator.problem.candidates[candidate_name].space.column_names

    def redraw() -> None:
        labels = [abbreviate_column_name(name) for name in get_column_names()[:MAX_COLUMN_COUNT]]
        plot.show_particles(selection.history[-1].particles[:, :MAX_COLUMN_COUNT], labels)

    def get_table() -> PlotTable:
        snapshot = selection.history[-1]
        particles = snapshot.particles if snapshot.posterior is None else snapshot.posterior.particles
        return dict(zip(get_column_names(), particles.T, strict=True))

    selection.session.subscribe(redraw, Session.run, is_deferrable=True)
    return Card(
        "Corner plot",
        "Pairwise marginals of the current model. Below each name is its 99% range.",
        plot,
        get_table=get_table,
    )


def _format_limit(value: float) -> str:
    """Short enough for the width of a cell."""
    if abs(value) >= MIN_FIXED_POINT_MAGNITUDE:
        return f"{value:.3g}"
    return f"{value:.0e}".replace("e-0", "e-")
