from contextlib import nullcontext
from unittest.mock import Mock

import pytest
from bokeh.models import Plot

from explorer.components.gestures import DragMode, GestureDispatcher
from tests.support.component_messages import deliver_message


@pytest.fixture
def dispatcher():
    return GestureDispatcher(handler_context=nullcontext, is_enabled=lambda: True)


def test_gesture_calls_its_own_handler(dispatcher):
    pick_handler = Mock()
    lasso_handler = Mock()
    dispatcher.add_pick_handler(Plot(), pick_handler)
    dispatcher.add_lasso_handler(Plot(), lasso_handler)
    deliver_message(dispatcher.create_listener(), handlerIndex=1, args=[[0, 1], [2, 3]])
    lasso_handler.assert_called_once_with([0, 1], [2, 3])
    pick_handler.assert_not_called()


def test_disabled_dispatcher_only_acknowledges():
    dispatcher = GestureDispatcher(handler_context=nullcontext, is_enabled=lambda: False)
    handler = Mock()
    dispatcher.add_pick_handler(Plot(), handler)
    listener = dispatcher.create_listener()
    deliver_message(listener, handlerIndex=0, args=[0, 0])
    assert listener.acknowledged_count == 1
    handler.assert_not_called()


def test_drag_callback_is_added_once_on_first_use(dispatcher):
    figure = Plot()
    dispatcher.register_figure(figure)
    assert figure.js_event_callbacks == {}
    dispatcher.set_drag_mode(DragMode.LASSO)
    dispatcher.set_drag_mode(DragMode.PAN)
    assert len(figure.js_event_callbacks["panstart"]) == 1


def test_later_figure_gets_current_drag_mode(dispatcher):
    dispatcher.set_drag_mode(DragMode.PAN)
    figure = Plot()
    dispatcher.register_figure(figure)
    assert figure.tags == ["pan"]


def test_click_script_has_no_double_quotes(dispatcher):
    assert '"' not in dispatcher.create_click_script(Mock())
