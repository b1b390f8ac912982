"""Sharing the CPU cores among the worker processes of all sessions."""

import os
import threading
from collections.abc import Callable


class RoundRobinScheduler:
    """The first `slot_count` clients in the queue may run. A client that releases its slot rejoins at the back."""

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._queue: list[object] = []
        self._queue_changed = threading.Condition()

    def acquire_slot(self, client: object, notify_blocked: Callable[[], None]) -> bool:
        """Block until `client` has a slot. Return whether it had to wait, in which case `notify_blocked` was called."""
        with self._queue_changed:
            self._queue.append(client)
            is_blocked = len(self._queue) > self._slot_count
            if is_blocked:
                notify_blocked()
            self._queue_changed.wait_for(lambda: client in self._queue[: self._slot_count])
            return is_blocked

    def release_slot(self, client: object) -> None:
        """It does nothing if `client` has no slot."""
        with self._queue_changed:
            self._queue = [other for other in self._queue if other is not client]
            self._queue_changed.notify_all()


SHARED_SCHEDULER = RoundRobinScheduler(os.cpu_count() or 1)
