import numpy as np
import pytest

import engine
from tests.support.structures import is_alpha_basin


@pytest.fixture(scope="module", params=[1, 2, 3])
def fitted_run(request, training):
    return engine.fit(training, frames=200, dimensions=request.param)


@pytest.fixture
def waypoints(fitted_run, training):
    return fitted_run.encode(training[[0, int(is_alpha_basin(training).argmax())]])


def test_straight_path_is_evenly_spaced(fitted_run, waypoints):
    np.testing.assert_allclose(fitted_run.path(waypoints, 40), np.linspace(*waypoints, 40), atol=1e-9)


def test_minimum_free_energy_path_is_no_higher_than_the_straight_one(fitted_run, waypoints):
    path = fitted_run.path(waypoints, 40, least_free_energy=True)
    np.testing.assert_allclose(path[[0, -1]], waypoints)
    assert fitted_run.free_energy(path).max() <= fitted_run.free_energy(fitted_run.path(waypoints, 40)).max() + 0.05
