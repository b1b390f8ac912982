import numpy as np

from tests.support.card_data import get_layer_column


def test_training_data_follow_selected_field(view, run):
    card = view.create_card("configurations")
    view.state.select_field(run.data.fields[30])
    np.testing.assert_array_equal(get_layer_column(card, "spins", "image"), [run.data.values[30]])


def test_selected_row_is_shown_with_its_pre_image(view, run):
    card = view.create_card("sample")
    view.state.select_row(6)
    (image,) = get_layer_column(card, "spins", "image")
    fine_spins, pre_image, *reconstructions = image[::2]
    np.testing.assert_array_equal(fine_spins, run.data.values[20, 6])
    np.testing.assert_array_equal(pre_image, np.repeat(run.encode(fine_spins), 2))
    assert len(np.unique(reconstructions, axis=0)) == 4
