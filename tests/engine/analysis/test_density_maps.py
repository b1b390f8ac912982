import numpy as np

from engine.analysis.density_maps import compute_band_width_percent, convert_to_free_energy
from engine.core.quantities import Quantity
from engine.observables.axes import Axis
from engine.uncertainty.bands import Band


def test_free_energy_inverts_boltzmann_factor():
    energies = np.array([[3.0, 1.0], [2.5, 7.0]])
    np.testing.assert_allclose(convert_to_free_energy(5 * np.exp(-energies)), energies - 1, atol=1e-12)


def test_empty_cells_have_finite_free_energy():
    assert np.isfinite(convert_to_free_energy(np.array([0.0, 1.0]))).all()
    assert np.isfinite(convert_to_free_energy(np.zeros(3))).all()


def test_band_width_is_relative_to_largest_estimate():
    band = Band(
        axes=(Axis(Quantity("x"), np.arange(2.0)),),
        quantity=Quantity("density"),
        level=0.9,
        estimate=np.array([1.0, 4.0]),
        lower=np.array([0.5, 3.0]),
        upper=np.array([1.5, 5.0]),
        observed=None,
    )
    np.testing.assert_allclose(compute_band_width_percent(band), [25, 50])
