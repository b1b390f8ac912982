import pytest
from bokeh.document import Document

from explorer.components import render_monitor
from explorer.components.render_monitor import RenderMonitor


@pytest.fixture
def monitor():
    monitor = RenderMonitor()
    monitor.get_root(Document())
    return monitor


def test_monitor_outside_document_is_not_pending():
    assert not RenderMonitor().is_pending


def test_monitor_is_pending_until_rendered(monitor):
    assert monitor.is_pending
    monitor.is_rendered = True
    assert not monitor.is_pending


def test_monitor_is_not_pending_after_timeout(monitor, monkeypatch):
    monkeypatch.setattr(render_monitor, "RENDER_TIMEOUT_S", 0)
    monitor.restart_timeout()
    assert not monitor.is_pending
