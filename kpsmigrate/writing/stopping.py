"""Holding off the signals that would end the process while the tree is half written."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kpsmigrate.core.errors import Stopped


@contextmanager
def signals_held(outcome: Callable[[], str]) -> Iterator[Callable[[], None]]:
    """Gives a function that stops the block if a signal has come. Otherwise that happens at its end.

    `outcome` tells the state of the tree by then. A signal that is ignored, as under nohup, or that the
    host program handles, is left as it is.
    """
    received: list[signal.Signals] = []

    def stop_if_asked() -> None:
        if received:
            raise KeyboardInterrupt

    held = {}
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                held[number] = signal.signal(number, lambda came, _: received.append(signal.Signals(came)))
    try:
        yield stop_if_asked
    finally:
        for number, handler in held.items():
            signal.signal(number, handler)
        if ending := [number for number in received if number is not signal.SIGINT]:
            raise Stopped(128 + ending[0], f"stopped by {ending[0].name}. {outcome()}.")
    stop_if_asked()
