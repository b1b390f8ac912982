"""The output of one notebook cell."""

from collections import deque
from typing import NamedTuple

from panel.viewable import Viewable

from explorer.compat.panel_notebook import DocumentPatch, NotebookRoot
from explorer.components.render_monitor import RenderMonitor


class _QueuedPatch(NamedTuple):
    patch: DocumentPatch
    monitors: set[RenderMonitor]
    """Those of the content that the patch adds."""


class CellOutput(NotebookRoot):
    """Queues changes until the browser has rendered the output and any content added since, or it would drop them."""

    def __init__(self, *children: Viewable, **options: object) -> None:
        self._root_monitor = RenderMonitor()
        self._patch_queue: deque[_QueuedPatch] = deque()
        self._new_monitors: set[RenderMonitor] = set()
        self._sent_monitors: set[RenderMonitor] = set()
        super().__init__(*children, self._root_monitor, **options)

    def handle_new_children(self, layout: Viewable) -> None:
        self._new_monitors.update(layout.select(RenderMonitor))

    def send_changes(self) -> None:
        """Queue the changes made under `suspend_comm_updates`, and send as many as the browser is ready for."""
        self._patch_queue.extend(_QueuedPatch(patch, self._new_monitors) for patch in self.collect_patches())
        self._new_monitors = set()
        while self._patch_queue and self._is_browser_ready():
            queued_patch = self._patch_queue.popleft()
            queued_patch.patch.send_messages()
            self._sent_monitors = queued_patch.monitors
            for monitor in self._sent_monitors:
                monitor.restart_timeout()

    def _is_browser_ready(self) -> bool:
        return self._root_monitor.is_rendered and not any(monitor.is_pending for monitor in self._sent_monitors)
