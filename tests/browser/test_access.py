"""Only a client with the token may name the server's files."""

import subprocess
from pathlib import Path

import pytest

from tests.support.servers import read_token, serve_panel_script

APP_SCRIPT_PATH = Path(__file__).parents[2] / "apps" / "grainscope_app.py"


def locate_path_input(tab):
    tab.click_button("Open…")
    tab.page.locator(".drop-zone").wait_for()
    return tab.page.get_by_placeholder("paths on this machine")


@pytest.mark.parametrize("query", ["", "?token=wrong"])
def test_client_without_token_has_no_path_input(open_tab, server, query):
    assert locate_path_input(open_tab(server.url + query)).count() == 0


def test_token_leaves_url_and_survives_reload(open_tab, server):
    tab = open_tab(f"{server.url}?token={server.token}")
    locate_path_input(tab).wait_for()
    assert tab.page.url == server.url
    tab.page.reload()
    locate_path_input(tab).wait_for()


def test_token_is_not_sent_to_other_clients(open_tab, server):
    open_tab(f"{server.url}?token={server.token}").wait_for_text("Lessons")
    tab = open_tab(server.url)
    tab.wait_for_text("Lessons")
    assert server.token not in tab.page.content()
    assert tab.page.evaluate("localStorage.grainscopeToken") is None


def test_panel_serve_prints_valid_token(open_tab):
    with serve_panel_script(APP_SCRIPT_PATH, stdout=subprocess.PIPE, text=True) as server:
        tab = open_tab(server.url)
        tab.wait_for_text("Lessons")
        tab.page.goto(f"{server.url}?token={read_token(server)}")
        locate_path_input(tab).wait_for()
        tab.page.close()
