import numpy as np
import pytest

from engine.simulation.gas import compute_lennard_jones_energy, compute_self_diffusion, compute_viscosity

TEMPERATURES_K = np.array([300.0, 1000.0])


def test_krypton_viscosity_matches_reference_values():
    viscosities = compute_viscosity(epsilon=178.9, sigma=0.3655, temperature=TEMPERATURES_K, molar_mass=83.798)
    np.testing.assert_allclose(viscosities, [25.24084, 63.84049], rtol=1e-6)


def test_argon_self_diffusion_matches_reference_values():
    coefficients = compute_self_diffusion(
        epsilon=119.8, sigma=0.3405, temperature=TEMPERATURES_K, pressure=1.01325, molar_mass=39.948
    )
    np.testing.assert_allclose(coefficients, [0.1864142, 1.482847], rtol=1e-6)


def test_lennard_jones_well_depth_is_epsilon():
    assert compute_lennard_jones_energy(119.8, 0.3405, 2 ** (1 / 6) * 0.3405) == pytest.approx(-119.8)
