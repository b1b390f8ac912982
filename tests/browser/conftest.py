import pytest

from tests.support.browser import launch_chromium, open_checked_tabs
from tests.support.servers import serve_explorer


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    with serve_explorer() as server:
        yield server


@pytest.fixture
def open_tab(browser):
    with open_checked_tabs(browser) as open_tab:
        yield open_tab


@pytest.fixture
def tab(open_tab, server):
    """The alanine dipeptide example, with the access token."""
    return open_tab(f"{server.get_example_url()}&token={server.token}").wait_for_molecule()
