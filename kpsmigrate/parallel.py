"""Spreading work over the cores."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MIN_ITEMS_PER_WORKER = 16
_CHUNKS_PER_WORKER = 12

_job: tuple[Callable[[Any], Any], Sequence[Any]]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """Results in order. Workers are forked, so they start with everything the caller has read."""
    workers = min(jobs or available_cores(), len(items) // _MIN_ITEMS_PER_WORKER)
    if workers < 2 or not hasattr(os, "fork"):
        yield from map(function, items)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    global _job
    _job = function, items
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    try:
        chunk = max(1, len(items) // (workers * _CHUNKS_PER_WORKER))
        yield from pool.map(_run, range(len(items)), chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # a collection would copy every page that the worker shares with its parent


def _run(index: int) -> Any:
    function, items = _job
    return function(items[index])
