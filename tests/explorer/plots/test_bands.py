from types import SimpleNamespace

import numpy as np
import pytest

from explorer.plots.bands import CategoryBandPlot, CurveBandPlot

X = np.array([0.0, 1.0, 2.0])
OBSERVED = np.array([0.1, 0.7, 0.2])
BAND = SimpleNamespace(
    position=X, estimate=np.array([1.0, 2.0, 3.0]), lower=np.array([0.5, 1.5, 2.5]), upper=np.array([2.0, 3.0, 4.0])
)


@pytest.fixture
def curve_plot():
    return CurveBandPlot("phi", x_label="φ", y_label="density")


@pytest.fixture
def category_plot():
    return CategoryBandPlot("basins", ["a", "b", "c"], x_label="φ", y_label="density")


@pytest.fixture(params=["curve_plot", "category_plot"])
def plot(request):
    return request.getfixturevalue(request.param)


def get_data(plot, layer):
    return plot.renderers[layer].data_source.data


def test_table_has_given_values(plot):
    plot.show_data(X, OBSERVED, None)
    plot.show_prediction(X, BAND.estimate, BAND)
    expected = {
        "φ": X,
        "data: density": OBSERVED,
        "estimate: density": BAND.estimate,
        "lower: density": BAND.lower,
        "upper: density": BAND.upper,
    }
    np.testing.assert_equal(plot.get_table(), expected)


def test_cleared_band_is_removed_from_table(plot):
    plot.show_prediction(X, BAND.estimate, BAND)
    plot.show_prediction(X, BAND.estimate, None)
    assert list(plot.get_table()) == ["φ", "estimate: density"]


def test_new_axis_labels_clear_table(plot):
    plot.show_data(X, OBSERVED, None)
    plot.set_axis_labels("ψ", "density")
    assert plot.get_table() == {}


def test_none_clears_every_layer_but_data(plot):
    for values, band in ((OBSERVED, BAND), (None, None)):
        plot.show_data(X, OBSERVED, values)
        plot.show_prediction(X, values, band)
        plot.show_comparison(band)
        plot.show_selection(X, values)
    assert [layer for layer in plot.renderers if any(map(len, get_data(plot, layer).values()))] == ["data"]


def test_curve_band_is_closed_polygon(curve_plot):
    curve_plot.show_prediction(X, BAND.estimate, BAND)
    assert get_data(curve_plot, "band") == {"x": [0, 1, 2, 2, 1, 0], "y": [0.5, 1.5, 2.5, 4, 3, 2]}


def test_reference_is_interpolated_in_table(curve_plot):
    curve_plot.show_data(X, OBSERVED, np.array([0.0, 8.0]), reference_x=np.array([0.0, 4.0]))
    np.testing.assert_array_equal(curve_plot.get_table()["reference: density"], [0, 2, 4])


def test_category_band_spans_lower_to_upper(category_plot):
    category_plot.show_prediction(X, BAND.estimate, BAND)
    assert get_data(category_plot, "band")["bottom"] == BAND.lower.tolist()
    assert get_data(category_plot, "band")["top"] == BAND.upper.tolist()
