"""The panels of the magnetization and the spin correlation, with the relative-entropy method as a baseline."""

from collections.abc import Mapping

import numpy as np

from engine.core.types import Array
from engine.models.ising.model import find_field_index
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.components.theme import LegendEntry
from explorer.plots.bands import CurveBandPlot
from explorer.plots.layers import create_line_layer, create_scatter_layer
from explorer.session.session import Session
from explorer.views.card import Card
from explorer.views.ising.state import SpinSelection

BASELINE_COLOR = theme.GREEN
BASELINE_LEGEND_ENTRY = LegendEntry(
    "relative entropy, majority rule", f"height: 5px; border-top: 2px dotted {BASELINE_COLOR}"
)
FIELD_LABEL = "field μ"
# Each step has its own posterior draws, so the bands do not wait for `Session.predictions`.
BAND_TOPICS = (Session.run, Session.level, Session.reference, Session.comparison_predictions, SpinSelection.field_index)


def create_magnetization_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    observable = "magnetisation"
    plot = _create_plot_with_baseline(observable, x_label=FIELD_LABEL, y_label=observable)

    def redraw() -> None:
        dataset = selection.estimator.dataset
        band = selection.run.bands(observable, session.level)
        assert band.observed is not None
        plot.set_axis_labels(FIELD_LABEL if dataset.has_fields else "set of configurations", observable)
        plot.show_data(band.position, band.observed, _get_reference(session, observable), reference_x=dataset.fields)
        plot.show_prediction(band.position, band.estimate, band)
        plot.show_comparison(session.compute_comparison_band(observable))
        plot.set_points("baseline", band.position, selection.predictor.get_baseline(observable))
        plot.set_points("selected", [selection.field], [band.estimate[selection.field_index]])

    session.subscribe(redraw, *BAND_TOPICS)
    gestures.add_pick_handler(plot.figure, lambda x, y: selection.select_field(x))
    return Card(
        "Magnetisation", "Each field has its own model. Click one (orange) to show it in the other plots.", plot
    )


def create_correlation_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    observable = "correlation"
    plot = _create_plot_with_baseline(observable, x_label="distance k (sites)", y_label="⟨xᵢ xᵢ₊ₖ⟩")

    def redraw() -> None:
        band = selection.run.bands(observable, session.level, field=selection.field)
        assert band.observed is not None
        references = _get_reference(session, observable)
        plot.show_data(band.position, band.observed, None if references is None else references[selection.field_index])
        plot.show_prediction(band.position, band.estimate, band)
        # The compared run is predicted only at the default field.
        is_default_field = selection.field_index == find_field_index(selection.fitted_fields, None)
        plot.show_comparison(session.compute_comparison_band(observable) if is_default_field else None)
        plot.set_points("baseline", band.position, selection.predictor.get_baseline(observable, selection.field))

    session.subscribe(redraw, *BAND_TOPICS)
    return Card("Correlation", "Between fine spins, which the coarse model must reconstruct.", plot)


def _create_plot_with_baseline(name: str, *, x_label: str, y_label: str) -> CurveBandPlot:
    layers = {
        "baseline": create_line_layer(color=BASELINE_COLOR, line_width=1.8, line_dash="dotted"),
        "selected": create_scatter_layer(color=theme.ACCENT_COLOR, size=13),
    }
    plot = CurveBandPlot(name, x_label=x_label, y_label=y_label, is_histogram=False, background_layers=layers)
    plot.figure.x_range.range_padding = 0.04
    return plot


def _get_reference(session: Session, observable: str) -> Array | None:
    """The exact solution, with one entry for each field of the dataset."""
    return np.asarray(session.reference[observable]) if isinstance(session.reference, Mapping) else None
