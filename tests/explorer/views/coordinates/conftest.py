import pytest

import engine
from explorer.session.examples import get_bundled_run_path
from tests.support.card_data import open_finished_view


@pytest.fixture(scope="package")
def run():
    return engine.load(get_bundled_run_path("double-well"))


@pytest.fixture
def view(run):
    with open_finished_view(run) as view:
        yield view
