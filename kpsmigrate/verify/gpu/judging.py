"""From runs of both sides to a verdict."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kpsmigrate.verify.gpu.messages import Outcome, Task
from kpsmigrate.verify.gpu.timing import Sampler, judge_speed
from kpsmigrate.verify.launch import Launch, Output
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.verdicts import Verdict

# The first is NaN in every float type. With two, an element that is never written cannot be right by luck.
_POISONS = (0xFF, 0x5A)

Bytes = NDArray[np.uint8]


class Run(NamedTuple):
    outputs: list[Bytes]
    has_strayed: bool  # whether it wrote to an input, or beside an array


class Runs(Protocol):
    def run(self, side: Side, launch: Launch, poison: int, activity: str) -> Run: ...
    def run_fenced(self, side: Side, launch: Launch, is_at_end: bool, activity: str) -> None: ...
    def sampler(self, launch: Launch) -> Sampler: ...


class _Findings:
    """The first sign of each kind of trouble, over all sizes."""

    def __init__(self) -> None:
        self.wrong = ["", ""]  # by side
        self.unsteady = ["", ""]
        self.unequal = ""

    def observe(self, size: int, launch: Launch, runner: Runs) -> None:
        outputs = [argument for argument in launch.arguments if isinstance(argument, Output)]
        for poison in _POISONS:
            # Each side runs against itself, so that a race is not taken for a change.
            runs = [
                [runner.run(side, launch, poison, f"the run for size {size}") for _ in "12"] for side in Side
            ]
            for side, (first, second) in enumerate(runs):
                errors = (_against_reference(outputs, run) for run in (first, second))
                self.wrong[side] = self.wrong[side] or _at(size, next(filter(None, errors), ""))
                self.unsteady[side] = self.unsteady[side] or _at(size, _bit_for_bit(outputs, first, second))
            self.unequal = self.unequal or _at(size, _bit_for_bit(outputs, runs[0][0], runs[1][0]))

    def outcome(self, is_same: bool) -> Outcome | None:
        """None where the outputs leave nothing to say."""
        if self.wrong[Side.AFTER]:
            subject = "Both sides are wrong" if self.wrong[Side.BEFORE] else "It is wrong after the change"
            return Outcome(Verdict.DIFFERS, f"{subject}: {self.wrong[Side.AFTER]}.")
        sign = self.unsteady[Side.BEFORE] or (is_same and (self.unsteady[Side.AFTER] or self.unequal))
        if sign:
            verdict = Verdict.IDENTICAL if is_same else Verdict.UNPROVEN
            return Outcome(verdict, f"It is not deterministic: between two runs of the same code, {sign}.")
        if self.unsteady[Side.AFTER]:
            return Outcome(Verdict.DIFFERS, f"It is no longer deterministic: {self.unsteady[Side.AFTER]}.")
        return Outcome(Verdict.DIFFERS, f"The outputs changed: {self.unequal}.") if self.unequal else None


def judge(task: Task, make_launch: Callable[[int], Launch], runner: Runs) -> Outcome:
    findings = _Findings()
    sizes = task.kernel.sizes if task.is_same else (*task.kernel.sizes, task.kernel.timing_size)
    for size in sizes:
        launch = make_launch(size)
        findings.observe(size, launch, runner)
    if outcome := findings.outcome(task.is_same):
        return outcome
    if task.is_same:
        return Outcome(Verdict.IDENTICAL)
    for size in task.kernel.sizes:
        _look_for_strays(size, make_launch(size), runner)
    return judge_speed(runner.sampler(launch))


def _look_for_strays(size: int, launch: Launch, runner: Runs) -> None:
    """A read beyond an array may leave the outputs right. Here it faults, which ends the process."""
    for side in Side:
        for is_at_end, where in (True, "after"), (False, "before"):
            activity = f"the run for size {size} with no memory {where} each array"
            runner.run_fenced(side, launch, is_at_end, activity)


def _at(size: int, problem: str) -> str:
    return problem and f"for size {size}, {problem}"


def _against_reference(outputs: list[Output], run: Run) -> str:
    if run.has_strayed:
        return "it writes outside of its outputs"
    for number, (output, data) in enumerate(zip(outputs, run.outputs, strict=True), 1):
        expected = output.expected.reshape(-1)
        if output.reference and len(wrong := np.flatnonzero(~_agrees(output, data))):
            index = wrong[0]
            return (
                f"element {index} of output {number} is {data.view(expected.dtype)[index]} where the "
                f"reference has {expected[index]} ({len(wrong)} of {expected.size} disagree)"
            )
    return ""


def _agrees(output: Output, data: Bytes) -> NDArray[np.bool_]:
    expected = output.expected.reshape(-1)
    if output.is_exact and not (output.rtol or output.atol):
        return ~_unequal_elements(expected.view(np.uint8), data, expected.itemsize)
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    with np.errstate(invalid="ignore", over="ignore"):
        actual = data.view(expected.dtype).astype(wide)
        return np.isclose(actual, expected.astype(wide), output.rtol, output.atol, equal_nan=True)


def _bit_for_bit(outputs: list[Output], first: Run, second: Run) -> str:
    for number, (output, one, other) in enumerate(
        zip(outputs, first.outputs, second.outputs, strict=True), 1
    ):
        if not np.array_equal(one, other):
            dtype = output.expected.dtype
            unequal = np.flatnonzero(_unequal_elements(one, other, dtype.itemsize))
            old, new = (data.view(dtype)[unequal[0]] for data in (one, other))
            return (
                f"element {unequal[0]} of output {number} went from {old!s} to {new!s} "
                f"({len(unequal)} of {output.expected.size} changed)"
            )
    return ""


def _unequal_elements(one: Bytes, other: Bytes, width: int) -> NDArray[np.bool_]:
    return np.asarray((one != other).reshape(-1, width).any(axis=1))
