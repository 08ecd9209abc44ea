"""Real signals, which the process sends itself as it moves files."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kpsmigrate.writing.applying import write_plan
from kpsmigrate.writing.journal import is_interrupted
from tests.cli.support import RULES
from tests.harness import write_files
from tests.writing.support import make_tree, snapshot

PROGRAM = """
import signal
from kpsmigrate.cli import main
from kpsmigrate.writing import applying, undoing

def signalling(function, number):
    def call(*arguments):
        function(*arguments)
        signal.raise_signal(number)
    return call

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.{hangup})
applying.{step} = signalling(applying.{step}, signal.{name})
undoing.move = signalling(undoing.move, signal.{name})
main()
"""


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path, {"rules.toml": RULES} | {f"{n}.cc": "int a = old::Add(1);\n" for n in range(4)})
    return tmp_path


def apply(root, name, step="swap", hangup="SIG_DFL", arguments="apply --rules rules.toml"):
    command = [sys.executable, "-c", PROGRAM.format(name=name, step=step, hangup=hangup)]
    command += (*arguments.split(), "--root", ".")
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def texts(root):
    return {path.read_text() for path in root.glob("*.cc")}


@pytest.mark.parametrize("step", ["_inherit", "swap", "remove_empty"])
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_rolls_back_and_more_of_them_do_not_stop_that(root, name, status, step):
    original = snapshot(root)
    run = apply(root, name, step)
    assert (run.returncode, snapshot(root), is_interrupted(root)) == (status, original, False)
    assert name == "SIGINT" or f"stopped by {name}. No file was changed." in run.stderr


def test_a_signal_that_comes_too_late_says_so(root):
    run = apply(root, "SIGTERM", "_forget_old_runs")
    assert (run.returncode, texts(root)) == (143, {"int a = fresh::Sum(1);\n"})
    assert "Every file was written" in run.stderr


def test_under_nohup_a_hangup_stops_nothing(root):
    run = apply(root, "SIGHUP", hangup="SIG_IGN")
    assert (run.returncode, texts(root)) == (0, {"int a = fresh::Sum(1);\n"})


def test_a_signal_waits_for_undo(root):
    original = snapshot(root)
    assert apply(root, "SIGHUP", hangup="SIG_IGN").returncode == 0
    run = apply(root, "SIGTERM", arguments="undo")
    assert (run.returncode, snapshot(root), is_interrupted(root)) == (143, original, False)


def test_a_host_program_keeps_its_handlers_and_may_write_from_a_thread(tmp_path):
    before = list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM)))
    write_plan(tmp_path / "main", make_tree(tmp_path / "main"))
    assert list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))) == before
    with ThreadPoolExecutor() as pool:
        pool.submit(write_plan, tmp_path / "other", make_tree(tmp_path / "other")).result()
    assert snapshot(tmp_path / "other") == snapshot(tmp_path / "main")
