"""Knowing when the browser has rendered a part of the page."""

import time

import param
from panel.custom import JSComponent

from explorer.compat.panel import is_in_document
from explorer.components.resources import read_scripts

RENDER_TIMEOUT_S = 5.0


class RenderMonitor(JSComponent):
    """An invisible component that reports when its siblings are rendered. Bokeh drops earlier updates to a widget."""

    is_rendered = param.Boolean(False)

    _esm = read_scripts("render_monitor")

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)
        self.restart_timeout()

    def restart_timeout(self) -> None:
        self._deadline = time.monotonic() + RENDER_TIMEOUT_S

    @property
    def is_pending(self) -> bool:
        """False also if it is in no document, or the timeout has expired."""
        return not self.is_rendered and is_in_document(self) and time.monotonic() < self._deadline
