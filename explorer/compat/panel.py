"""Uses of Panel's internals in layouts and stylesheets."""

import panel as pn
import panel.io.resources
from bokeh.document import Document
from bokeh.model import Model
from bokeh.models import Pane
from panel.reactive import Reactive
from panel.viewable import Viewable

from explorer.compat.checks import require_attributes


class IsolatedLayout(pn.Column):
    """A container whose content the browser lays out separately. Otherwise any change makes it measure every plot."""

    def __init__(self, content: Viewable, **options: object) -> None:
        require_attributes("panel", pn.Column, "_get_objects", "_compute_sizing_mode")
        super().__init__(content, **options)

    def _get_objects(self, *args: object, **kwargs: object) -> tuple[list[Model], list[Model]]:
        # Bokeh propagates layout changes only between LayoutDOM models, and a Pane is not one.
        models, reused_models = super()._get_objects(*args, **kwargs)
        return [Pane(elements=models, styles={"width": "100%", "height": "100%"})], reused_models

    def _compute_sizing_mode(self, children: list[Model], properties: dict[str, object]) -> dict[str, object]:
        """Panel would infer it from the children, but a Pane has no sizing properties."""
        return {}


def is_in_document(viewable: Viewable) -> bool:
    """Whether Panel has created a Bokeh model of `viewable`, in any document."""
    require_attributes("panel", viewable, "_models")
    return bool(viewable._models)


def use_local_stylesheets(document: Document) -> None:
    """A page that loads slowly gets a second session, for which Panel would link stylesheets from its CDN."""
    # This method reads the template variable.
    require_attributes("panel", Reactive, "_resolve_stylesheets")
    require_attributes("panel", panel.io.resources, "get_dist_path")
    document.template_variables["dist_url"] = panel.io.resources.get_dist_path()
