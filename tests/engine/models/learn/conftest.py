import pytest

import engine
from engine.simulation.alanine import build_capped_alanine


@pytest.fixture(scope="package")
def double_well_run():
    return engine.learn("double-well", rounds=6)


@pytest.fixture(scope="package")
def mixture_run():
    return engine.learn("two-gaussians")


@pytest.fixture(scope="package")
def alanine_run():
    return engine.learn(build_capped_alanine(), rounds=5)
