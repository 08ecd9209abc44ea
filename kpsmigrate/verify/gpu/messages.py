"""What passes between the command and the process that holds the GPU."""

from pathlib import Path
from typing import NamedTuple

from kpsmigrate.verify.suites.manifest import Kernel
from kpsmigrate.verify.verdicts import Timing, Verdict


class Task(NamedTuple):
    kernel: Kernel
    python: Path
    codes: tuple[tuple[bytes, str], tuple[bytes, str]]  # a cubin and its symbol for each side
    is_same: bool  # whether the sides' code is identical on this GPU


class Step(NamedTuple):
    """What the process is about to do. It is blamed if the process then hangs or dies."""

    activity: str
    side: int | None = None  # None for work on the host, which has no time limit


class Outcome(NamedTuple):
    verdict: Verdict
    reason: str = ""
    timing: Timing | None = None
    unchecked: tuple[str, ...] = ()  # the kinds of memory error that nothing looked for


class Fault(NamedTuple):
    """An error in the last step, after which the process ends: CUDA's errors outlast their cause."""

    message: str
