"""The progress bar."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kpsmigrate.cli.terminal import is_terminal

if TYPE_CHECKING:
    from rich.progress import Progress

_INTERVAL_S = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback that takes a stage's name, the work done and the work in all. None without a terminal."""
    bar = _Bar()
    try:
        yield bar.update if is_terminal(sys.stderr) else None
    finally:
        bar.close()


class _Bar:
    """Drawn without a thread, since workers are forked, and never for work that is over in a blink."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _INTERVAL_S
        self._display: Progress | None = None

    def update(self, stage: str, done: int, total: int) -> None:
        if done == total:
            self.close()
        elif time.monotonic() >= self._due:
            display = self._display = self._display or _open(stage)
            display.update(display.task_ids[0], completed=done, total=total, refresh=True)
            self._due = time.monotonic() + _INTERVAL_S

    def close(self) -> None:
        if self._display:
            self._display.stop()
            self._display = None


def _open(stage: str) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (stage, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    display = Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    )
    display.add_task(stage, total=None)
    display.start()
    return display
