"""Work that is spread over forked processes."""

import os
import signal
import time
from functools import cache

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.parallel import meanwhile, parallel_map


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 33, 255, 256, 257, 5000])
def test_each_item_is_done_once_and_results_keep_their_order(tmp_path, jobs, count):
    with open(tmp_path / "log", "ab", buffering=0) as log:
        results = parallel_map(lambda n: log.write(b".") * n * n, range(count), jobs)
    assert results == [n * n for n in range(count)]
    assert (tmp_path / "log").stat().st_size == count


def spread(tmp_path, in_helper, in_caller=lambda: None):
    """The caller's first item waits until a helper has taken one."""
    caller, sign = os.getpid(), tmp_path / "helped"

    def work(item):
        if os.getpid() != caller:
            sign.touch()
            return in_helper()
        while not sign.exists():
            time.sleep(0.001)
        return in_caller()

    return parallel_map(work, range(64), 2)


def test_results_may_be_larger_than_a_pipe(tmp_path):
    assert spread(tmp_path, lambda: bytes(300_000))[-1] == bytes(300_000)


def test_an_error_in_a_helper_is_raised_with_its_origin(tmp_path):
    with pytest.raises(ZeroDivisionError) as raised:
        spread(tmp_path, lambda: 1 / 0)
    assert "test_parallel.py" in raised.value.__notes__[0]


def test_a_killed_helper_is_an_error_and_no_shorter_result(tmp_path):
    with pytest.raises(UserError, match="killed"):
        spread(tmp_path, lambda: os.kill(os.getpid(), signal.SIGKILL))


def test_helpers_end_when_the_caller_fails(tmp_path):
    reading, writing = os.pipe()
    with pytest.raises(ZeroDivisionError):
        spread(tmp_path, signal.pause, lambda: 1 / 0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        assert pipe.read() == b""  # the helper held the other end


def test_progress_rises():
    seen = []
    parallel_map(str, range(1000), 1, seen.append)
    assert seen == sorted(set(seen))
    assert (seen[0], len(seen) > 100, seen[-1] < 1000) == (0, True, True)


@pytest.mark.parametrize(("jobs", "is_forked"), [(1, False), (2, True)])
def test_one_job_means_no_fork(jobs, is_forked):
    with meanwhile(os.getpid, jobs) as result:
        assert (result() != os.getpid()) is is_forked


def test_a_later_helper_does_not_take_the_callers_result(tmp_path):
    with meanwhile(lambda: 7, 2) as result:
        read_once = cache(result)
        assert set(spread(tmp_path, read_once, read_once)) == {7}


def test_where_no_process_can_be_forked_the_caller_does_all(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert parallel_map(abs, range(100), 3) == list(range(100))
    with meanwhile(lambda: 7, 2) as result:
        assert result() == 7


def test_an_error_that_cannot_be_pickled_keeps_its_text(tmp_path):
    def fail():
        raise ValueError("the cause", lambda: None)

    with pytest.raises(RuntimeError, match="the cause"):
        spread(tmp_path, fail)
