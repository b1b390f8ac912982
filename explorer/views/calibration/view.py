"""The arrangement of a calibration's panels and settings."""

from panel.viewable import Viewable

from explorer.components.theme import LegendEntry
from explorer.views import layout
from explorer.views.base import CardFactories, View
from explorer.views.calibration import corner, evidence, parameters, predictions, priors
from explorer.views.calibration.state import ParameterSelection

GROUP_SELECT_WIDTH_PX = 150
CARD_FACTORIES: CardFactories[ParameterSelection] = {
    "particles": parameters.create_particles_card,
    "plane": parameters.create_groups_card,
    "corner": corner.create_corner_card,
    "evidence": evidence.create_evidence_card,
    "measurements": predictions.create_measurements_card,
    "residuals": predictions.create_residuals_card,
    "potential": predictions.create_potential_card,
    "priors": priors.create_priors_card,
}


class CalibrationView(View[ParameterSelection]):
    step_name = "stage"
    live_only_panel_names = ("priors",)
    state_type = ParameterSelection
    card_factories = CARD_FACTORIES

    def create_setting_widgets(self) -> list[Viewable]:
        widgets = self.setting_widgets
        # The widgets of this setting are in its own panel.
        widgets.labels["priors"] = widgets.declarations["priors"].label
        return [
            widgets.create_dynamic_select("leave_out", self._list_leave_out_options, width=GROUP_SELECT_WIDTH_PX),
            widgets.create_select("noise"),
            widgets.create_select("particles", (500, 2_000, 20_000)),
        ]

    def create_body(self) -> Viewable:
        return layout.create_column(
            self.create_panel_row("particles", "plane", "corner", "evidence"),
            self.create_panel_row("measurements", "residuals", "potential", "priors"),
        )

    def list_legend_entries(self) -> list[LegendEntry]:
        return list(predictions.LEGEND_ENTRIES)

    def _list_leave_out_options(self) -> dict[str, tuple[str, ...]]:
        """Each single group, and the current value, which a link or a saved run may have set to several."""
        estimator = self.state.estimator
        labels = estimator.dataset.split_by_group() if estimator.dataset.grouping_names else ()
        values = [(), *((label,) for label in labels), estimator.settings.leave_out]
        return {", ".join(value) or "no group": value for value in values}
