"""The training history of the autoencoder."""

from engine.models.vae.snapshot import VaeSnapshot
from explorer.components.gestures import GestureDispatcher
from explorer.session.selection import Selection
from explorer.views.card import Card
from explorer.views.history import HistoryPlotFactory


def create_training_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    history = HistoryPlotFactory(selection.session, VaeSnapshot, x_label="step")

    def get_step(snapshot: VaeSnapshot) -> int:
        return snapshot.step

    def get_elbo_increase(snapshot: VaeSnapshot) -> float:
        return snapshot.elbo - history.get_first_snapshot().elbo

    def get_pruned_percent(snapshot: VaeSnapshot) -> float:
        return 100 * snapshot.model.pruned_weight_fraction

    return Card(
        "ELBO and ARD",
        "Per frame, and the weights that ARD has pruned.",
        history.create_plot("elbo", "Δ ELBO", get_elbo_increase, get_x=get_step),
        history.create_plot("pruned-weights", "pruned (%)", get_pruned_percent, get_x=get_step),
        get_table=history.create_table_getter(
            {
                "step": get_step,
                "elbo": lambda snapshot: snapshot.elbo,
                "pruned_weight_fraction": lambda snapshot: snapshot.model.pruned_weight_fraction,
            }
        ),
    )
