import pytest

import engine
from tests.support.examples import load_example_frames


@pytest.fixture(scope="package")
def chain_frames():
    return load_example_frames("ala15", "training")


@pytest.fixture(scope="package")
def chain_run(chain_frames):
    return engine.fit(chain_frames[::2])
