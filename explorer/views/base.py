"""The base class of views: named panels, the controls of the replay, the settings, and a toolbar."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import ClassVar

import panel as pn
from panel.viewable import Viewable

from engine.core.errors import require_choice
from explorer.components.gestures import GestureDispatcher
from explorer.components.theme import LegendEntry
from explorer.plots.bands import list_band_legend_entries
from explorer.session.session import Session
from explorer.session.view_state import ViewState
from explorer.views import layout
from explorer.views.card import Card
from explorer.views.incremental_loader import IncrementalLoader
from explorer.views.playback_controls import CONTROLS_HEIGHT_PX, create_playback_controls
from explorer.views.settings import SettingWidgetFactory

TOOLBAR_HEIGHT_PX = 32
LEGEND_HEIGHT_PX = 24
FALLBACK_PANEL_COUNT = 2

type CardFactories[State] = Mapping[str, Callable[[State, GestureDispatcher], Card]]
"""For each panel's name, a function that creates its card and subscribes it to the session."""


class View[State: ViewState = ViewState](ABC):
    """A view is created before its data arrive, and is reused for every fit of the same model."""

    step_name: ClassVar[str] = "step"
    """What one snapshot adds, such as a kernel."""
    first_step_number: ClassVar[int] = 0
    live_only_panel_names: ClassVar[tuple[str, ...]] = ()
    """The panels that are useless without Python, and that the HTML export omits."""
    state_type: type[State]
    card_factories: CardFactories[State]

    def __init__(self, session: Session) -> None:
        self.session = session
        self.state = self.state_type(session)
        self.gestures = GestureDispatcher(
            handler_context=session.handle_action, is_enabled=lambda: session.run is not None
        )
        self.loader = IncrementalLoader()
        self.setting_widgets = SettingWidgetFactory(session)

    @property
    def panel_names(self) -> list[str]:
        return list(self.card_factories)

    @abstractmethod
    def create_setting_widgets(self) -> list[Viewable]:
        """The controls that change the fit. The level of the bands is added after them."""

    @abstractmethod
    def create_body(self) -> Viewable:
        """The arrangement of all panels, from `create_placeholder` and `create_panel_row`."""

    def create_tools(self) -> list[Viewable]:
        """The controls that change the display, but not the fit."""
        return []

    def list_legend_entries(self) -> list[LegendEntry]:
        return list_band_legend_entries()

    def create_card(self, name: str) -> Card:
        require_choice("panel", name, self.card_factories)
        return self.card_factories[name](self.state, self.gestures)

    def create_panel(self, name: str) -> Viewable:
        """Each call builds a new instance, so that a notebook can show a panel in several cells."""
        return self.create_card(name).create_layout(name, self.session, self.gestures)

    def create_placeholder(self, name: str) -> Viewable:
        """An empty container, into which `loader` puts that panel."""
        return layout.create_isolated_layout(self.loader.create_placeholder(partial(self.create_panel, name)))

    def create_panel_row(self, *names: str, flex_grow: float = 1) -> pn.Row:
        return layout.create_row(*map(self.create_placeholder, names), flex_grow=flex_grow)

    def create_legend(self) -> pn.pane.HTML:
        return layout.create_legend(*self.list_legend_entries())

    def create_controls(self) -> Viewable:
        return layout.create_toolbar(
            *create_playback_controls(self.session, step_name=self.step_name, first_step_number=self.first_step_number),
            *self.create_setting_widgets(),
            self.setting_widgets.create_level_select(),
            height=CONTROLS_HEIGHT_PX,
        )

    def create_toolbar(self) -> Viewable:
        return layout.create_toolbar(*self.create_tools(), pn.HSpacer(), self.create_legend(), height=TOOLBAR_HEIGHT_PX)

    def create_layout(self) -> Viewable:
        """The controls, all panels and the toolbar."""
        body = self.create_body()
        toolbar = self.loader.create_placeholder(self.create_toolbar)
        return self._stack_below_controls(body, layout.create_isolated_toolbar(toolbar, height=TOOLBAR_HEIGHT_PX))

    def create_focused_layout(self, names: Sequence[str], sidebar: Viewable | None = None) -> Viewable:
        """The controls and only these panels. If the view has none of them, it shows its first ones."""
        known_names = [name for name in names if name in self.card_factories]
        panels = [self.create_placeholder(name) for name in known_names or self.panel_names[:FALLBACK_PANEL_COUNT]]
        columns = [] if sidebar is None else [sidebar]
        columns.append(layout.create_column(*panels[:1]))
        if len(panels) > 1:
            columns.append(layout.create_column(*panels[1:]))
        legend = layout.create_toolbar(pn.HSpacer(), self.create_legend(), height=LEGEND_HEIGHT_PX)
        return self._stack_below_controls(layout.create_row(*columns), legend)

    def _stack_below_controls(self, *parts: Viewable) -> Viewable:
        return pn.Column(
            layout.create_isolated_toolbar(self.create_controls(), height=CONTROLS_HEIGHT_PX),
            *parts,
            self.gestures.create_listener(),
            self.loader.create_monitor(),
            sizing_mode="stretch_both",
            margin=(0, layout.GAP_PX),
        )
