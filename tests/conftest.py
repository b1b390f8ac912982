import numpy as np
import pytest
from hypothesis import settings

import engine
from tests.support.examples import load_example_frames

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def training():
    return load_example_frames("ala2", "training")


@pytest.fixture(scope="session")
def reference():
    return load_example_frames("ala2", "reference")


@pytest.fixture(scope="session")
def run(training):
    return engine.fit(training, frames=200)


@pytest.fixture(scope="session")
def run_path(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "ala2.grain"
    run.save(path)
    return path


@pytest.fixture
def frames(training):
    return training[:24]


@pytest.fixture
def top(frames, tmp_path):
    frames[0].save(str(tmp_path / "top.pdb"))
    return tmp_path / "top.pdb"


@pytest.fixture(scope="session")
def chain():
    return load_example_frames("ala15", "training")[::40]
