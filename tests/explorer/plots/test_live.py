import numpy as np
import pytest

from explorer.components import theme
from explorer.plots import layers
from explorer.plots.live import MAX_INLINE_ARRAY_SIZE, LivePlot


@pytest.fixture
def plot():
    elements = {
        "image": layers.create_image_layer(theme.PERCENT_SCALE),
        "line": layers.create_line_layer(),
        "bars": layers.create_bar_layer(),
        "paths": layers.create_multiline_layer(),
    }
    return LivePlot("test", elements, x_label="time", y_label="energy")


def list_rows(plot):
    return list(zip(*plot.get_table().values(), strict=True))


def test_new_plot_has_empty_table(plot):
    assert plot.get_table() == {"layer": [], "time": [], "energy": [], "value": []}


def test_sources_are_named_by_plot_and_layer(plot):
    plot.ensure_layer("extra", "scatter")
    names = [renderer.data_source.name for renderer in plot.figure.renderers]
    assert names == ["test.image", "test.line", "test.bars", "test.paths", "test.extra"]


def test_existing_layer_is_not_added_again(plot):
    plot.ensure_layer("line", "line")
    assert len(plot.figure.renderers) == 4


def test_image_table_has_centers_of_finite_pixels(plot):
    plot.set_image("image", np.array([[1, 2], [np.nan, 4]]), (0, 2), (10, 30))
    assert list_rows(plot) == [("image", 0.5, 15, 1), ("image", 0.5, 25, 2), ("image", 1.5, 25, 4)]


def test_bar_table_has_centers_and_tops(plot):
    plot.set_bars("bars", np.array([1.0, 2.0]), width=0.5, top=np.array([3.0, 4.0]))
    assert list_rows(plot) == [("bars", 1, 3, ""), ("bars", 2, 4, "")]


def test_line_table_omits_gaps(plot):
    plot.set_points("line", [0, np.nan, 2], [5, np.nan, 7])
    plot.set_columns("paths", xs=[[1], [3]], ys=[[2], [4]])
    assert list_rows(plot) == [("line", 0, 5, ""), ("line", 2, 7, ""), ("paths", 1, 2, ""), ("paths", 3, 4, "")]


def test_clearing_ignores_absent_layers(plot):
    plot.set_points("line", [0], [1])
    plot.clear_layers("line", "absent")
    assert list_rows(plot) == []


@pytest.mark.parametrize(("size", "expected"), [(MAX_INLINE_ARRAY_SIZE, list), (MAX_INLINE_ARRAY_SIZE + 1, np.ndarray)])
def test_only_small_arrays_are_sent_as_lists(plot, size, expected):
    plot.set_points("line", np.zeros(size), np.zeros(size))
    assert isinstance(plot.renderers["line"].data_source.data["x"], expected)


def test_unchanged_tick_labels_create_no_models(plot):
    plot.set_tick_labels(["a", "$b$"])
    models = plot.figure.references()
    plot.set_tick_labels(["a", "$b$"])
    assert plot.figure.references() == models
