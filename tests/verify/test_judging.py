"""From runs to verdicts, with Python functions in place of a GPU."""

import random
import sys
from pathlib import Path

import numpy as np
import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.gpu import supervising
from kpsmigrate.verify.gpu.device import DeviceError
from kpsmigrate.verify.gpu.judging import Run, judge
from kpsmigrate.verify.gpu.messages import Task
from kpsmigrate.verify.gpu.timing import judge_speed
from kpsmigrate.verify.launch import Launch, Output
from kpsmigrate.verify.suites.manifest import Kernel

KERNEL = Kernel("k", "k.cu", "K", (), "launch", {}, (0, 1, 33), 64, 1)
NOISE = np.random.default_rng(0)


def clock(ratio, noise, seed=0, head_start=1.0):
    """Whichever side goes first takes `head_start` times as long."""
    jitter = random.Random(seed)
    return lambda order: [
        100 * ratio**side * (1 if place else head_start) * jitter.gauss(1, noise)
        for place, side in enumerate(order)
    ]


class Functions:
    def __init__(self, *sides):
        self.sides = sides

    def run(self, side, launch, poison, activity):
        x, output = launch.arguments
        data = np.full(output.expected.nbytes, poison, np.uint8)
        self.sides[side](x, data.view(output.expected.dtype))
        return Run([data], False)

    def run_fenced(self, side, launch, is_at_end, activity):
        pass

    def sampler(self, launch):
        return clock(1, 0.002)


def right(x, out):
    out[:] = -x


def last_bit(x, out):
    out[:] = np.nextafter(-x, np.float32(9))


def wrong(x, out):
    out[:] = x


def short(x, out):
    out[:32] = -x[:32]


def racy(x, out):
    out[:] = -x * (1 + 1e-6 * NOISE.random(len(x)))


@pytest.mark.parametrize(
    ("before", "after", "is_same", "verdict", "reason"),
    [
        (right, right, True, "identical", ""),
        (right, right, False, "matched", "times as long"),
        (right, wrong, False, "differs", "wrong after the change: for size 1, element 0"),
        (right, last_bit, False, "differs", "The outputs changed"),
        (right, short, False, "differs", "for size 33, element 32"),
        (wrong, wrong, True, "differs", "Both sides are wrong"),
        (wrong, right, False, "differs", "The outputs changed"),
        (racy, racy, True, "identical", "not deterministic"),
        (racy, racy, False, "unproven", "not deterministic"),
        (right, racy, False, "differs", "no longer deterministic"),
    ],
)
def test_outputs_decide_the_verdict(before, after, is_same, verdict, reason):
    def launch(size):
        x = np.ones(size, "float32")
        return Launch(x, Output(-x), threads=size)

    outcome = judge(Task(KERNEL, Path(), (), is_same), launch, Functions(before, after))
    assert (outcome.verdict, reason in outcome.reason) == (verdict, True), outcome


def test_an_unwritten_element_is_wrong_even_where_it_should_equal_a_poison():
    def launch(size):
        x = np.ones(size, "int32")
        return Launch(x, Output(-x), threads=size)

    assert judge(Task(KERNEL, Path(), (), True), launch, Functions(short, short)).verdict == "differs"


def test_a_slowdown_of_two_percent_is_caught_and_none_is_invented():
    def verdicts(ratio, noise):
        return {judge_speed(clock(ratio, noise, seed, head_start=1.003)).verdict for seed in range(100)}

    assert verdicts(1.02, 0.005) == {"slower"}
    assert verdicts(1, 0.005) == verdicts(0.8, 0.005) == {"matched"}


def test_a_busy_gpu_is_unproven_and_not_matched():
    outcome = judge_speed(clock(1, 0.2))
    assert outcome.verdict == "unproven"
    assert outcome.timing.low < outcome.timing.ratio < outcome.timing.high


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [((Output([1]), 3), {"threads": 1}), ((np.ones(1),), {"threads": 1}), ((Output([1]),), {})],
    ids=["a Python number", "no output", "no extent"],
)
def test_a_launch_that_cannot_be_meant_is_refused(arguments, keywords):
    with pytest.raises(TypeError):
        Launch(*arguments, **keywords)


# Takes the place of the module that uses CuPy. The "cubin" says what the kernel does.
FAKE_RUNNER = """
import os, sys, time, types
from kpsmigrate.verify.gpu import worker
from kpsmigrate.verify.gpu.judging import Run
from kpsmigrate.verify.gpu.messages import Step

class Runner:
    def __init__(self, codes, announce):
        self.codes, self.announce = codes, announce
        assert codes[0][0] != b"no device"

    def run(self, side, launch, poison, activity):
        self.announce(Step(activity, side))
        actions = {b"hang": lambda: time.sleep(60), b"fault": lambda: 1 / 0, b"crash": lambda: os._exit(9)}
        actions.get(self.codes[side][0], int)()
        return Run([launch.arguments[0].expected.view("uint8")], False)

    def run_fenced(self, side, launch, is_at_end, activity):
        self.announce(Step(activity, side))
        assert self.codes[side][0] != (b"overruns" if is_at_end else b"underruns")

    def sampler(self, launch):
        return lambda order: [1, 1]

sys.modules["kpsmigrate.verify.gpu.running"] = types.SimpleNamespace(Runner=Runner)
worker.main()
"""
LAUNCHES = """from kpsmigrate.verify.launch import Launch, Output
def launch(rng, size): return Launch(Output(rng.random(size)), threads=size)
def failing(rng, size): return 1 / size
"""


@pytest.fixture
def supervise(tmp_path, monkeypatch):
    (tmp_path / "fake_worker.py").write_text(FAKE_RUNNER)
    (tmp_path / "suite").mkdir()
    python = tmp_path / "suite/launches.py"
    python.write_text(LAUNCHES)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(supervising, "_WORKER", "fake_worker")

    def run(*sides, launch="launch"):
        kernel = KERNEL._replace(launch=launch, timeout=2)
        return supervising.supervise(
            [Task(kernel, python, ((a, ""), (b, "")), a == b) for a, b in sides], None
        )

    return run


def test_a_hang_or_a_fault_is_a_verdict_and_the_other_kernels_still_run(supervise):
    outcomes = supervise((b"", b"hang"), (b"", b"fault"), (b"crash", b""), (b"", b"other"))
    assert [outcome[:2] for outcome in outcomes[:3]] == [
        ("broken", "After the change, the run for size 0 did not finish in 2 s"),
        ("broken", "After the change, the run for size 0 failed: ZeroDivisionError: division by zero"),
        ("unproven", "Before the change, the run for size 0 ended the process"),
    ]
    assert outcomes[3].verdict == "matched"


def test_a_read_beyond_an_array_is_broken(supervise):
    outcomes = supervise((b"", b"overruns"), (b"", b"underruns"), (b"overruns", b""))
    assert [outcome.verdict for outcome in outcomes] == ["broken", "broken", "unproven"]
    assert "size 0 with no memory before each array failed" in outcomes[1].reason


def test_errors_that_are_not_the_kernels_are_no_verdicts(supervise):
    with pytest.raises(UserError, match=r"failing\(\) for size 0 failed: Zero.*launches.py, line 3"):
        supervise((b"", b""), launch="failing")
    with pytest.raises(DeviceError):
        supervise((b"no device", b""))
