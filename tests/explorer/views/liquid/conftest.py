import pytest

import engine
from explorer.session.examples import get_bundled_run_path
from explorer.views.liquid.view import LiquidView
from tests.support.card_data import open_finished_view


@pytest.fixture(scope="package")
def run():
    return engine.load(get_bundled_run_path("water"))


@pytest.fixture(scope="package")
def session(run):
    """It is shared, because its bands take seconds."""
    with open_finished_view(run) as view:
        yield view.session


@pytest.fixture
def view(session, run):
    """A new view of the last step."""
    session.rebuild_view()
    session.reference = None
    session.seek_step(len(run.history) - 1)
    return LiquidView(session)
