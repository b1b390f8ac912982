"""The view of a model that has no view of its own: the credible band of each observable."""

from dataclasses import replace
from functools import partial
from itertools import batched

import numpy as np
from panel.viewable import Viewable

from engine.core.quantities import Quantity
from engine.core.types import Array
from engine.observables.axes import Axis
from engine.uncertainty.bands import Band
from explorer.components.gestures import GestureDispatcher
from explorer.components.theme import LegendEntry
from explorer.plots.bands import CurveBandPlot
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState
from explorer.views import layout
from explorer.views.base import View
from explorer.views.card import NO_BAND_MESSAGE, Card, tabulate_band

MAX_COLUMN_COUNT = 3
CELL_EDGE_OFFSETS = (-0.5, 0.5)


class GenericView(View):
    """Its panels are named after the observables, which are known once the data have arrived."""

    state_type = ViewState

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.card_factories = {}
        session.subscribe(self._update_card_factories, Session.untrained_run, requires=Requirement.DATA)

    def create_setting_widgets(self) -> list[Viewable]:
        return self.setting_widgets.create_choice_selects()

    def create_body(self) -> Viewable:
        body = layout.create_column()
        displayed_names: list[str] = []

        def arrange_panels() -> None:
            if self.panel_names != displayed_names:
                displayed_names[:] = self.panel_names
                rows = batched(displayed_names, MAX_COLUMN_COUNT, strict=False)
                body.objects = [*(self.create_panel_row(*names) for names in rows), self.loader.create_monitor()]

        self.session.subscribe(arrange_panels, Session.untrained_run, requires=Requirement.DATA)
        return body

    def list_legend_entries(self) -> list[LegendEntry]:
        return [entry for entry in super().list_legend_entries() if entry.label != "reference"]

    def _update_card_factories(self) -> None:
        observables = self.session.require_untrained_run().observables
        self.card_factories = {name: partial(create_band_card, observable=name) for name in observables}


def create_band_card(state: ViewState, gestures: GestureDispatcher, *, observable: str) -> Card:
    session = state.session
    plot = CurveBandPlot(observable, x_label="", y_label="", is_histogram=False)

    def redraw() -> None:
        band = session.compute_band(observable)
        plot.set_message(NO_BAND_MESSAGE if band is None else "")
        if band is None:
            plot.clear_layers(*plot.renderers)
        else:
            _show_band(plot, band)
            comparison_band = session.compute_comparison_band(observable)
            plot.show_comparison(None if comparison_band is None else _convert_to_curve(comparison_band))

    session.subscribe(redraw, Session.run, Session.predictions, Session.comparison_predictions, Session.level)
    help_text = "The model's prediction, with its pointwise credible band."
    return Card(observable, help_text, plot, get_table=partial(tabulate_band, session, observable))


def _show_band(plot: CurveBandPlot, band: Band) -> None:
    curve = _convert_to_curve(band)
    plot.set_axis_labels(curve.axes[0].quantity.format_label(), band.quantity.format_label())
    plot.show_prediction(curve.position, curve.estimate, curve)
    if band.observed is None:
        plot.clear_layers("data")
    else:
        x = band.position if _is_curve(band) else np.arange(band.observed.size)
        plot.show_data(x, band.observed.ravel(), reference=None)
    if len(band.axes) == 1 and not _is_curve(band):
        plot.set_tick_labels([str(position) for position in band.position])


def _is_curve(band: Band) -> bool:
    return len(band.axes) == 1 and len(band.position) > 1 and np.issubdtype(band.position.dtype, np.number)


def _convert_to_curve(band: Band) -> Band:
    """A single value, categories, or the cells of a grid in row-major order become a step function of their index."""
    if _is_curve(band):
        return band
    quantities = [axis.quantity for axis in band.axes]
    index_quantity = Quantity(f"index of ({', '.join(quantity.name for quantity in quantities)})")
    edges = np.add.outer(np.arange(band.estimate.size), CELL_EDGE_OFFSETS).ravel()

    def repeat_at_edges(values: Array) -> Array:
        return np.repeat(values, len(CELL_EDGE_OFFSETS))

    return replace(
        band,
        axes=(Axis(quantities[0] if len(quantities) == 1 else index_quantity, edges),),
        estimate=repeat_at_edges(band.estimate),
        lower=repeat_at_edges(band.lower),
        upper=repeat_at_edges(band.upper),
        observed=None,
    )
