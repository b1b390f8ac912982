import numpy as np

import engine
from tests.support.card_data import get_layer_column


def test_axes_span_bounds(view, run):
    figure = view.create_card("learned").plots[0].figure
    limits = [(axis_range.start, axis_range.end) for axis_range in (figure.x_range, figure.y_range)]
    np.testing.assert_array_equal(limits, run.estimator.bounds)


def test_learned_surface_matches_true_one_in_deepest_well(view):
    learned_image = get_layer_column(view.create_card("learned"), "map", "image")
    true_image = get_layer_column(view.create_card("walk"), "map", "image")
    is_in_well = true_image < 2
    np.testing.assert_allclose(learned_image[is_in_well], true_image[is_in_well], atol=0.5)


def test_samples_have_one_color_each(view):
    card = view.create_card("samples")
    assert len(get_layer_column(card, "points", "color")) == len(get_layer_column(card, "points", "x")) == 1_000


def test_true_surface_follows_new_fit(view):
    card = view.create_card("walk")
    training = engine.train("double-well", model="potential", temperature=2)
    next(training)
    view.session.show_finished_run(training.result())
    expected = training.result().estimator.reduced_energy_plane.T
    np.testing.assert_array_equal(get_layer_column(card, "map", "image"), [expected])
