import numpy as np
import pytest

import engine
from tests.support.calibration import calibrate_krypton
from tests.support.card_data import open_finished_view

PARTICLE_COUNT = 200


@pytest.fixture(scope="package")
def run():
    return calibrate_krypton(particles=PARTICLE_COUNT)


@pytest.fixture
def view(run):
    with open_finished_view(run) as view:
        yield view


@pytest.fixture(scope="package")
def custom_model_run():
    """One parameter and no groups."""
    x = np.linspace(1, 5, 12)
    table = {"x": x, "value": np.random.default_rng(0).normal(2 * x, 0.05)}
    return engine.calibrate(
        table, forward=lambda slope, x: slope * x, parameters={"slope": 1.0}, particles=PARTICLE_COUNT
    )


@pytest.fixture
def custom_model_view(custom_model_run):
    with open_finished_view(custom_model_run) as view:
        yield view
