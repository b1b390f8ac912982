import panel as pn
import panel.io.resources
import pytest
from bokeh.document import Document
from bokeh.models import ImportedStyleSheet, Pane
from panel.reactive import Reactive

from explorer.compat.checks import CompatibilityError
from explorer.compat.panel import IsolatedLayout, is_in_document, use_local_stylesheets
from tests.support.attribute_removal import remove_attribute


def test_isolated_layout_wraps_content_in_pane():
    root = IsolatedLayout(pn.pane.HTML("text"), height=40).get_root(Document())
    (pane,) = root.children
    assert type(pane) is Pane
    assert [element.text for element in pane.elements] == ["text"]


def test_isolated_layout_does_not_infer_sizing_mode():
    root = IsolatedLayout(pn.pane.HTML(sizing_mode="stretch_both")).get_root(Document())
    assert root.sizing_mode is None


@pytest.mark.parametrize("name", ["_get_objects", "_compute_sizing_mode"])
def test_missing_layout_method_raises(monkeypatch, name):
    remove_attribute(monkeypatch, pn.Column, name)
    with pytest.raises(CompatibilityError, match=rf"panel \d.* has no Column\.{name}"):
        IsolatedLayout(pn.Spacer())


def test_viewable_is_in_document_only_while_displayed():
    spacer = pn.Spacer()
    column = pn.Column(spacer)
    assert not is_in_document(spacer)
    column.get_root(Document())
    assert is_in_document(spacer)
    column.clear()
    assert not is_in_document(spacer)


def test_missing_model_registry_raises(monkeypatch):
    spacer = pn.Spacer()
    remove_attribute(monkeypatch, spacer, "_models")
    with pytest.raises(CompatibilityError, match=r"Spacer\._models"):
        is_in_document(spacer)


def test_stylesheets_are_linked_from_server():
    document = Document()
    with panel.io.resources.set_resource_mode("server"):
        use_local_stylesheets(document)
    root = pn.widgets.Button().get_root(document)
    urls = [stylesheet.url for stylesheet in root.stylesheets if isinstance(stylesheet, ImportedStyleSheet)]
    assert urls
    assert all(url.startswith("static/") for url in urls)


@pytest.mark.parametrize(("owner", "name"), [(Reactive, "_resolve_stylesheets"), (panel.io.resources, "get_dist_path")])
def test_missing_stylesheet_function_raises(monkeypatch, owner, name):
    remove_attribute(monkeypatch, owner, name)
    with pytest.raises(CompatibilityError, match=name):
        use_local_stylesheets(Document())
