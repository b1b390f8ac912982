"""The arrangement of the panels and settings of a generator, and of a growing mixture."""

from functools import partial

from panel.viewable import Viewable

from explorer.components.theme import LegendEntry
from explorer.plots.bands import list_band_legend_entries
from explorer.views import layout, learning
from explorer.views.base import CardFactories, View
from explorer.views.coordinates import growth, marginals, planes
from explorer.views.coordinates.state import CoordinateState

TOP_ROW_PANEL_COUNT = 3
POTENTIAL_CARD_FACTORIES: CardFactories[CoordinateState] = {
    "samples": planes.create_samples_card,
    "learned": planes.create_learned_surface_card,
    "walk": planes.create_random_walk_card,
    "temperature": partial(learning.create_temperature_card, y_label="kT"),
    "bound": learning.create_elbo_card,
    "potentials": marginals.create_free_energy_card,
    "x1": marginals.create_density_card,
}
MIXTURE_CARD_FACTORIES: CardFactories[CoordinateState] = {
    "probes": planes.create_probes_card,
    "learned": planes.create_learned_surface_card,
    "biased": planes.create_biased_surface_card,
    "walk": planes.create_random_walk_card,
    "growth": growth.create_growth_card,
    "potentials": marginals.create_free_energy_card,
    "x1": marginals.create_density_card,
}


class CoordinateView(View[CoordinateState]):
    state_type = CoordinateState

    def create_body(self) -> Viewable:
        return layout.create_column(
            self.create_panel_row(*self.panel_names[:TOP_ROW_PANEL_COUNT], flex_grow=1.2),
            self.create_panel_row(*self.panel_names[TOP_ROW_PANEL_COUNT:]),
        )

    def list_legend_entries(self) -> list[LegendEntry]:
        return list_band_legend_entries(
            data_label="samples", prediction_label="reweighted", reference_label="quadrature"
        )


class PotentialView(CoordinateView):
    step_name = "round"
    card_factories = POTENTIAL_CARD_FACTORIES

    def create_setting_widgets(self) -> list[Viewable]:
        widgets = self.setting_widgets
        return [
            widgets.create_select("barrier", (1.0, 4.0, 9.0, 16.0, 25.0)),
            widgets.create_select("tilt", (-1.0, 0.0, 0.25, 0.5, 1.0, 1.5)),
            widgets.create_select("temperature", (0.5, 1.0, 2.0, 4.0)),
        ]


class MixtureView(CoordinateView):
    card_factories = MIXTURE_CARD_FACTORIES

    def create_setting_widgets(self) -> list[Viewable]:
        return []
