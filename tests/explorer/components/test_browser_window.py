from unittest.mock import Mock

from explorer.components.browser_window import BrowserWindow
from tests.support.component_messages import deliver_message


def test_arrow_keys_are_ignored_unless_accepted():
    handler = Mock()
    window = BrowserWindow(handle_token=Mock(), handle_arrow_key=handler)
    deliver_message(window, stepX=1, stepY=0)
    window.accepts_arrow_keys = True
    deliver_message(window, stepX=0, stepY=-5)
    handler.assert_called_once_with(0, -5)
