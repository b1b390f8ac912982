import pytest

from explorer.app import access
from explorer.app.browser_tab import TabPage
from explorer.components.browser_window import BrowserWindow
from explorer.components.gallery import Gallery
from explorer.lessons.catalog import load_lessons
from explorer.session.playback import PlaybackMode
from tests.support.component_messages import deliver_message
from tests.support.page_layouts import click_button, find_alert
from tests.support.sessions import tick_until


def find_component(page, component_type):
    (component,) = page.layout.root.select(component_type)
    return component


def has_lesson_card(page):
    return any(getattr(each, "label", "") == "Leave the lesson" for each in page.layout.root.select())


def test_empty_query_shows_start_page(session):
    page = TabPage(session, {})
    assert find_component(page, Gallery).visible
    assert not page.layout.view_container.visible


def test_example_card_replaces_start_page(session):
    page = TabPage(session, {})
    deliver_message(find_component(page, Gallery), kind="example", name="ising")
    assert session.model_name == "ising"
    assert page.layout.view_container.visible
    assert not find_component(page, Gallery).visible


def test_invalid_link_shows_error(session):
    page = TabPage(session, {"lesson": "1-loss", "step": "9"})
    assert find_alert(page.layout.root).text == "The step must be between 1 and 3, not 9."


@pytest.mark.parametrize("is_valid", [True, False])
def test_only_valid_token_grants_path_access(session, is_valid):
    page = TabPage(session, {"token": access.get_token() if is_valid else "wrong"})
    assert session.has_path_access == is_valid
    assert find_component(page, BrowserWindow).token == (access.get_token() if is_valid else "")


def test_preloading_loads_ngl_and_imports_views(session, monkeypatch):
    frozen_calls = []
    monkeypatch.setattr("explorer.app.browser_tab._freeze_imports_once", lambda: frozen_calls.append(True))
    TabPage(session, {}).start_preloading()
    tick_until(session, lambda: frozen_calls or session.error)
    assert session.is_ngl_loaded
    assert session.error == ""


@pytest.mark.parametrize("name", load_lessons())
def test_lesson_builds_every_step(session, name):
    page = TabPage(session, {"lesson": name})
    for step, label in zip(load_lessons()[name].steps, ["Next", "Next", "Finish"], strict=True):
        page.view.loader.load_all()
        assert has_lesson_card(page)
        assert session.job.request.options.items() >= step.settings.items()
        assert (session.playback.initial_mode is PlaybackMode.SKIPPING) == step.skip
        click_button(page.layout.root, label)
    assert not has_lesson_card(page)
    assert session.error == ""
