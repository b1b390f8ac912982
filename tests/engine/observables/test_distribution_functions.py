import numpy as np
import pytest

from engine.observables.distribution_functions import compute_angular_distribution, compute_radial_distribution

FRAME_COUNT = 2000
POINT_COUNT = 40
BOXES = np.tile(2 * np.eye(3), (FRAME_COUNT, 1, 1))


@pytest.fixture
def ideal_gas_positions(rng):
    return rng.uniform(0, 2, (FRAME_COUNT, POINT_COUNT, 3))


def test_ideal_gas_rdf_is_one(ideal_gas_positions):
    rdfs = compute_radial_distribution(ideal_gas_positions, BOXES, (0.3, 1, 7), POINT_COUNT - 1)
    np.testing.assert_allclose(rdfs.mean(axis=0), 1, atol=0.012)


def test_ideal_gas_angles_have_sine_density(ideal_gas_positions):
    expected = -np.diff(np.cos(np.radians(np.arange(0, 181, 20)))) / 2 / 20
    adfs = compute_angular_distribution(ideal_gas_positions, BOXES, (0, 180, 9))
    np.testing.assert_allclose(adfs.mean(axis=0), expected, rtol=0.02)
