import pytest

from explorer.plots.history import HistoryPlot, tabulate_history

HISTORY = [10, 20, 30, 40]


def get_data(plot, layer):
    return plot.renderers[layer].data_source.data


def test_line_ends_at_current_snapshot():
    plot = HistoryPlot("test", float, x_label="step", y_label="value")
    plot.show_history(HISTORY, current_index=1)
    assert get_data(plot, "line") == {"x": [0, 1], "y": [10, 20]}
    assert get_data(plot, "current") == {"x": [1], "y": [20]}
    assert get_data(plot, "extent")["y"] == HISTORY


@pytest.mark.parametrize(("current_index", "expected"), [(0, []), (1, []), (3, [2, 3])])
def test_snapshots_before_first_index_are_omitted(current_index, expected):
    plot = HistoryPlot("test", float, x_label="step", y_label="value", first_index=2)
    plot.show_history(HISTORY, current_index)
    assert list(get_data(plot, "line")["x"]) == expected


def test_x_comes_from_snapshot():
    plot = HistoryPlot("test", float, x_label="step", y_label="value", get_x=lambda snapshot: -snapshot)
    plot.show_history(HISTORY, current_index=1)
    assert get_data(plot, "line")["x"] == [-10, -20]


def test_table_has_one_column_for_each_getter():
    assert tabulate_history([1, -2], {"value": float, "magnitude": abs}) == {"value": [1, -2], "magnitude": [1, 2]}
