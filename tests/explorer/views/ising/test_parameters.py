import numpy as np
import pytest

from tests.support.card_data import get_layer_column


def test_p0_density_is_normalized_around_estimate(view, run):
    card = view.create_card("fidelity")
    x = get_layer_column(card, "line", "x")
    density = get_layer_column(card, "line", "y")
    assert np.trapezoid(density, x) == pytest.approx(1, abs=1e-3)
    assert x[density.argmax()] == pytest.approx(run.info()["p0_near_zero_field"], abs=0.005)


def test_pruned_terms_are_marked(view, run):
    summary = run.info()
    pruned_count = len(get_layer_column(view.create_card("coefficients"), "pruned", "x"))
    assert pruned_count == summary["terms"] - summary["terms_kept_near_zero_field"] > 0
