import pytest

from tests.support.examples import load_example_frames
from tests.support.water_runs import fit_water


@pytest.fixture(scope="package")
def water():
    return load_example_frames("water", "training")


@pytest.fixture(scope="package")
def water_run():
    return fit_water(temperature=300)
