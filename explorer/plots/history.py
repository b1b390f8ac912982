"""One value of each snapshot, plotted up to the current step of the playback."""

from collections.abc import Callable, Mapping, Sequence

from explorer.components import theme
from explorer.plots.layers import create_line_layer, create_scatter_layer
from explorer.plots.live import LivePlot


class HistoryPlot[Snapshot](LivePlot):
    """Without `get_x`, a snapshot is plotted at its index. Snapshots before `first_index` are omitted."""

    def __init__(
        self,
        name: str,
        get_y: Callable[[Snapshot], float],
        *,
        x_label: str,
        y_label: str,
        get_x: Callable[[Snapshot], float] | None = None,
        first_index: int = 0,
    ) -> None:
        layers = {
            # Invisible points, which keep the axes fixed during playback.
            "extent": create_scatter_layer(alpha=0),
            "line": create_line_layer(color=theme.PREDICTION_COLOR),
            "current": create_scatter_layer(color=theme.ACCENT_COLOR, size=7),
        }
        super().__init__(name, layers, x_label=x_label, y_label=y_label)
        self.figure.x_range.update(range_padding=0.08, min_interval=2)
        self.figure.xaxis.ticker.min_interval = 1
        self.figure.yaxis.ticker.desired_num_ticks = 3
        self._get_x = get_x
        self._get_y = get_y
        self._first_index = first_index

    def show_history(self, history: Sequence[Snapshot], current_index: int) -> None:
        """`history` has all the snapshots that have been received, including those after `current_index`."""
        indices = range(self._first_index, len(history))
        x = [index if self._get_x is None else self._get_x(history[index]) for index in indices]
        y = [self._get_y(history[index]) for index in indices]
        visible_count = max(current_index + 1 - self._first_index, 0)
        visible_x = x[:visible_count]
        visible_y = y[:visible_count]
        self.set_points("extent", x, y)
        self.set_points("line", visible_x, visible_y)
        self.set_points("current", visible_x[-1:], visible_y[-1:])


def tabulate_history[Snapshot](
    history: Sequence[Snapshot], getters: Mapping[str, Callable[[Snapshot], float]]
) -> dict[str, list[float]]:
    """One column for each of `getters`, which are keyed by heading."""
    return {heading: [get_value(snapshot) for snapshot in history] for heading, get_value in getters.items()}
