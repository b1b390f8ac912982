"""Uses of Panel's internals in Jupyter: buffering comm messages, and inlining stylesheets."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import panel as pn
import panel.io.notebook
from bokeh.document import Document
from bokeh.model import Model
from bokeh.models import ImportedStyleSheet, UIElement
from bokeh.models.css import StyleSheet
from panel.viewable import Viewable

from explorer.compat.checks import require_attributes


class Comm(Protocol):
    def send(self, message: str, /) -> None: ...


@dataclass(frozen=True)
class DocumentPatch:
    """The serialized changes of one document."""

    comm: Comm
    messages: tuple[str, ...]

    def send_messages(self) -> None:
        for message in self.messages:
            self.comm.send(message)


class _RegisteredView(NamedTuple):
    """An entry of `pn.state._views`."""

    viewable: Viewable
    root: Model
    document: Document
    comm: Comm


class _RecordingComm:
    """Replaces an open comm, and records the messages that Panel sends."""

    # Panel postpones sending while this is false.
    _comm = True

    def __init__(self) -> None:
        self.messages: list[str] = []

    def send(self, message: str) -> None:
        self.messages.append(message)


def suspend_comm_updates() -> AbstractContextManager[None]:
    """Within the block, changes accumulate in their documents, for `NotebookRoot.collect_patches`."""
    require_attributes("panel", panel.io.notebook, "block_comm")
    return panel.io.notebook.block_comm()


class NotebookRoot(pn.Column):
    """The root layout of a cell's output. Its stylesheets are inline, and a subclass sends its changes."""

    def __init__(self, *children: Viewable, **options: object) -> None:
        require_attributes("panel", pn.Column, "_preprocess")
        require_attributes("panel", pn.state, "_views")
        require_attributes("panel", panel.io.notebook, "push", "replace_inline_css")
        self._stylesheets_by_root_and_url: dict[tuple[str, str], StyleSheet] = {}
        super().__init__(*children, **options)
        require_attributes("panel", self, "_models")

    def get_root(self, *args: object, **kwargs: object) -> Model:
        # Panel would inline them once the root is in its document, which recomputes its models after each stylesheet.
        root = super().get_root(*args, **kwargs)
        self._inline_stylesheets(root, root)
        return root

    def collect_patches(self) -> list[DocumentPatch]:
        """Remove the unsent changes from each document that displays this layout."""
        patches = []
        for root_id in self._models:
            view = _RegisteredView(*pn.state._views[root_id])
            recorder = _RecordingComm()
            # In binary form each array would be one message, and Jupyter drops those beyond 1,000 per second.
            panel.io.notebook.push(view.document, recorder, binary=False)
            if recorder.messages:
                patches.append(DocumentPatch(view.comm, tuple(recorder.messages)))
        return patches

    def handle_new_children(self, layout: Viewable) -> None:
        """A hook for subclasses, called when a displayed layout within this one has new children."""

    def _preprocess(self, root: Model, changed: Viewable | None = None, old_models: list[Model] | None = None) -> None:
        if changed is not None and root.id in changed._models:
            self.handle_new_children(changed)
            model, _parent = changed._models[root.id]
            self._inline_stylesheets(model, root)
        super()._preprocess(root, changed, old_models)

    def _inline_stylesheets(self, model: Model, root: Model) -> None:
        """Linked stylesheets would come from Panel's CDN, and Panel itself would give each widget its own copy."""
        for element in model.select({"type": UIElement}):
            element.stylesheets = [self._get_inline_stylesheet(each, root) for each in element.stylesheets]

    def _get_inline_stylesheet(self, stylesheet: StyleSheet | str, root: Model) -> StyleSheet | str:
        if not isinstance(stylesheet, ImportedStyleSheet):
            return stylesheet
        key = (root.id, stylesheet.url)
        if key not in self._stylesheets_by_root_and_url:
            self._stylesheets_by_root_and_url[key] = panel.io.notebook.replace_inline_css(stylesheet)
        return self._stylesheets_by_root_and_url[key]
