"""The panel of a growing mixture's history."""

import numpy as np

from engine.models.learn.snapshots import MixtureSnapshot
from explorer.components.gestures import GestureDispatcher
from explorer.session.view_state import ViewState
from explorer.views.card import Card
from explorer.views.history import HistoryPlotFactory

RESIDUAL_LABEL = "log₁₀ SD"
WEIGHT_LABEL = "first weight"
# Keeps the logarithm finite for an exact fit.
MIN_RESIDUAL_STD = 1e-6


def create_growth_card(state: ViewState, gestures: GestureDispatcher) -> Card:
    history = HistoryPlotFactory(state.session, MixtureSnapshot, x_label="step")
    return Card(
        "Mixture growth",
        "The biased surface's standard deviation at the probe points, and the first component's weight.",
        history.create_plot("residual-std", RESIDUAL_LABEL, _get_log_residual_std),
        history.create_plot("weight", WEIGHT_LABEL, _get_first_weight),
        get_table=history.create_table_getter(
            {
                RESIDUAL_LABEL: _get_log_residual_std,
                WEIGHT_LABEL: _get_first_weight,
                "evaluations": lambda snapshot: snapshot.evaluation_count,
            }
        ),
    )


def _get_log_residual_std(snapshot: MixtureSnapshot) -> float:
    return np.log10(max(snapshot.residual_std, MIN_RESIDUAL_STD))


def _get_first_weight(snapshot: MixtureSnapshot) -> float:
    return snapshot.model.weights[0]
