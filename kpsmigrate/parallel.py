"""Spreading work over the cores."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

_MIN_ITEMS_PER_WORKER = 16
_ALLOCATIONS_PER_COLLECTION = 1_500_000
_CHUNKS_PER_WORKER = 24
_MAX_HELPERS = 3

_job: Callable[[int], Any]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _processes(jobs: int) -> int:
    return (jobs or available_cores()) if hasattr(os, "fork") else 1


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """Results in order."""
    workers = min(_processes(jobs), len(items) // _MIN_ITEMS_PER_WORKER)
    if workers < 2:
        yield from map(function, items)
        return
    with _pool(workers, lambda index: function(items[index])) as pool:
        chunk = max(1, len(items) // (workers * _CHUNKS_PER_WORKER))
        yield from pool.map(_run, range(len(items)), chunksize=chunk)


def shared_map(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    """For brief work. Helpers start at one end of the items, and this process at the other."""
    helpers = min(_processes(jobs) - 1, _MAX_HELPERS)
    if helpers < 1:
        return list(map(function, items))
    with _pool(helpers, lambda index: function(items[index])) as pool:
        futures = [pool.submit(_run, index) for index in range(len(items))]
        backwards = zip(items[::-1], futures[::-1], strict=True)
        return [function(item) if future.cancel() else future.result() for item, future in backwards][::-1]


@contextmanager
def _pool(workers: int, job: Callable[[int], Any]) -> Iterator["Executor"]:
    """Workers are forked, so they start with everything the caller has read."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    global _job
    _job = job
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        del _job  # it holds all that the workers needed


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # a collection would copy every page that the worker shares with its parent
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)  # most workers end before they need one


def _run(index: int) -> Any:
    return _job(index)
