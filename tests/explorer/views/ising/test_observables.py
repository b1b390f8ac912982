import numpy as np

import engine
from tests.support.card_data import get_layer_column


def test_magnetization_covers_fitted_fields_only(view, run):
    card = view.create_card("magnetisation")
    view.session.seek_step(5)
    for layer in ("prediction", "baseline"):
        np.testing.assert_allclose(get_layer_column(card, layer, "x"), run.data.fields[:6], rtol=1e-6)


def test_correlation_and_reference_follow_selected_field(view, run):
    reference = run.estimator.measure_reference(engine.example("ising", "reference"))
    view.session.reference = reference
    card = view.create_card("correlation")
    view.state.select_field(run.data.fields[30])
    expected = run.bands("correlation", field=run.data.fields[30]).estimate
    np.testing.assert_allclose(get_layer_column(card, "prediction", "y"), expected, rtol=1e-6)
    np.testing.assert_allclose(get_layer_column(card, "reference", "y"), reference["correlation"][30], rtol=1e-6)


def test_compared_correlation_is_shown_only_at_default_field(view):
    card = view.create_card("correlation")
    view.session.keep_for_comparison()
    assert len(get_layer_column(card, "comparison", "y")) > 0
    view.state.select_field(2)
    assert len(get_layer_column(card, "comparison", "y")) == 0
