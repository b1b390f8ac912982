"""The Ramachandran plots of the frames, the prediction, the reference and the band's width."""

from collections.abc import Mapping
from functools import partial

import holoviews as hv
import numpy as np

from engine.analysis.density_maps import compute_band_width_percent, convert_to_free_energy
from engine.core.types import Array
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_image_layer
from explorer.plots.live import LivePlot
from explorer.session.selection import Selection
from explorer.session.session import Session
from explorer.views.base import CardFactories
from explorer.views.card import NO_BAND_MESSAGE, Card, tabulate_band
from explorer.views.molecule.densities import (
    DIHEDRAL_LIMITS,
    NO_DIHEDRALS_MESSAGE,
    compute_predicted_density,
    compute_reference_density,
    create_degree_ticker,
    create_histogram,
)
from explorer.views.molecule.frame_scatter import (
    FramePoints,
    add_frame_lasso,
    create_frame_layer,
    subscribe_frame_layer,
)
from explorer.views.molecule.marker_plane import MARKER_STYLE, create_marker_plane

OBSERVABLE = "ramachandran"
MAX_LARGE_MARKER_COUNT = 3
SMALL_MARKER_STYLE = {"size": 5, "line_width": 0.5}
MIN_VISIBLE_WIDTH_PERCENT = 1


def create_data_card(selection: Selection, gestures: GestureDispatcher, *, title: str = "Data") -> Card:
    layers = {"map": create_image_layer(theme.FREE_ENERGY_SCALE), "frames": create_frame_layer()}
    plot = _create_plot("data", layers, selection, gestures)

    def redraw() -> None:
        histogram = create_histogram(selection, OBSERVABLE)
        density = None if histogram is None else selection.measured_dataset.compute_density(histogram)
        _show_free_energy(plot, density, empty_message=NO_DIHEDRALS_MESSAGE)

    selection.session.subscribe(redraw, Selection.data_changed)
    subscribe_frame_layer(plot, selection, partial(_get_frame_dihedrals, selection), Selection.data_changed)
    return Card(title, "Each frame's φ and ψ. Click to decode those angles.", plot, color_scale=theme.FREE_ENERGY_SCALE)


def create_prediction_card(
    selection: Selection,
    gestures: GestureDispatcher,
    *,
    title: str = "Prediction",
    no_estimate_message: str = NO_BAND_MESSAGE,
) -> Card:
    plot = _create_plot("prediction", {"map": create_image_layer(theme.FREE_ENERGY_SCALE)}, selection, gestures)

    def redraw() -> None:
        if histogram := create_histogram(selection, OBSERVABLE):
            _show_free_energy(plot, compute_predicted_density(selection, histogram), empty_message=no_estimate_message)
        else:
            _show_free_energy(plot, None, empty_message=NO_DIHEDRALS_MESSAGE)

    selection.session.subscribe(redraw, Selection.prediction_changed, is_deferrable=True)
    help_text = "Model samples. The marker is the decoded structure."
    return Card(title, help_text, plot, color_scale=theme.FREE_ENERGY_SCALE)


def create_reference_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    plot = _create_plot("reference", {"map": create_image_layer(theme.FREE_ENERGY_SCALE)}, selection, gestures)

    def redraw() -> None:
        if comparison := session.comparison_predictions.get(OBSERVABLE):
            _show_free_energy(plot, comparison.estimate)
            plot.set_message("the compared run")
        elif histogram := create_histogram(selection, OBSERVABLE):
            _show_free_energy(plot, compute_reference_density(selection, histogram), empty_message="No reference")
        else:
            _show_free_energy(plot, None, empty_message=NO_DIHEDRALS_MESSAGE)

    session.subscribe(redraw, Selection.data_changed, Session.comparison_predictions)
    help_text = "A long held-out simulation, or the compared run."
    return Card("Reference", help_text, plot, color_scale=theme.FREE_ENERGY_SCALE)


def create_band_width_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    plot = _create_plot("band", {"map": create_image_layer(theme.PERCENT_SCALE)}, selection, gestures)

    def redraw() -> None:
        band = session.compute_band(OBSERVABLE)
        if band is None:
            plot.clear_layers("map")
            plot.set_message(NO_BAND_MESSAGE if selection.residue_labels else NO_DIHEDRALS_MESSAGE)
            return
        widths = compute_band_width_percent(band)
        plot.set_image("map", np.where(widths > MIN_VISIBLE_WIDTH_PERCENT, widths, np.nan), DIHEDRAL_LIMITS)
        plot.set_message("")

    session.subscribe(redraw, Selection.prediction_changed, is_deferrable=True)
    return Card(
        "Uncertainty",
        "The band's width, relative to the peak density.",
        plot,
        color_scale=theme.PERCENT_SCALE,
        get_table=partial(tabulate_band, session, OBSERVABLE),
    )


def _create_plot(
    name: str, layers: Mapping[str, hv.Element], selection: Selection, gestures: GestureDispatcher
) -> LivePlot:
    plot = create_marker_plane(f"{OBSERVABLE}-{name}", layers, x_label="φ (°)", y_label="ψ (°)", limits=DIHEDRAL_LIMITS)
    plot.figure.axis.ticker = create_degree_ticker()

    def redraw_markers() -> None:
        phi, psi = selection.decoded.dihedrals.T
        style = MARKER_STYLE if len(phi) <= MAX_LARGE_MARKER_COUNT else SMALL_MARKER_STYLE
        plot.renderers["marker"].glyph.update(**style)
        plot.set_points("marker", phi, psi)

    selection.session.subscribe(redraw_markers, Selection.decoded)
    gestures.add_pick_handler(plot.figure, selection.pick_angles)
    add_frame_lasso(plot, selection, gestures, partial(_get_frame_dihedrals, selection))
    return plot


def _get_frame_dihedrals(selection: Selection) -> FramePoints:
    values = selection.observed_values
    return FramePoints(x=values["phi"][:, selection.residue_indices], y=values["psi"][:, selection.residue_indices])


def _show_free_energy(plot: LivePlot, density: Array | None, *, empty_message: str = "") -> None:
    if density is None:
        plot.clear_layers("map")
    else:
        plot.set_image("map", np.where(density > 0, convert_to_free_energy(density), np.nan), DIHEDRAL_LIMITS)
    plot.set_message(empty_message if density is None else "")


RAMACHANDRAN_CARDS: CardFactories[Selection] = {
    "ramachandran-data": create_data_card,
    "ramachandran-prediction": create_prediction_card,
    "ramachandran-reference": create_reference_card,
    "ramachandran-band": create_band_width_card,
}
