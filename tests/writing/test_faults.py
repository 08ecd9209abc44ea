"""A fault at any step of writing or undoing loses nothing."""

import builtins
import errno
import io
import itertools
import os
import random
import resource
import signal

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.writing import moving
from kpsmigrate.writing.applying import write_plan
from kpsmigrate.writing.journal import is_interrupted
from kpsmigrate.writing.undoing import undo_last
from tests.writing.support import make_tree, snapshot

STEPS = ("open", "replace", "link", "unlink", "mkdir", "rmdir", "fsync", "fchmod", "chmod", "utime")
FAULTS = ("kill", "interrupt", "full-disk", "denied")
FILE_SYSTEMS = ("exchanging", "linking", "two-devices")
DONE, UNTOUCHED_BY_FAULT, REFUSED, INTERRUPTED, CRASHED, KILLED = 0, 1, 2, 3, 4, -signal.SIGKILL


def imitate(file_system):
    def across_devices(function):
        def call(source, destination):
            if (".kpsmigrate/" in str(source)) != (".kpsmigrate/" in str(destination)):
                raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
            function(source, destination)

        return call

    if file_system != "exchanging":
        moving._renameat2 = lambda: None
    if file_system == "two-devices":
        os.replace, os.link = across_devices(os.replace), across_devices(os.link)


def inject(fault, step, lasting):
    """Make the file operation number `step` fail, and if the fault is `lasting` all later ones."""
    counter = itertools.count()
    hits = []

    def failing(function):
        def call(*arguments, **keywords):
            number = next(counter)
            if number == step or (number > step and lasting):
                hits.append(number)
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                code = errno.ENOSPC if fault == "full-disk" else errno.EACCES
                raise KeyboardInterrupt if fault == "interrupt" else OSError(code, os.strerror(code))
            return function(*arguments, **keywords)

        return call

    for name in STEPS:
        setattr(os, name, failing(getattr(os, name)))
    builtins.open = io.open = failing(io.open)
    if exchange := moving._renameat2():
        moving._renameat2 = lambda: failing(exchange)
    return hits


def in_child(work, file_system, fault="kill", step=10**6, lasting=False):
    moving._renameat2()
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = CRASHED
    try:
        imitate(file_system)
        hits = inject(fault, step, lasting)
        work()
        status = DONE if hits else UNTOUCHED_BY_FAULT
    except UserError:
        status = REFUSED
    except KeyboardInterrupt:
        status = INTERRUPTED
    finally:
        os._exit(status)


def assert_whole(root, plan):
    def read(path):
        return (root / path).read_bytes() if (root / path).exists() else None

    for path, result in plan.files.items():
        assert read(path) == result.before or read(plan.destination(path)) == result.after


def apply_with_fault(root, file_system, *fault):
    plan = make_tree(root)
    original = snapshot(root)
    status = in_child(lambda: write_plan(root, plan), file_system, *fault)
    assert status != CRASHED
    assert_whole(root, plan)
    files = {path: content for path, (_, content) in snapshot(root).items()}
    complete = all(files.get(path) == after for path, after in plan.contents().items())
    if status in (DONE, UNTOUCHED_BY_FAULT):
        assert complete
    elif not is_interrupted(root):
        assert snapshot(root) == original or (complete and status != REFUSED)
    return plan, original, status


def assert_restorable(root, original):
    undone = undo_last(root)
    assert not (undone and undone.left)
    assert snapshot(root) == original
    assert not is_interrupted(root)
    assert not (root / ".kpsmigrate/applied.json").exists()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_step_of_apply(tmp_path, fault):
    statuses = []
    while UNTOUCHED_BY_FAULT not in statuses:
        root = tmp_path / str(len(statuses))
        _, original, status = apply_with_fault(root, "exchanging", fault, len(statuses))
        assert fault == "kill" or not is_interrupted(root), "a passing fault is rolled back at once"
        assert_restorable(root, original)
        statuses.append(status)
    assert statuses.count({"kill": KILLED, "interrupt": INTERRUPTED}.get(fault, REFUSED)) > 15


def test_seeded_faults_in_apply_and_again_in_undo(tmp_path):
    pending = 0
    for seed in range(200):
        choose, root = random.Random(seed), tmp_path / str(seed)
        file_system = choose.choice(FILE_SYSTEMS)
        steps = {"exchanging": 45, "linking": 55, "two-devices": 115}[file_system]
        first, second = (
            (choose.choice(FAULTS), choose.randrange(steps), choose.random() < 0.5) for _ in "12"
        )
        plan, original, _ = apply_with_fault(root, file_system, *first)
        pending += is_interrupted(root)
        assert in_child(lambda root=root: undo_last(root), file_system, *second) != CRASHED, seed
        assert_whole(root, plan)
        assert_restorable(root, original)
    assert pending > 20


@pytest.mark.parametrize("limit", [0, 100, 1000])
def test_a_write_that_stops_half_way(tmp_path, limit):
    plan = make_tree(tmp_path)
    original = snapshot(tmp_path)

    def write_with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        write_plan(tmp_path, plan)

    assert in_child(write_with_little_room, "exchanging") == REFUSED
    assert snapshot(tmp_path) == original
