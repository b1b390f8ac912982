"""Adding a view's panels to the page one at a time, so that neither the server nor the browser blocks for long."""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import panel as pn
from panel.viewable import Viewable

from explorer.components.render_monitor import RenderMonitor
from explorer.views import layout


class _Placeholder(NamedTuple):
    container: pn.Column
    get_content: Callable[[], Viewable]
    """Builds the content on its first call."""


class IncrementalLoader:
    """Fills placeholders in the order of their creation."""

    def __init__(self) -> None:
        self._queue: deque[_Placeholder] = deque()
        self._monitor: RenderMonitor | None = None

    @property
    def is_rendered(self) -> bool:
        """Whether the browser has rendered the content that was sent last."""
        return self._monitor is None or not self._monitor.is_pending

    def create_placeholder(self, build_content: Callable[[], Viewable]) -> pn.Column:
        container = layout.create_column()
        self._queue.append(_Placeholder(container, cache(build_content)))
        return container

    def create_monitor(self) -> RenderMonitor:
        """Send it together with new content. `is_rendered` then refers to that content."""
        self._monitor = RenderMonitor()
        return self._monitor

    def prebuild_next(self) -> None:
        """Build the next content without sending it, while the browser is still rendering."""
        if self._queue:
            self._queue[0].get_content()

    def load_next(self) -> None:
        if self._queue:
            placeholder = self._queue.popleft()
            placeholder.container.objects = [placeholder.get_content(), self.create_monitor()]

    def load_all(self) -> None:
        while self._queue:
            self.load_next()
