import numpy as np
import pytest

from tests.support.card_data import get_layer_column, get_plot_message


@pytest.mark.parametrize(("layer", "observable"), [("band", "viscosity"), ("pooled", "viscosity-pooled")])
def test_measurements_show_predictive_bands(view, run, layer, observable):
    band = run.bands(observable)
    edges = get_layer_column(view.create_card("measurements"), layer, "y")
    np.testing.assert_allclose(edges, np.r_[band.lower, band.upper[::-1]], rtol=1e-6)


def test_pooled_estimate_has_zero_residuals(view, run):
    card = view.create_card("residuals")
    view.state.select_point(*run.estimator.pooled_estimate)
    np.testing.assert_allclose(get_layer_column(card, "selected", "y"), np.zeros(60), atol=1e-6)


def test_custom_model_has_no_potential(custom_model_view):
    assert get_plot_message(custom_model_view.create_card("potential")).endswith("has no pair potential")


def test_measurements_without_groups_have_one_color(custom_model_view):
    assert len(set(get_layer_column(custom_model_view.create_card("measurements"), "data", "color"))) == 1
