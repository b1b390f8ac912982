"""The panel that shows and edits the priors."""

from html import escape

import panel as pn

from engine.models.calibration.priors import Prior
from explorer.components.gestures import GestureDispatcher
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.calibration.state import ParameterSelection
from explorer.views.card import Card
from explorer.views.widgets import add_input_handler, create_button, update_widget

MAX_PRIOR_COUNT = 7


class PriorEditor:
    """A row for the estimator's prior at `prior_index`. It is hidden while there is none."""

    def __init__(self, selection: ParameterSelection, prior_index: int) -> None:
        self._selection = selection
        self._prior_index = prior_index
        self._label = layout.create_html_pane("", width=98, margin=(0, 0, 0, 10))
        self._field = pn.widgets.TextInput(
            **layout.get_control_options(sizing_mode="stretch_width", margin=(1, 8, 1, 0))
        )
        self.row = layout.create_toolbar(self._label, self._field, height=30)
        add_input_handler(selection.session, self._field, self._refit_with_prior)
        # After a failed refit, the field returns to the prior of the displayed fit.
        selection.session.subscribe(self._redraw, Session.untrained_run, Session.error, requires=Requirement.DATA)

    @property
    def _prior(self) -> Prior:
        return self._selection.estimator.priors[self._prior_index]

    def _redraw(self) -> None:
        self.row.visible = self._prior_index < len(self._selection.estimator.priors)
        if self.row.visible:
            self._label.object = f'<div class="label-text">{escape(self._prior.name.replace("_", " "))}</div>'
            update_widget(self._field, value=str(self._prior))

    def _refit_with_prior(self, specification: str) -> None:
        overrides = (*self._selection.estimator.settings.priors, f"{self._prior.name}={specification}")
        self._selection.session.refit({"priors": overrides})


def create_priors_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    rows = [PriorEditor(selection, prior_index).row for prior_index in range(MAX_PRIOR_COUNT)]
    reset_button = create_button(
        session, "Defaults", lambda: session.refit({"priors": ()}), margin=(2, 10), align="start"
    )
    return Card(
        "Priors",
        "LOW:HIGH, log:LOW:HIGH, normal:MEAN:SD or one value. Enter refits.",
        pn.Column(*rows, reset_button, sizing_mode="stretch_both", min_height=60, scroll=True, margin=0),
    )
