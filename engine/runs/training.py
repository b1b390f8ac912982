"""The one training loop."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.parallel import limit_blas_threads
from engine.core.stopping import StopCode, StopReason
from engine.runs.run import Run

DEFAULT_STOP_REASON = StopReason(StopCode.COMPLETED, "all steps were done")


class Training[RunType: Run = Run](Iterator[Any]):
    """A fit in progress, as an iterator of immutable snapshots. `train` returns it."""

    def __init__(self, initial_run: RunType) -> None:
        self._run = initial_run
        rng = np.random.default_rng(initial_run.settings.seed)
        self._steps = initial_run.estimator.iterate_snapshots(initial_run.history, rng)

    def __next__(self) -> Any:
        # A generator that has returned or raised would report an end without a reason.
        if inspect.getgeneratorstate(self._steps) == inspect.GEN_CLOSED:
            raise StopIteration
        try:
            with limit_blas_threads():
                snapshot = next(self._steps)
        except StopIteration as stop:
            self._run = self._run.with_history(self._run.history, stop.value or DEFAULT_STOP_REASON)
            raise StopIteration from None
        self._run = self._run.with_history([*self._run.history, snapshot])
        return snapshot

    def result(self) -> RunType:
        """Return the run up to the latest snapshot. It can be called at any step.

        Returns
        -------
        Run
            Its stop reason is "interrupted" until the iterator is exhausted.
        """
        return self._run
