"""Running kernels in a process of their own, so that a hang or a fault is only a verdict."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.gpu.device import DeviceError
from kpsmigrate.verify.gpu.messages import Fault, Outcome, Step, Task
from kpsmigrate.verify.options import Progress
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.verdicts import Verdict

_START = Step("starting CuPy")
_WORKER = "kpsmigrate.verify.gpu.worker"


def supervise(tasks: list[Task], progress: Progress | None) -> list[Outcome]:
    outcomes: list[Outcome] = []
    while len(outcomes) < len(tasks):
        for outcome in _run_until_failure(tasks[len(outcomes) :]):
            outcomes.append(outcome)
            if progress:
                progress("Running", len(outcomes), len(tasks))
    return outcomes


def python_command(module: str, argument: str) -> tuple[list[str], dict[str, str]]:
    """With its environment. With -P, a `cupy.py` in the current folder is not imported."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return [sys.executable, "-P", "-B", "-m", module, argument], environment


def _run_until_failure(tasks: list[Task]) -> Iterator[Outcome]:
    ours, theirs = Pipe()
    command, environment = python_command(_WORKER, str(theirs.fileno()))
    # What a suite prints goes to standard error.
    with ours, subprocess.Popen(command, env=environment, stdout=2, pass_fds=[theirs.fileno()]) as process:
        theirs.close()
        try:
            for task in tasks:
                outcome, is_alive = _follow(task, ours)
                yield outcome
                if not is_alive:
                    return
        finally:
            process.kill()


def _follow(task: Task, channel: Connection) -> tuple[Outcome, bool]:
    step = _START
    trouble = "ended the process"
    with suppress(EOFError, ConnectionError, pickle.UnpicklingError):
        channel.send(task)
        while channel.poll(None if step.side is None else task.kernel.timeout):
            message = channel.recv()
            if isinstance(message, Outcome):
                return message, True
            if isinstance(message, Fault):
                trouble = f"failed: {message.message}"
                break
            step = message
        else:
            trouble = f"did not finish in {task.kernel.timeout} s"
    return _blame(task, step, trouble), False


def _blame(task: Task, step: Step, trouble: str) -> Outcome:
    if step is _START:
        raise DeviceError(f"{step.activity} {trouble}")
    if step.side is None:
        raise UserError(f"{task.python}: kernel {task.kernel.name}: {step.activity} {trouble}")
    if step.side == Side.AFTER or task.is_same:
        when = "On both sides" if task.is_same else "After the change"
        return Outcome(Verdict.BROKEN, f"{when}, {step.activity} {trouble}")
    return Outcome(Verdict.UNPROVEN, f"Before the change, {step.activity} {trouble}")
