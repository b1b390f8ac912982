from contextlib import closing

import pytest

from engine.core.errors import InputError
from explorer.session.dispatcher import Published
from explorer.session.session import Session
from explorer.session.view_state import ViewState
from explorer.views.widgets import create_button, create_menu, create_select, create_toggle, update_widget


class ExampleState(ViewState):
    is_enabled: Published[bool] = Published(False)


@pytest.fixture
def session():
    with closing(Session()) as session:
        yield session


def test_handler_receives_only_user_input(session):
    values = []
    widget = create_select(session, "Size", values.append, options={"a": 1, "b": 2, "c": 3}, width=50).widget
    update_widget(widget, value=2)
    widget.value = 3
    assert values == [3]


def test_handler_error_is_reported_to_session(session):
    def raise_error():
        raise InputError("There is no path yet.")

    create_button(session, "Save", raise_error).param.trigger("value")
    assert session.error == "There is no path yet."


def test_toggle_is_bound_in_both_directions(session):
    state = ExampleState(session)
    toggle = create_toggle(state, "Enabled", ExampleState.is_enabled)
    toggle.value = True
    assert state.is_enabled
    state.is_enabled = False
    assert not toggle.value


def test_menu_runs_action_once_and_resets(session):
    calls = []
    menu = create_menu(session, "Examples", {"Water": lambda: calls.append("water")}, width=100)
    menu.value = "Water"
    assert calls == ["water"]
    assert menu.value == "Examples"
