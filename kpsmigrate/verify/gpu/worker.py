"""The process that holds the GPU and runs a suite's Python."""

import runpy
import signal
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from kpsmigrate.verify.gpu.judging import judge
from kpsmigrate.verify.gpu.messages import Fault, Step, Task
from kpsmigrate.verify.launch import Launch

_SEED = 0


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    channel = Connection(int(sys.argv[1]))
    try:
        while True:
            task: Task = channel.recv()
            from kpsmigrate.verify.gpu.running import Runner

            runner = Runner(task.codes, channel.send)
            channel.send(judge(task, partial(make_launch, task, channel.send), runner))
    except EOFError:
        return
    except Exception as error:
        channel.send(Fault(_explain(error)))


def make_launch(task: Task, announce: Callable[[Step], None], size: int) -> Launch:
    announce(Step(f"{task.kernel.launch}() for size {size}"))
    function = _definitions(task.python).get(task.kernel.launch)
    if not callable(function):
        raise NameError(f"the file defines no function {task.kernel.launch!r}")
    launch = function(np.random.default_rng([_SEED, size]), size, **task.kernel.arguments)
    if not isinstance(launch, Launch):
        raise TypeError("it must return a kpsmigrate.verify.launch.Launch")
    return launch


@cache
def _definitions(path: Path) -> dict[str, Any]:
    sys.path.append(str(path.parent))
    return runpy.run_path(str(path))


def _explain(error: Exception) -> str:
    """With the line of the suite's own Python, where it took part."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if str(Path(frame.filename).parent) == sys.path[-1]]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


if __name__ == "__main__":
    main()
