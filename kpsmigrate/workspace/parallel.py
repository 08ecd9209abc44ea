"""Spreading work over the cores."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import chain, takewhile
from typing import TypeVar

from kpsmigrate.workspace.forking import forked

Item = TypeVar("Item")
Result = TypeVar("Result")

_MIN_ITEMS_PER_PROCESS = 16
_MAX_CHUNKS = 256  # so that a number is one byte


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _process_count(jobs: int) -> int:
    return (jobs or available_cores()) if hasattr(os, "fork") else 1


def meanwhile(work: Callable[[], Result], jobs: int) -> AbstractContextManager[Callable[[], Result]]:
    """Starts on another core, if there is one. The function that it gives has the result, once."""
    return forked(work) if _process_count(jobs) > 1 else nullcontext(work)


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    progress: Callable[[int], None] = lambda done: None,
) -> list[Result]:
    """Results in order. This process starts at the first item, and its helpers at the last.

    Neighbours tend to need the same headers, so each end reads only its own.
    """
    helpers = min(_process_count(jobs), len(items) // _MIN_ITEMS_PER_PROCESS) - 1
    size = len(items) // _MAX_CHUNKS + 1
    starts = range(0, len(items), size)

    def run(number: int) -> list[Result]:
        return list(map(function, items[starts[number] : starts[number] + size]))

    caller = os.getpid()
    done: dict[int, list[Result]] = {}
    with ExitStack() as stack:
        # There is one turn for each chunk, so the two ends meet and never cross.
        turns, last = (stack.enter_context(_numbers(len(starts))) for _ in range(2))

        def assist() -> dict[int, bytes]:
            # It pickles as it goes, so that nobody waits for that at the end. An orphan stops.
            own_turns = takewhile(lambda _: os.getppid() == caller, turns)
            numbers = (len(starts) - 1 - next(last) for _ in own_turns)
            return {number: pickle.dumps(run(number)) for number in numbers}

        answers = [stack.enter_context(forked(assist)) for _ in range(helpers)]
        for number, turn in enumerate(turns):
            progress(starts[turn])
            done[number] = run(number)
        for answer in answers:
            done |= {number: pickle.loads(results) for number, results in answer().items()}
    return list(chain.from_iterable(done[number] for number in range(len(starts))))


@contextmanager
def _numbers(count: int) -> Iterator[Iterator[int]]:
    """Those below `count`. Each goes to just one of the processes that are forked meanwhile."""
    reading, writing = os.pipe()
    try:
        with open(writing, "wb") as pipe:
            pipe.write(bytes(range(count)))
        yield map(ord, iter(partial(os.read, reading, 1), b""))
    finally:
        os.close(reading)
