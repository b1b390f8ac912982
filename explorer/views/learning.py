"""The panels of a generator that learns from an energy: its temperature, its ELBO and its effective sample size."""

from typing import Protocol, runtime_checkable

from engine.models.learn.snapshots import GeneratorSnapshot
from explorer.components.gestures import GestureDispatcher
from explorer.session.view_state import ViewState
from explorer.views.card import Card
from explorer.views.history import HistoryPlotFactory

ESS_LABEL = "ESS (%)"


@runtime_checkable
class TemperedEstimator(Protocol):
    def get_snapshot_temperature(self, snapshot: GeneratorSnapshot) -> float: ...


def create_temperature_card(state: ViewState, gestures: GestureDispatcher, *, y_label: str) -> Card:
    def get_temperature(snapshot: GeneratorSnapshot) -> float:
        estimator = state.session.require_untrained_run().estimator
        assert isinstance(estimator, TemperedEstimator)
        return estimator.get_snapshot_temperature(snapshot)

    history = HistoryPlotFactory(state.session, GeneratorSnapshot, x_label="round")
    return Card(
        "Temperature",
        "Annealed adaptively, at the rate that the generator allows.",
        history.create_plot("temperature", y_label, get_temperature),
        get_table=history.create_table_getter(
            {y_label: get_temperature, "evaluations": lambda snapshot: snapshot.evaluation_count}
        ),
    )


def create_elbo_card(state: ViewState, gestures: GestureDispatcher) -> Card:
    history = HistoryPlotFactory(state.session, GeneratorSnapshot, x_label="round")
    return Card(
        "ELBO and ESS",
        "KL is ln Z − ELBO. ESS: effective sample size.",
        history.create_plot("kl-divergence", "KL", _estimate_kl_divergence, first_index=1),
        history.create_plot("ess", ESS_LABEL, _compute_ess_percent, first_index=1),
        get_table=history.create_table_getter(
            {
                "ELBO": lambda snapshot: snapshot.sample.estimate_elbo(snapshot.kt),
                "ln Z": lambda snapshot: snapshot.sample.estimate_log_partition_function(snapshot.kt),
                "KL": _estimate_kl_divergence,
                ESS_LABEL: _compute_ess_percent,
            }
        ),
    )


def _estimate_kl_divergence(snapshot: GeneratorSnapshot) -> float:
    return snapshot.sample.estimate_kl_divergence(snapshot.kt)


def _compute_ess_percent(snapshot: GeneratorSnapshot) -> float:
    return 100 * snapshot.sample.compute_relative_ess(snapshot.kt)
