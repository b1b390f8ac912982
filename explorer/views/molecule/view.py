"""The arrangement of a molecule's panels, for each of its models."""

from functools import partial

from panel.viewable import Viewable

from explorer.components.gestures import DragMode
from explorer.components.theme import LegendEntry
from explorer.plots.bands import list_band_legend_entries
from explorer.session.selection import InteractionMode, Selection
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.base import CardFactories, View
from explorer.views.learning import create_elbo_card, create_temperature_card
from explorer.views.molecule.adaptive import ADAPTIVE_CARDS
from explorer.views.molecule.autoencoder import create_training_card
from explorer.views.molecule.collective_variables import COLLECTIVE_VARIABLE_CARDS, PLANE_CARDS
from explorer.views.molecule.histograms import HISTOGRAM_CARDS
from explorer.views.molecule.method import create_method_select
from explorer.views.molecule.path import create_path_card
from explorer.views.molecule.ramachandran import RAMACHANDRAN_CARDS, create_data_card, create_prediction_card
from explorer.views.molecule.structure import create_structure_card
from explorer.views.molecule.toolbar import create_molecule_tools

FRAME_COUNT_PRESETS = (25, 50, 100, 200, 500, 1_000, 2_000, 5_000)
DIMENSION_PRESETS = (1, 2, 3, 4, 6, 8)
TEMPERATURE_PRESETS_K = (280.0, 300.0, 330.0, 400.0, 500.0)
DRAG_MODES = {
    InteractionMode.PICK: DragMode.PICK,
    InteractionMode.LASSO: DragMode.LASSO,
    InteractionMode.PATH: DragMode.PICK,
    InteractionMode.PAN: DragMode.PAN,
}


def _add_shared_cards(
    method_cards: CardFactories[Selection], ramachandran_cards: CardFactories[Selection] = RAMACHANDRAN_CARDS
) -> CardFactories[Selection]:
    return {
        "structure": create_structure_card,
        "path": create_path_card,
        **method_cards,
        **ramachandran_cards,
        **HISTOGRAM_CARDS,
    }


class MoleculeView(View[Selection]):
    """The view of any latent-variable model of a molecule. Subclasses add the panels of their training."""

    live_only_panel_names = ("path",)
    state_type = Selection
    card_factories = _add_shared_cards(COLLECTIVE_VARIABLE_CARDS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.subscribe(self._update_drag_mode, Selection.mode, requires=Requirement.NOTHING, call_now=False)

    def create_map_rows(self) -> list[Viewable]:
        """The rows beside the structure."""
        return [self.create_panel_row(*COLLECTIVE_VARIABLE_CARDS), self.create_panel_row(*RAMACHANDRAN_CARDS)]

    def create_setting_widgets(self) -> list[Viewable]:
        return [*self._create_size_selects(), *self.setting_widgets.create_choice_selects()]

    def create_tools(self) -> list[Viewable]:
        return create_molecule_tools(self.state)

    def create_body(self) -> Viewable:
        # The structure's placeholder is created first, so that it is loaded and updated first.
        sidebar = layout.create_column(self.create_placeholder("structure"), flex_grow=1.05)
        maps = layout.create_column(*self.create_map_rows(), flex_grow=3)
        path_row: Viewable | None = None

        def toggle_path_panel() -> None:
            nonlocal path_row
            is_path_mode = self.state.mode is InteractionMode.PATH
            if path_row is not None:
                path_row.visible = is_path_mode
            elif is_path_mode:
                path_row = layout.create_row(layout.create_isolated_layout(self.create_panel("path")), flex_grow=0.7)
                sidebar.append(path_row)

        self.session.subscribe(toggle_path_panel, Selection.mode)
        upper_row = layout.create_row(maps, sidebar, flex_grow=2.6)
        return layout.create_column(upper_row, self.create_panel_row(*HISTOGRAM_CARDS))

    def _create_size_selects(self) -> list[Viewable]:
        """Those of `frames` and `dimensions`, if the model declares them."""
        factory = self.setting_widgets
        selects = []
        if "frames" in factory.declarations:
            selects.append(factory.create_frame_count_select(FRAME_COUNT_PRESETS))
        if "dimensions" in factory.declarations:
            selects.append(factory.create_select("dimensions", DIMENSION_PRESETS))
        return selects

    def _update_drag_mode(self) -> None:
        self.gestures.set_drag_mode(DRAG_MODES[self.state.mode])


class _TrajectoryView(MoleculeView):
    """The base of the built-in methods that fit frames, between which the user can switch."""

    def create_setting_widgets(self) -> list[Viewable]:
        return [
            create_method_select(self.session, self.setting_widgets),
            *self._create_size_selects(),
            self.setting_widgets.create_select("coordinates"),
        ]


class AdaptiveView(_TrajectoryView):
    step_name = "kernel"
    card_factories = _add_shared_cards(ADAPTIVE_CARDS)

    def create_map_rows(self) -> list[Viewable]:
        return [self.create_panel_row(*ADAPTIVE_CARDS), self.create_panel_row(*RAMACHANDRAN_CARDS)]


class VaeView(_TrajectoryView):
    step_name = "round"
    card_factories = _add_shared_cards({**COLLECTIVE_VARIABLE_CARDS, "training": create_training_card})

    def create_map_rows(self) -> list[Viewable]:
        return [
            self.create_panel_row(*COLLECTIVE_VARIABLE_CARDS),
            self.create_panel_row(*RAMACHANDRAN_CARDS, "training"),
        ]


class ForceFieldView(MoleculeView):
    step_name = "round"
    card_factories = _add_shared_cards(
        {
            **COLLECTIVE_VARIABLE_CARDS,
            "temperature": partial(create_temperature_card, y_label="T (K)"),
            "bound": create_elbo_card,
        },
        ramachandran_cards={
            **RAMACHANDRAN_CARDS,
            "ramachandran-data": partial(create_data_card, title="Samples"),
            "ramachandran-prediction": partial(
                create_prediction_card, title="Reweighted", no_estimate_message="ESS too low"
            ),
        },
    )

    def create_map_rows(self) -> list[Viewable]:
        return [self.create_panel_row(*PLANE_CARDS, "temperature"), self.create_panel_row(*RAMACHANDRAN_CARDS, "bound")]

    def create_setting_widgets(self) -> list[Viewable]:
        return [self.setting_widgets.create_select("temperature", TEMPERATURE_PRESETS_K)]

    def list_legend_entries(self) -> list[LegendEntry]:
        return list_band_legend_entries(data_label="samples", prediction_label="reweighted")
