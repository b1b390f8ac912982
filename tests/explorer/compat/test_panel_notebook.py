from unittest.mock import Mock

import panel as pn
import panel.io.notebook
import pytest
from bokeh.models import ImportedStyleSheet, InlineStyleSheet

from explorer.compat.checks import CompatibilityError
from explorer.compat.panel_notebook import NotebookRoot, suspend_comm_updates
from tests.support.attribute_removal import remove_attribute
from tests.support.notebook_comm import display_with_comm


def test_suspended_changes_are_sent_only_on_request():
    pane = pn.pane.HTML("old")
    layout = NotebookRoot(pane)
    _, comm = display_with_comm(layout)
    with suspend_comm_updates():
        pane.object = "updated"
    (patch,) = layout.collect_patches()
    assert comm.messages == []
    patch.send_messages()
    assert "updated" in "".join(comm.messages)


def test_changes_are_collected_once():
    pane = pn.pane.HTML("old")
    layout = NotebookRoot(pane)
    display_with_comm(layout)
    with suspend_comm_updates():
        pane.object = "updated"
    layout.collect_patches()
    assert layout.collect_patches() == []


def test_initial_and_added_widgets_use_same_inline_stylesheets():
    inner_layout = pn.Column()
    root, _ = display_with_comm(NotebookRoot(pn.widgets.Button(), inner_layout))
    with suspend_comm_updates():
        inner_layout.append(pn.widgets.Button())
    initial_button, inner_model = root.children
    (added_button,) = inner_model.children
    assert any(isinstance(stylesheet, InlineStyleSheet) for stylesheet in added_button.stylesheets)
    assert added_button.stylesheets == initial_button.stylesheets
    assert list(root.select({"type": ImportedStyleSheet})) == []


def test_hook_receives_changed_layout(monkeypatch):
    hook = Mock()
    monkeypatch.setattr(NotebookRoot, "handle_new_children", hook)
    inner_layout = pn.Column()
    display_with_comm(NotebookRoot(inner_layout))
    with suspend_comm_updates():
        inner_layout.append(pn.Spacer())
    hook.assert_called_once_with(inner_layout)


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (pn.Column, "_preprocess"),
        (pn.state, "_views"),
        (panel.io.notebook, "push"),
        (panel.io.notebook, "replace_inline_css"),
    ],
)
def test_missing_target_raises(monkeypatch, owner, name):
    remove_attribute(monkeypatch, owner, name)
    with pytest.raises(CompatibilityError, match=rf"panel \d.* has no .*\.{name}"):
        NotebookRoot()


def test_missing_model_registry_raises(monkeypatch):
    monkeypatch.setattr(pn.Column, "__init__", lambda self: None)
    with pytest.raises(CompatibilityError, match="_models"):
        NotebookRoot()


def test_missing_block_comm_raises(monkeypatch):
    monkeypatch.delattr(panel.io.notebook, "block_comm")
    with pytest.raises(CompatibilityError, match="block_comm"):
        suspend_comm_updates()
