"""The histograms of a molecule's built-in observables."""

from functools import partial
from typing import NamedTuple

from explorer.components.gestures import GestureDispatcher
from explorer.plots.bands import CategoryBandPlot, CurveBandPlot
from explorer.session.frame_selection import FrameSelection
from explorer.session.selection import Selection
from explorer.views.base import CardFactories
from explorer.views.card import Card
from explorer.views.molecule.densities import (
    DIHEDRAL_LIMITS,
    compute_predicted_density,
    compute_reference_density,
    create_degree_ticker,
    create_histogram,
)
from explorer.views.molecule.frame_scatter import BASIN_COLORS

DENSITY_PER_DEGREE = "density (1/°)"
DENSITY_PER_NM = "density (1/nm)"


class HistogramText(NamedTuple):
    title: str
    help_text: str
    x_label: str
    y_label: str


HISTOGRAM_TEXTS = {
    "basins": HistogramText(
        title="Basins",
        help_text="The population of each region of the Ramachandran plot.",
        x_label="basin",
        y_label="population",
    ),
    "phi": HistogramText(
        title="φ", help_text="Dihedral about the N–Cα bond.", x_label="φ (°)", y_label=DENSITY_PER_DEGREE
    ),
    "psi": HistogramText(
        title="ψ", help_text="Dihedral about the Cα–C bond.", x_label="ψ (°)", y_label=DENSITY_PER_DEGREE
    ),
    "rg": HistogramText(
        title="Radius of gyration",
        help_text="Mass-weighted, over all atoms.",
        x_label="Rg (nm)",
        y_label=DENSITY_PER_NM,
    ),
    "rmsd": HistogramText(
        title="RMSD", help_text="From the first frame, over heavy atoms.", x_label="RMSD (nm)", y_label=DENSITY_PER_NM
    ),
    "bonds": HistogramText(
        title="Bond lengths",
        help_text="All bonds between heavy atoms, pooled.",
        x_label="length (nm)",
        y_label=DENSITY_PER_NM,
    ),
}


def create_histogram_card(selection: Selection, gestures: GestureDispatcher, *, observable: str) -> Card:
    session = selection.session
    text = HISTOGRAM_TEXTS[observable]
    plot = _create_plot(observable, text)
    plot.fit_axes_to_layers("data", "reference", "band")

    def redraw_data() -> None:
        histogram = create_histogram(selection, observable)
        if histogram is None:
            plot.clear_layers(*plot.renderers)
            return
        observed = selection.measured_dataset.compute_density(histogram)
        plot.show_data(histogram.axes[0].positions, observed, compute_reference_density(selection, histogram))

    def redraw_selected() -> None:
        if histogram := create_histogram(selection, observable):
            indices = selection.frames.indices
            density = selection.measured_dataset.compute_subset_density(histogram, indices) if len(indices) else None
            plot.show_selection(histogram.axes[0].positions, density)

    def redraw_prediction() -> None:
        if histogram := create_histogram(selection, observable):
            estimate = compute_predicted_density(selection, histogram)
            plot.show_prediction(histogram.axes[0].positions, estimate, session.compute_band(observable))
            plot.show_comparison(session.compute_comparison_band(observable))

    def select_frames(vertices_x: list[float], vertices_y: list[float]) -> None:
        selection.frames.select_in_histogram(observable, vertices_x)

    session.subscribe(redraw_data, Selection.data_changed)
    session.subscribe(redraw_selected, Selection.data_changed, FrameSelection.indices)
    session.subscribe(redraw_prediction, Selection.prediction_changed, is_deferrable=True)
    gestures.add_lasso_handler(plot.figure, select_frames)
    return Card(text.title, text.help_text, plot)


def _create_plot(observable: str, text: HistogramText) -> CategoryBandPlot | CurveBandPlot:
    if observable == "basins":
        return CategoryBandPlot(observable, list(BASIN_COLORS), x_label=text.x_label, y_label=text.y_label)
    if observable not in ("phi", "psi"):
        return CurveBandPlot(observable, x_label=text.x_label, y_label=text.y_label)
    plot = CurveBandPlot(observable, x_label=text.x_label, y_label=text.y_label, x_limits=DIHEDRAL_LIMITS)
    plot.figure.xaxis.ticker = create_degree_ticker()
    return plot


HISTOGRAM_CARDS: CardFactories[Selection] = {
    name: partial(create_histogram_card, observable=name) for name in HISTOGRAM_TEXTS
}
