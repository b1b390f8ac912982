import numpy as np

from tests.support.card_data import get_layer_column


def test_true_free_energy_is_double_well(view):
    card = view.create_card("potentials")
    x = get_layer_column(card, "true", "x")
    energies = x**4 / 4 - 3 * x**2 + x
    np.testing.assert_allclose(get_layer_column(card, "true", "y"), energies - energies.min(), atol=1e-3)


def test_density_band_follows_level(view, run):
    card = view.create_card("x1")
    view.session.level = 0.5
    band = run.bands("x1", 0.5)
    np.testing.assert_allclose(get_layer_column(card, "band", "y"), np.r_[band.lower, band.upper[::-1]], atol=1e-6)
