"""The arrangement of a liquid's panels and settings."""

from panel.viewable import Viewable

from explorer.views import layout
from explorer.views.base import CardFactories, View
from explorer.views.liquid import curves
from explorer.views.liquid.box import create_box_card
from explorer.views.liquid.state import ShellSelection

CARD_FACTORIES: CardFactories[ShellSelection] = {
    "rdf": curves.create_rdf_card,
    "potential": curves.create_potential_card,
    "adf": curves.create_adf_card,
    "coefficients": curves.create_coefficients_card,
    "box": create_box_card,
}


class LiquidView(View[ShellSelection]):
    step_name = "iteration"
    state_type = ShellSelection
    card_factories = CARD_FACTORIES

    def create_setting_widgets(self) -> list[Viewable]:
        widgets = self.setting_widgets
        return [
            widgets.create_frame_count_select((10, 20, 50, 100)),
            widgets.create_select("basis"),
            widgets.create_select("ard", get_resolved_value=lambda: self.state.estimator.has_ard),
            widgets.create_select("three_body", get_resolved_value=lambda: self.state.estimator.three_body_mode),
            widgets.create_number_field("temperature"),
        ]

    def create_body(self) -> Viewable:
        plots = layout.create_column(
            self.create_panel_row("rdf", "potential"), self.create_panel_row("adf", "coefficients"), flex_grow=1.75
        )
        return layout.create_row(plots, self.create_placeholder("box"))
