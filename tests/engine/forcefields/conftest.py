import pytest

from engine.forcefields.mapping import BeadMapping
from engine.forcefields.potential import FunctionalForm
from tests.support.examples import load_example_frames


@pytest.fixture(scope="package")
def water_form():
    return FunctionalForm("splines", contact_distance=0.25, cutoff=0.6, three_body_scale=1.0, temperature=300)


@pytest.fixture(scope="package")
def water():
    return load_example_frames("water", "training")


@pytest.fixture(scope="package")
def water_mapping(water):
    return BeadMapping(water)
