"""Running a changed kernel under NVIDIA's compute-sanitizer, since right outputs may be luck."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kpsmigrate.verify.gpu.messages import Outcome, Task
from kpsmigrate.verify.gpu.supervising import python_command
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.verdicts import Verdict

_TARGET = "kpsmigrate.verify.gpu.sanitized"
_IN_WHEEL = "nvidia/cu13/bin/compute-sanitizer"
_SLOWDOWN = 10  # allowed for, over the kernel's own time limit
_PREFIX = "========= "
_CLEAN = re.compile(r"(?:ERROR|RACECHECK) SUMMARY: 0 ")
# An error in a kernel gives the place in its code, on its own line or the next. The tool's own errors do not.
_FAULT = re.compile(r"^(?:(?:Error|Warning): )?(Race reported .*|\S.*(?=\n +at \S))", re.M)
_DISTANCE = re.compile(r"and is (\d.*? allocation)")


class Tool(NamedTuple):
    subject: str
    options: tuple[str, ...]


_TOOLS = (
    # Without padding, a read past one array may land in the next.
    Tool(
        "stray accesses to shared memory and to the 15 bytes after an array",
        ("--tool=memcheck", "--padding=4096", "--report-api-errors=no"),
    ),
    Tool("races in shared memory", ("--tool=racecheck",)),
    Tool("reads of uninitialised shared memory", ("--tool=initcheck", "--initcheck-address-space=shared")),
)


class SanitizerError(Exception):
    """It did not run to the end, so it says nothing of the kernel."""


def sanitize(task: Task, matched: Outcome) -> Outcome:
    unchecked: dict[str, str] = {}
    for tool in _TOOLS:
        try:
            fault = _find_fault(tool, task, Side.AFTER)
        except SanitizerError as error:
            unchecked[tool.subject] = str(error)
            continue
        if fault:
            with suppress(SanitizerError):
                if _find_fault(tool, task, Side.BEFORE):
                    return Outcome(Verdict.UNPROVEN, f"On both sides, compute-sanitizer finds: {fault}")
            return Outcome(Verdict.BROKEN, f"After the change, compute-sanitizer finds: {fault}")
    lines = (f"Not checked: {subject}, as {why}." for subject, why in unchecked.items())
    return matched._replace(reason="\n".join((matched.reason, *lines)), unchecked=tuple(unchecked))


def find_sanitizer() -> str | None:
    """The wheel's comes first, as a toolkit's may be too old for one of the checks."""
    in_wheels = (os.path.join(folder, _IN_WHEEL) for folder in sys.path if folder)
    return next(filter(os.path.isfile, in_wheels), None) or shutil.which("compute-sanitizer")


def _find_fault(tool: Tool, task: Task, side: Side) -> str:
    """The first, or nothing."""
    if not (program := find_sanitizer()):
        raise SanitizerError("compute-sanitizer is not installed. It comes with kpsmigrate's `gpu` extra")
    with TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        order = Path(scratch, "task")
        order.write_bytes(pickle.dumps((task, side)))
        command, environment = python_command(_TARGET, str(order))
        options = (*tool.options, "--show-backtrace=no", "--print-limit=1")
        status, output = _run([program, *options, *command], environment, _SLOWDOWN * task.kernel.timeout)
    lines = [line.removeprefix(_PREFIX) for line in output.splitlines() if line.startswith(_PREFIX)]
    report = "\n".join(lines)
    if fault := _FAULT.search(report):
        return f"{', '.join((fault[1].rstrip('. '), *_DISTANCE.findall(report)[:1]))}."
    if status or not _CLEAN.search(report):
        said = [
            line.strip()
            for line in lines or output.splitlines()
            if line.strip() not in ("", "COMPUTE-SANITIZER")
        ]
        raise SanitizerError(
            f"compute-sanitizer failed: {said[0].rstrip('.') if said else f'status {status}'}"
        )
    return ""


def _run(command: list[str], environment: dict[str, str], seconds: int) -> tuple[int, str]:
    """The sanitizer starts the kernel's process, so a time limit must end both."""
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired as error:
            raise SanitizerError(f"compute-sanitizer did not finish in {seconds} s") from error
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.decode(errors="replace")
