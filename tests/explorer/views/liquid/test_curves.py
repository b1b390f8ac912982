import numpy as np
import pytest

import engine
from tests.support.card_data import get_layer_column
from tests.support.water_runs import load_reference_curve


@pytest.mark.parametrize("observable", ["rdf", "adf", "potential"])
def test_last_step_shows_band_without_previous_curves(view, run, observable):
    card = view.create_card(observable)
    view.session.seek_step(3)
    view.session.seek_step(len(run.history) - 1)
    band = run.bands(observable)
    np.testing.assert_allclose(get_layer_column(card, "band", "y"), np.r_[band.lower, band.upper[::-1]], rtol=1e-6)
    assert len(get_layer_column(card, "previous", "ys")) == 0


def test_replay_fades_previous_iterations(view, run):
    card = view.create_card("rdf")
    view.session.seek_step(3)
    np.testing.assert_array_equal(get_layer_column(card, "previous", "ys"), [each.rdf for each in run.history[:3]])
    assert (np.diff(get_layer_column(card, "previous", "alpha")) > 0).all()
    assert len(get_layer_column(card, "band", "y")) == 0


def test_replay_shows_potential_of_displayed_iteration_in_molar_units(view, run):
    card = view.create_card("potential")
    view.session.seek_step(3)
    expected = run.with_history(run.history[:4]).pair_potential(get_layer_column(card, "prediction", "x"))
    np.testing.assert_allclose(get_layer_column(card, "prediction", "y"), expected, atol=1e-3)
    assert card.plots[0].y_label == "u(r) (kJ/mol)"


def test_reference_is_drawn_when_it_arrives(view, run):
    card = view.create_card("adf")
    assert len(get_layer_column(card, "reference", "y")) == 0
    view.session.reference = run.estimator.measure_reference(engine.example("water", "reference"))
    np.testing.assert_allclose(get_layer_column(card, "reference", "y"), load_reference_curve("adf"), rtol=1e-6)


def test_initial_coefficients_have_no_error_bars(view):
    card = view.create_card("coefficients")
    assert len(get_layer_column(card, "error-bars", "ys")) == 16
    view.session.seek_step(0)
    assert len(get_layer_column(card, "error-bars", "ys")) == 0
