"""Printing: results on standard output, all else on standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from kpsmigrate.reports.text import Painter, Style, printable


def painter(stream: TextIO) -> Painter:
    return Painter(is_terminal(stream) and not os.environ.get("NO_COLOR"))


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str, label: str = "", style: Style = Style.WARNING) -> None:
    """A message on standard error. It may hold users' text as it is."""
    lead = painter(sys.stderr)(f"{label}: ", style) if label else ""
    show([lead + "\n".join(map(printable, text.split("\n")))], sys.stderr)


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """Lines that a report has made printable, by default on standard output."""
    stream = stream or sys.stdout
    with _reader_may_leave(stream):
        stream.write("".join(f"{line}\n" for line in lines))


def show_bytes(data: bytes) -> None:
    with _reader_may_leave(sys.stdout):
        sys.stdout.buffer.write(data)


@contextmanager
def _reader_may_leave(stream: TextIO) -> Iterator[None]:
    """As with `| head`. The exit status must still tell what the command found or did."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def page(lines: Iterable[str]) -> None:
    """Through $PAGER or `less`, which shows the first screen while the rest is being made."""
    import shutil
    import signal
    import subprocess

    command = os.environ.get("PAGER", "less").strip()
    if not command or not shutil.which(command.split()[0]):
        show(lines)
        return
    environment = {"LESS": "FRX", **os.environ}
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=environment)
    assert pager.stdin
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the pager's, which holds the terminal
    with suppress(BrokenPipeError), pager.stdin:
        for line in lines:
            pager.stdin.write(f"{line}\n".encode())
    pager.wait()
    signal.signal(signal.SIGINT, previous)
