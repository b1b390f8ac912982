import numpy as np

from tests.support.calibration import calibrate_krypton
from tests.support.card_data import get_layer_column, get_plot_message


def test_ellipses_wait_for_posteriors(view):
    card = view.create_card("plane")
    view.session.seek_step(0)
    assert not any(len(get_layer_column(card, layer, "xs")) for layer in ("pooled", "population", "groups"))
    assert get_plot_message(card) == "Waiting for the pooled posterior"


def test_ellipses_shrink_with_level(view):
    card = view.create_card("plane")
    widths = np.ptp(get_layer_column(card, "groups", "xs"), axis=1)
    view.session.level = 0.5
    assert (np.ptp(get_layer_column(card, "groups", "xs"), axis=1) < widths).all()


def test_groups_keep_colors_when_one_is_left_out(view):
    card = view.create_card("plane")
    colors = get_layer_column(card, "groups", "color")
    view.session.show_finished_run(calibrate_krypton(particles=200, leave_out="synthetic 1"))
    np.testing.assert_array_equal(get_layer_column(card, "groups", "color"), colors[1:])


def test_single_parameter_labels_only_x_axis(custom_model_view):
    (plot,) = custom_model_view.create_card("particles").plots
    assert (plot.x_label, plot.y_label) == ("slope", "")
