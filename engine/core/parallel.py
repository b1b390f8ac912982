"""Parallel maps over independent tasks, on threads or on a user's executor. BLAS itself runs on one thread."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from engine.core.errors import InputError
from engine.core.types import Array

# With more threads, contention for the global interpreter lock cancels the gain.
THREAD_COUNT = min(os.cpu_count() or 1, 4)
CONNECTION_TIMEOUT_S = 5
MAX_CHUNK_SIZE = 100_000

_executor: ContextVar[Executor | None] = ContextVar("executor", default=None)


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    return ThreadpoolController()


def limit_blas_threads() -> AbstractContextManager[object]:
    """Multithreaded BLAS slows small products many times on a busy machine, and changes their rounding."""
    return _get_threadpool_controller().limit(limits=1, user_api="blas")


def map_on_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield results in order. Pending tasks are cancelled when the caller stops iterating."""
    with limit_blas_threads(), ThreadPoolExecutor(THREAD_COUNT) as pool:
        yield from pool.map(function, items)


def divide_rounding_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def split_into_slices(item_count: int, max_size: int) -> list[slice]:
    """The fewest slices of equal size, at most `max_size`, that cover `item_count` items."""
    slice_count = max(divide_rounding_up(item_count, max(max_size, 1)), 1)
    size = divide_rounding_up(item_count, slice_count)
    return [slice(start, start + size) for start in range(0, item_count, max(size, 1))]


def map_frame_chunks(function: Callable[[Array], Array], positions: Array) -> Array:
    """Apply a per-frame function in chunks that fit the CPU cache."""
    if positions.size <= MAX_CHUNK_SIZE:
        return function(positions)
    slices = split_into_slices(len(positions), MAX_CHUNK_SIZE // positions[0].size)
    return np.concatenate(list(map_on_threads(function, [positions[each] for each in slices])))


def map_on_executor[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map on the executor that `executing` has set, or else on threads.

    `function` must be picklable, and each item must carry its own random generator.
    """
    executor = _executor.get()
    if executor is None:
        return map_on_threads(function, items)
    return executor.map(partial(_call_with_blas_limit, function), list(items))


def has_executor() -> bool:
    return _executor.get() is not None


@contextmanager
def executing(executor: Executor | str | None) -> Iterator[None]:
    """Send costly independent work to an executor, within a ``with`` block.

    That work is a calibration's forward model, a global decoder's bootstrap refits, the Ising fields and argon's
    simulations. Results depend on the seed alone, and not on the executor.

    Parameters
    ----------
    executor : concurrent.futures.Executor, str or None
        An executor, or the address of a Dask scheduler. None uses threads on this machine.

    Raises
    ------
    InputError
        If Dask is not installed, or the scheduler cannot be reached or has no workers.

    Examples
    --------
    >>> with engine.executing("tcp://scheduler:8786"):
    ...     band = run.bands("phi")
    """
    with ExitStack() as resources:
        token = _executor.set(_connect_to_dask(executor, resources) if isinstance(executor, str) else executor)
        resources.callback(_executor.reset, token)
        yield


def _call_with_blas_limit[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    with limit_blas_threads():
        return function(item)


def _connect_to_dask(address: str, resources: ExitStack) -> Executor:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'grainscope[dask]'.") from error
    try:
        client = resources.enter_context(Client(address, timeout=CONNECTION_TIMEOUT_S, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    if not client.nthreads():
        raise InputError(f"The Dask scheduler at {address} has no workers.")
    return client.get_executor(pure=False)
