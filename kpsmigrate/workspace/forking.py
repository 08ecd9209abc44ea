"""Running one function in a forked process, which starts with everything that the caller has read.

`multiprocessing` takes longer to load, start and wind up than most of this work takes.
"""

import atexit
import gc
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NoReturn, TypeVar

from kpsmigrate.core.errors import UserError

Result = TypeVar("Result")

_ALLOCATIONS_PER_COLLECTION = 1_500_000
_unreaped: list[int] = []


@contextmanager
def forked(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function that waits for the result, or raises what the work raised.

    That function does the work itself where no process could be forked, or a later helper calls it.
    """
    _reap()
    reading, writing = os.pipe()
    with open(reading, "rb") as answers, open(writing, "wb") as channel:
        caller, helper = os.getpid(), None
        with suppress(OSError):
            helper = os.fork()
        if helper is None:
            yield work
            return
        if not helper:
            answers.close()  # or it would wait for ever on a caller that was killed
            _serve(work, channel)
        try:
            channel.close()
            yield lambda: _receive(answers) if os.getpid() == caller else work()
        except BaseException:
            _stop(helper)
            _reap()  # so that it does nothing more while the caller cleans up
            raise
        _stop(helper)  # freeing its memory takes a while, so it is not waited for yet


def _stop(helper: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(helper, signal.SIGKILL)
    _unreaped.append(helper)


def _serve(work: Callable[[], object], channel: BinaryIO) -> NoReturn:
    try:
        _unreaped.clear()
        gc.freeze()  # a collection would copy every page that it shares with the caller
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)  # most helpers end before they need one
        try:
            answer = pickle.dumps((work(), None))
        except Exception as error:
            answer = _failure(error)
        channel.write(answer)
        channel.flush()
    finally:
        os._exit(0)


def _failure(error: Exception) -> bytes:
    origin = traceback.format_exc()
    error.add_note(origin)
    try:
        pickle.loads(answer := pickle.dumps((None, error)))
    except Exception:
        return pickle.dumps((None, RuntimeError(origin)))
    return answer


def _receive(answers: BinaryIO) -> Any:
    try:
        result, error = pickle.load(answers)
    except (EOFError, pickle.UnpicklingError) as cause:
        raise UserError("a helper process was killed, perhaps for lack of memory. Try --jobs 1.") from cause
    if error:
        raise error
    return result


@atexit.register
def _reap() -> None:
    while _unreaped:
        with suppress(ChildProcessError):  # a host program may reap all of its children
            os.waitpid(_unreaped.pop(), 0)
