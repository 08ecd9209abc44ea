import json
import os
import shutil
import time

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.writing import applying, state
from kpsmigrate.writing.applying import write_plan
from kpsmigrate.writing.journal import KEPT_RUNS, digest, is_interrupted, recorded_runs
from kpsmigrate.writing.state import locked
from kpsmigrate.writing.undoing import undo_last
from tests.harness import write_files
from tests.writing.support import BEFORE, make_tree, snapshot


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def plan(root):
    return make_tree(root)


def test_modes_survive_and_emptied_folders_go(root, plan):
    write_plan(root, plan)
    written = snapshot(root)
    assert written["src/run.cu"] == (0o755, b"newer run\r\n")
    assert written["a.cc"][0] == 0o600
    assert "shims" not in written
    assert (root / ".kpsmigrate/.gitignore").read_text() == "*\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_owners_survive(root, plan):
    os.chown(root / "a.cc", 1234, 5678)
    write_plan(root, plan)
    assert ((root / "a.cc").stat().st_uid, (root / "a.cc").stat().st_gid) == (1234, 5678)


def test_an_empty_plan_leaves_no_trace(root):
    write_plan(root, Plan())
    assert not list(root.iterdir())


def test_a_file_changed_since_planning_stops_the_run(root, plan):
    (root / "src/run.cu").write_bytes(b"OLD run\r\n")
    edited = snapshot(root)
    with pytest.raises(UserError, match=r"src/run\.cu: it changed after it was read.*No file was changed"):
        write_plan(root, plan)
    assert snapshot(root) == edited


def test_a_save_at_the_last_moment_is_kept(root, plan, monkeypatch):
    def save_then_swap(slot, place, swap=applying.swap):
        if place.endswith("run.cu"):
            (root / "src/run.cu").write_bytes(b"mine")
        swap(slot, place)

    expected = snapshot(root) | {"src/run.cu": (0o755, b"mine")}
    monkeypatch.setattr(applying, "swap", save_then_swap)
    with pytest.raises(UserError, match="changed after it was read"):
        write_plan(root, plan)
    assert snapshot(root) == expected


def test_a_read_only_file_stops_the_run(root, plan, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("run.cu"))  # root may write any
    original = snapshot(root)
    with pytest.raises(UserError, match=r"run\.cu: it is read-only"):
        write_plan(root, plan)
    assert snapshot(root) == original


@pytest.mark.parametrize("linked", ["a.cc", "src", ".kpsmigrate", ".kpsmigrate/undo"])
def test_nothing_is_written_through_a_link(tmp_path, root, plan, linked):
    (root / ".kpsmigrate/undo").mkdir(parents=True)
    shutil.move(root / linked, tmp_path / "outside")
    (root / linked).symlink_to(tmp_path / "outside")
    everything = snapshot(tmp_path)
    with pytest.raises(UserError, match="link"):
        write_plan(root, plan)
    assert everything.items() <= snapshot(tmp_path).items()
    assert {path for path in snapshot(tmp_path).keys() - everything if ".kpsmigrate/" not in path} == set()


def test_a_link_among_the_old_runs_is_not_cleared_out(tmp_path, root, plan):
    write_files(tmp_path, {"outside/mine": "mine"})
    (root / ".kpsmigrate/undo").mkdir(parents=True)
    (root / ".kpsmigrate/undo/1").symlink_to(tmp_path / "outside")
    write_plan(root, plan)
    assert (root / "a.cc").read_bytes() == plan.files["a.cc"].after
    assert (tmp_path / "outside/mine").exists()


def test_another_hard_link_keeps_its_bytes(tmp_path, root, plan):
    os.link(root / "a.cc", tmp_path / "twin.cc")
    write_plan(root, plan)
    assert (tmp_path / "twin.cc").read_bytes() == BEFORE["a.cc"]


def test_a_second_run_waits_and_then_gives_up(root, monkeypatch):
    monkeypatch.setattr(state, "_PATIENCE_S", 0.05)
    with locked(root), pytest.raises(UserError, match="another kpsmigrate"), locked(root):
        pass
    with locked(root):
        assert not list(root.iterdir())


def test_an_interrupted_run_blocks_the_next(root, plan):
    write_plan(root, plan)
    recorded_runs(root)[-1].reopen()
    assert is_interrupted(root)
    with pytest.raises(UserError, match="kpsmigrate undo"):
        write_plan(root, Plan({"same.cc": FileResult(b"same\n", b"other\n")}))


def test_undo_goes_back_run_by_run_as_far_as_they_are_kept(root):
    write_files(root, {"a.cc": b"0"})
    for number in range(KEPT_RUNS + 2):
        write_plan(root, Plan({"a.cc": FileResult(b"%d" % number, b"%d" % (number + 1))}))
    seen = [int((root / "a.cc").read_bytes()) for _ in iter(lambda: undo_last(root), None)]
    assert seen == list(range(KEPT_RUNS + 1, 1, -1))


def test_a_failed_run_does_not_hide_the_one_before(root, plan):
    original = snapshot(root)
    write_plan(root, plan)
    with pytest.raises(UserError):
        write_plan(root, plan)
    undo_last(root)
    assert snapshot(root) == original


def test_undo_makes_files_newer_than_what_was_built_from_the_migration(root, plan):
    os.utime(root / "a.cc", (1, 1))
    write_plan(root, plan)
    undo_last(root)
    assert (root / "a.cc").stat().st_mtime > 1


@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.parametrize(
    ("path", "edit"), [("a.cc", b"mine"), ("a.cc", b""), ("a.cc", None), ("shims/deep/gone.h", b"mine")]
)
def test_undo_leaves_later_edits(root, plan, path, edit, interrupted):
    write_plan(root, plan)
    if interrupted:
        recorded_runs(root)[-1].reopen()
    (root / path).unlink() if edit is None else write_files(root, {path: edit})
    undone = undo_last(root)
    assert list(undone.left) == [path]
    assert snapshot(root).get(path, (0, None))[1] == edit
    assert (root / "src/run.cu").read_bytes() == BEFORE["src/run.cu"]
    assert (root / undone.left[path].rpartition(" ")[2].rstrip(".")).read_bytes() == BEFORE[path]
    assert not is_interrupted(root)


def test_undo_finishes_once_the_later_edit_is_taken_back(root, plan):
    original = snapshot(root)
    write_plan(root, plan)
    (root / "a.cc").write_bytes(b"mine")
    undo_last(root)
    (root / "src/run.cu").write_bytes(b"new work on a restored file")
    (root / "a.cc").write_bytes(plan.files["a.cc"].after)
    assert undo_last(root) == (["a.cc"], {})
    assert snapshot(root) == original | {"src/run.cu": (0o755, b"new work on a restored file")}


def test_undo_keeps_a_later_chmod(root, plan):
    write_plan(root, plan)
    (root / "a.cc").chmod(0o640)
    undo_last(root)
    assert snapshot(root)["a.cc"] == (0o640, BEFORE["a.cc"])


def test_undo_restores_a_file_that_a_power_cut_left_empty(root, plan):
    write_plan(root, plan)
    (root / "a.cc").write_bytes(b"")
    os.utime(root / "a.cc", (time.time() - 1,) * 2)
    assert not undo_last(root).left
    assert (root / "a.cc").read_bytes() == BEFORE["a.cc"]


def test_undo_does_not_restore_a_damaged_original(root, plan):
    write_plan(root, plan)
    (root / ".kpsmigrate/undo/1/1").write_bytes(b"noise")
    assert "damaged" in undo_last(root).left["a.cc"]
    assert (root / "a.cc").read_bytes() == plan.files["a.cc"].after


def plant_journal(root, path, version=1, folders=None):
    record = {"version": version, "files": [[path, digest(b"first"), None]], "folders": folders or {}}
    write_files(root / ".kpsmigrate/undo/1", {"journal.json": json.dumps(record), "0": b"first"})


def test_a_planted_journal_opens(root):
    plant_journal(root, "sub/a.cc", folders={"sub": 0o750})
    assert undo_last(root).restored == ["sub/a.cc"]
    assert snapshot(root)["sub"][0] == 0o750


@pytest.mark.parametrize(
    "path", ["../out.cc", "{tmp}/out.cc", "link/out.cc", ".git/hooks/x", "a/../../out.cc"]
)
@pytest.mark.parametrize("as_folder", [False, True])
def test_a_journal_cannot_reach_outside_the_sources(tmp_path, root, path, as_folder):
    (root / "link").symlink_to(tmp_path)
    (root / ".git/hooks").mkdir(parents=True)
    path = path.format(tmp=tmp_path)
    plant_journal(root, "a.cc" if as_folder else path, folders={path: 0o755} if as_folder else None)
    everything = snapshot(tmp_path)
    with pytest.raises(UserError):
        undo_last(root)
    assert snapshot(tmp_path) == everything


def test_a_journal_cannot_lay_a_link_and_then_write_through_it(tmp_path, root):
    (tmp_path / "outside").mkdir()
    record = {"version": 1, "files": [["way", "", None], ["way/a.cc", digest(b"x"), None]], "folders": {}}
    write_files(root / ".kpsmigrate/undo/1", {"journal.json": json.dumps(record), "1": b"x"})
    (root / ".kpsmigrate/undo/1/0").symlink_to(tmp_path / "outside")
    with pytest.raises(UserError):
        undo_last(root)
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize(
    ("text", "message"), [("{", "damaged"), ("[]", "damaged"), ('{"version": 3}', "Upgrade")]
)
def test_a_journal_that_cannot_be_read_is_named(root, text, message):
    write_files(root, {".kpsmigrate/undo/1/journal.json": text})
    with pytest.raises(UserError, match=message):
        undo_last(root)


def many_files(root):
    files = {
        f"{number:04}.cc": FileResult(b"old %d\n" % number, b"new %d\n" % number) for number in range(900)
    }
    for path, result in files.items():
        (root / path).write_bytes(result.before)
    return Plan(files)


def test_helpers_stage_many_files(tmp_path):
    plan = many_files(tmp_path)
    (tmp_path / "0899.cc").chmod(0o750)
    original = snapshot(tmp_path)
    write_plan(tmp_path, plan, jobs=3)
    assert all((tmp_path / path).read_bytes() == result.after for path, result in plan.files.items())
    assert (tmp_path / "0899.cc").stat().st_mode & 0o777 == 0o750
    assert len(undo_last(tmp_path).restored) == 900
    assert snapshot(tmp_path) == original


def test_a_file_that_fails_in_a_helper_is_named_and_nothing_is_written(tmp_path):
    plan = many_files(tmp_path)
    for path in ("0898.cc", "0899.cc"):
        (tmp_path / path).write_text("saved since\n")
    original = snapshot(tmp_path)
    with pytest.raises(UserError, match=r"0898\.cc: it changed after it was read.*No file was changed"):
        write_plan(tmp_path, plan, jobs=3)
    assert snapshot(tmp_path) == original
    assert not list((tmp_path / ".kpsmigrate/undo").iterdir())
