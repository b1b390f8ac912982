import panel as pn
import pytest

from explorer.app.cell_output import CellOutput
from explorer.compat.panel_notebook import suspend_comm_updates
from explorer.components.render_monitor import RenderMonitor
from tests.support.notebook_comm import display_with_comm


@pytest.fixture
def content():
    return pn.Column()


@pytest.fixture
def output(content):
    return CellOutput(content)


def append_content(output, content, *children):
    with suspend_comm_updates():
        content.extend(children)
    output.send_changes()


def report_rendered(output, monitor):
    with suspend_comm_updates():
        monitor.is_rendered = True
    output.send_changes()


def test_changes_are_queued_until_output_is_rendered(output, content):
    _, comm = display_with_comm(output)
    (root_monitor,) = output.select(RenderMonitor)
    append_content(output, content, pn.pane.HTML("first text"))
    assert comm.messages == []
    report_rendered(output, root_monitor)
    assert "first text" in "".join(comm.messages)


def test_changes_are_queued_until_new_content_is_rendered(output, content):
    _, comm = display_with_comm(output)
    (root_monitor,) = output.select(RenderMonitor)
    report_rendered(output, root_monitor)
    monitor = RenderMonitor()
    append_content(output, content, pn.pane.HTML("first text"), monitor)
    append_content(output, content, pn.pane.HTML("second text"))
    assert "first text" in "".join(comm.messages)
    assert "second text" not in "".join(comm.messages)
    report_rendered(output, monitor)
    assert "second text" in "".join(comm.messages)
