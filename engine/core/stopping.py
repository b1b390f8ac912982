"""Why a fit stopped."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import StrEnum


class StopCode(StrEnum):
    """The values are stored in run files and reported by `info`."""

    CONVERGED = "converged"
    """The method's convergence criterion was met."""
    COMPLETED = "completed"
    """A fixed schedule ran to its end."""
    LIMIT_REACHED = "limit_reached"
    """An iteration limit was reached before convergence."""
    STALLED = "stalled"
    """The objective stopped improving before the criterion was met."""
    DIVERGED = "diverged"
    """The objective became non-finite. The run holds the last finite state."""
    INTERRUPTED = "interrupted"
    """The fit has not reached its own end: it is in progress, or was stopped."""


@dataclass(frozen=True)
class StopReason:
    code: StopCode
    message: str
    """Completes "stopped because …". It is for display only; programs branch on `code`."""

    @property
    def is_interrupted(self) -> bool:
        return self.code is StopCode.INTERRUPTED


INTERRUPTED = StopReason(StopCode.INTERRUPTED, "it was stopped early")

type TrainingSteps[Step] = Generator[Step, None, StopReason]
"""Yields the steps of a fit, and returns why it stopped."""


def map_steps[Step, Result](function: Callable[[Step], Result], steps: TrainingSteps[Step]) -> TrainingSteps[Result]:
    """`map` that preserves the generator's return value."""
    while True:
        try:
            step = next(steps)
        except StopIteration as stop:
            return stop.value
        yield function(step)
