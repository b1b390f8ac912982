"""Running `finally` blocks when the process receives a termination signal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

SIGNAL_NAMES = ("SIGTERM", "SIGHUP")


class _Terminated(BaseException):
    pass


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """Within the block, a signal that would end the process at once unwinds the block first, and then ends it."""
    signal_numbers = [getattr(signal, name) for name in SIGNAL_NAMES if hasattr(signal, name)]
    is_main_thread = threading.current_thread() is threading.main_thread()
    signal_numbers = [
        number for number in signal_numbers if is_main_thread and signal.getsignal(number) is signal.SIG_DFL
    ]
    received: list[int] = []

    def raise_terminated(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if len(received) == 1:
            raise _Terminated

    for number in signal_numbers:
        signal.signal(number, raise_terminated)
    try:
        yield
    finally:
        for number in signal_numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
