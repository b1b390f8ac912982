"""Subscriptions, through `Session.subscribe`."""

import gc
import weakref
from contextlib import contextmanager
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest

from engine.core.errors import InputError
from explorer.session.dispatcher import DEFERRED_CALLS_PER_TICK, Published, Scope
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState
from tests.support.fake_worker import create_request


class ExampleState(ViewState):
    value: Published[object] = Published()

    def redraw(self):
        pass


@pytest.fixture
def session(driver):
    """Playing, at the first step of a finished fit."""
    driver.session.start_fit(create_request())
    driver.complete_jobs()
    return driver.session


def test_callback_runs_now_and_on_each_change(session):
    levels = []
    session.subscribe(lambda: levels.append(session.level), Session.level)
    session.level = 0.5
    session.level = 0.5
    session.activity = "Another topic"
    assert levels == [0.9, 0.5]


def test_arrays_are_compared_by_identity(session):
    state = ExampleState(session)
    callback = Mock()
    session.subscribe(callback, ExampleState.value, call_now=False)
    array = np.zeros(3)
    for value in (array, array, array.copy(), (array,), (array.copy(),), None):
        state.value = value
    assert callback.call_count == 5


def test_attribute_without_default_is_absent_until_set(session):
    assert not hasattr(ExampleState(session), "value")


def test_coalesced_changes_cause_one_call(session):
    calls = []
    session.subscribe(
        lambda: calls.append((session.level, session.error)), Session.level, Session.error, call_now=False
    )
    with session.dispatcher.coalesce_updates():
        session.level = 0.5
        session.error = "text"
    assert calls == [(0.5, "text")]


def test_calls_follow_subscription_order_without_nesting(session):
    calls = []

    def update_state():
        session.activity = "Derived"
        calls.append("state")

    session.subscribe(update_state, Session.level, call_now=False)
    session.subscribe(partial(calls.append, "first panel"), Session.activity, call_now=False)
    session.subscribe(partial(calls.append, "second panel"), Session.level, Session.activity, call_now=False)
    session.level = 0.5
    assert calls == ["state", "first panel", "second panel"]


def test_call_is_pending_until_requirement_holds(driver):
    session = driver.session
    calls = []
    for requirement in reversed(Requirement):
        session.subscribe(partial(calls.append, requirement), Session.level, requires=requirement)
    assert calls == [Requirement.NOTHING]
    session.start_fit(create_request())
    driver.deliver_messages(1)
    assert calls == [Requirement.NOTHING, Requirement.DATA, Requirement.RUN]


def test_deferrable_calls_are_distributed_over_ticks(driver, session):
    callback = Mock()
    for _ in range(DEFERRED_CALLS_PER_TICK + 1):
        session.subscribe(callback, Session.run, is_deferrable=True, call_now=False)
    driver.advance_time(1)
    call_counts = [callback.call_count]
    for _ in range(2):
        session.tick()
        call_counts.append(callback.call_count)
    assert call_counts == [0, DEFERRED_CALLS_PER_TICK, DEFERRED_CALLS_PER_TICK + 1]


def test_deferrable_call_is_immediate_while_paused(session):
    callback = Mock()
    session.subscribe(callback, Session.run, is_deferrable=True, call_now=False)
    session.seek_step(1)
    callback.assert_called_once()


def test_new_model_releases_view_subscriptions_only(driver, session):
    state = ExampleState(session)
    state_reference = weakref.ref(state)
    model_names = []
    session.subscribe(state.redraw, Session.run, is_deferrable=True)
    session.subscribe(lambda: model_names.append(session.model_name), Session.model_name, scope=Scope.SESSION)
    driver.advance_time(1)
    del state
    session.start_fit(create_request("vae"))
    driver.deliver_messages(1)
    gc.collect()
    assert state_reference() is None
    assert model_names == ["adaptive", "vae"]


def test_failing_callback_is_reported_and_later_ones_run(session):
    later_callback = Mock()
    session.subscribe(Mock(side_effect=InputError("`level` is invalid.")), Session.level, call_now=False)
    session.subscribe(later_callback, Session.level, call_now=False)
    with session.handle_action():
        session.level = 0.5
    assert session.error == "`level` is invalid."
    later_callback.assert_called_once()


def test_unexpected_error_is_shown_and_logged(session, capsys):
    with session.handle_action():
        raise KeyError("name")
    assert "Unexpected error: KeyError('name')" in session.error
    assert "Traceback" in capsys.readouterr().err


def test_tick_redraws_within_one_batch(driver, session):
    events = []

    @contextmanager
    def record_batch():
        events.append("begin")
        yield
        events.append("end")

    session.batch_context = record_batch
    session.subscribe(partial(events.append, "redraw"), Session.run, Session.ticked, call_now=False)
    driver.advance_time(1)
    assert events == ["begin", "redraw", "redraw", "end"]
