"""Plots and tables of a session's training history."""

from collections.abc import Callable, Mapping

from explorer.plots.history import HistoryPlot, tabulate_history
from explorer.plots.tables import PlotTable
from explorer.session.session import Session


class HistoryPlotFactory[Snapshot]:
    def __init__(self, session: Session, snapshot_type: type[Snapshot], *, x_label: str) -> None:
        self._session = session
        self._snapshot_type = snapshot_type
        self._x_label = x_label

    def create_plot(
        self,
        name: str,
        y_label: str,
        get_y: Callable[[Snapshot], float],
        *,
        get_x: Callable[[Snapshot], float] | None = None,
        first_index: int = 0,
    ) -> HistoryPlot[Snapshot]:
        """A plot that follows the replay. The keywords are those of `HistoryPlot`."""
        session = self._session
        plot = HistoryPlot(name, get_y, x_label=self._x_label, y_label=y_label, get_x=get_x, first_index=first_index)

        def redraw() -> None:
            plot.show_history(session.get_history(self._snapshot_type), session.step_index)

        session.subscribe(redraw, Session.run, is_deferrable=True)
        return plot

    def create_table_getter(self, getters: Mapping[str, Callable[[Snapshot], float]]) -> Callable[[], PlotTable]:
        """The table has a column for each of `getters`, and a row for each step up to the displayed one."""
        return lambda: tabulate_history(self._session.require_run().history, getters)

    def get_first_snapshot(self) -> Snapshot:
        return self._session.require_run().history[0]
