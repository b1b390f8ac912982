"""A line of text that changes often. It is never parsed as HTML, and a change does not lay out the page again."""

from typing import ClassVar

import param
from panel.custom import JSComponent

from explorer.components.resources import STYLESHEET, read_scripts


class Label(JSComponent):
    text = param.String("")
    is_dismissible = param.Boolean(False, doc="Whether the label is an alert whose text a click clears.")

    _esm = read_scripts("label")
    _stylesheets: ClassVar[list[str]] = [STYLESHEET]
