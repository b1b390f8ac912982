"""The panels that show spins as images: the training data, and the encoding and decoding of one configuration."""

from collections.abc import Mapping

import holoviews as hv
import numpy as np

from engine.core.types import Array
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_image_layer, create_line_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.views.card import Card
from explorer.views.ising.state import SpinSelection

SPIN_SCALE = theme.ColorScale(("#e3e8ee", theme.PREDICTION_COLOR), (-1, 1))
RECONSTRUCTION_COUNT = 4
# Sites and rows are numbered from 1, with each pixel centered on its number.
IMAGE_ORIGIN = 0.5
# A transparent row separates the configurations.
ROW_STRIDE = 2
UNIT_SQUARE_X = np.array([0, 1, 1, 0, 0])
UNIT_SQUARE_Y = np.array([0, 0, 1, 1, 0])


def create_training_data_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    outline_layer = create_line_layer(color=theme.ACCENT_COLOR, line_width=2.5)
    plot = _create_spin_plot("configurations", y_label="configuration", overlay_layers={"outline": outline_layer})

    def redraw() -> None:
        _show_spins(plot, selection.configurations)
        plot.set_points(
            "outline",
            IMAGE_ORIGIN + selection.estimator.dataset.site_count * UNIT_SQUARE_X,
            IMAGE_ORIGIN + selection.row_index + UNIT_SQUARE_Y,
        )

    def pick_row(site_number: float, row_number: float) -> None:
        selection.select_row(round(row_number) - 1)

    selection.session.subscribe(redraw, Session.run, SpinSelection.field_index, SpinSelection.row_index)
    gestures.add_pick_handler(plot.figure, pick_row)
    return Card("Training data", "Blue spins point up. Click a row to coarse-grain it.", plot)


def create_reconstruction_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    plot = _create_spin_plot("sample", y_label="", overlay_layers={})
    labels = ["fine", "pre-image", *(f"decoded {number}" for number in range(1, RECONSTRUCTION_COUNT + 1))]
    labels_by_row_number = {ROW_STRIDE * index + 1: label for index, label in enumerate(labels)}
    row_count = max(labels_by_row_number)
    plot.figure.yaxis.update(ticker=list(labels_by_row_number), major_label_overrides=labels_by_row_number)

    def redraw() -> None:
        run = selection.run
        fine_spins = selection.configurations[selection.row_index]
        coarse_spins = run.encode(fine_spins, field=selection.field)
        reconstructions = run.decode(np.repeat(coarse_spins, RECONSTRUCTION_COUNT, axis=0), field=selection.field)
        rows = np.full((row_count, len(fine_spins)), np.nan)
        rows[::ROW_STRIDE] = [fine_spins, np.repeat(coarse_spins, selection.estimator.settings.ratio), *reconstructions]
        _show_spins(plot, rows)

    selection.session.subscribe(redraw, Session.run, SpinSelection.field_index, SpinSelection.row_index)
    return Card(
        "Encoding and decoding",
        "The selected row, a sample of its coarse spins, and reconstructions from those. Differences are lost detail.",
        plot,
    )


def _create_spin_plot(name: str, *, y_label: str, overlay_layers: Mapping[str, hv.Element]) -> LivePlot:
    plot = LivePlot(name, {"spins": create_image_layer(SPIN_SCALE), **overlay_layers}, x_label="site", y_label=y_label)
    plot.figure.y_range.update(range_padding=0, flipped=True)
    return plot


def _show_spins(plot: LivePlot, rows: Array) -> None:
    row_count, site_count = rows.shape
    plot.set_image("spins", rows.T, (IMAGE_ORIGIN, IMAGE_ORIGIN + site_count), (IMAGE_ORIGIN, IMAGE_ORIGIN + row_count))
