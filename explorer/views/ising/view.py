"""The arrangement of the Ising ring's panels and settings."""

from panel.viewable import Viewable

from explorer.components.theme import LegendEntry
from explorer.views import layout
from explorer.views.base import CardFactories, View
from explorer.views.ising import configurations, coverage, observables, parameters
from explorer.views.ising.state import SpinSelection

CARD_FACTORIES: CardFactories[SpinSelection] = {
    "magnetisation": observables.create_magnetization_card,
    "correlation": observables.create_correlation_card,
    "fidelity": parameters.create_map_card,
    "configurations": configurations.create_training_data_card,
    "sample": configurations.create_reconstruction_card,
    "coefficients": parameters.create_coefficients_card,
    # Only lessons and notebooks show this one.
    "hits": coverage.create_coverage_card,
}


class IsingView(View[SpinSelection]):
    step_name = "field"
    first_step_number = 1
    live_only_panel_names = ("hits",)
    state_type = SpinSelection
    card_factories = CARD_FACTORIES

    def create_setting_widgets(self) -> list[Viewable]:
        widgets = self.setting_widgets
        return [
            widgets.create_frame_count_select((10, 20, 50, 200, 1_000)),
            widgets.create_select("ratio", (2, 4, 8)),
            widgets.create_select("bodies", (1, 2, 3)),
            widgets.create_select("ard"),
        ]

    def create_body(self) -> Viewable:
        return layout.create_column(
            self.create_panel_row("magnetisation", "correlation", "fidelity", flex_grow=1.2),
            self.create_panel_row("configurations", "sample", "coefficients"),
        )

    def list_legend_entries(self) -> list[LegendEntry]:
        return [*super().list_legend_entries(), observables.BASELINE_LEGEND_ENTRY]
