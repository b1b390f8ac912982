import numpy as np
import pytest

from explorer.plots.coefficients import CoefficientPlot

VALUES = np.array([1.0, 0.0, 9.0])
IS_PRUNED = np.array([False, True, True])


@pytest.fixture
def plot():
    plot = CoefficientPlot(x_label="term", y_label="coefficient")
    plot.show_coefficients(["a", "b"], values=VALUES, std=np.array([0.5, 0.25, 1.0]), is_pruned=IS_PRUNED)
    return plot


def test_error_bars_span_two_standard_deviations(plot):
    assert plot.renderers["error-bars"].data_source.data["ys"] == [[0, 2], [-0.5, 0.5]]


def test_only_labeled_pruned_terms_are_marked(plot):
    assert plot.renderers["pruned"].data_source.data == {"x": [1], "y": [0]}


def test_error_bars_are_cleared_without_posterior(plot):
    plot.show_coefficients(["a", "b"], values=VALUES, std=None, is_pruned=IS_PRUNED)
    assert plot.renderers["error-bars"].data_source.data["ys"] == []
