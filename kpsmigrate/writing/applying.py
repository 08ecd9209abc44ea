"""Writing a plan. The caller holds the root's lock."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.plan import Plan
from kpsmigrate.workspace.disk import read_file
from kpsmigrate.workspace.parallel import available_cores, parallel_map
from kpsmigrate.workspace.project import STATE_FOLDER
from kpsmigrate.writing.folders import folders_above, remove_empty
from kpsmigrate.writing.journal import KEPT_RUNS, Entry, Journal, Run, digest, is_interrupted, recorded_runs
from kpsmigrate.writing.moving import create, move, require_vacant, swap
from kpsmigrate.writing.state import require_inside
from kpsmigrate.writing.stopping import signals_held
from kpsmigrate.writing.undoing import take_back

_CHANGED = "it changed after it was read; run the command again"
_FILES_PER_HELPER = 400
_MAX_PROCESSES = 4  # they all wait for the lock of one folder

_Look = tuple[int, int, int]  # a file's size, time and mode


class _Write(NamedTuple):
    path: str
    before: bytes | None  # None for no file
    after: bytes | None
    origin: str  # the file whose mode the new one takes: the one that moves here, else the one that is here


class _Staged(NamedTuple):
    entry: Entry
    seen: _Look | None  # of the source, if there is one


def require_at_rest(root: Path) -> None:
    if is_interrupted(root):
        raise UserError("an earlier run was interrupted while it wrote. Run `kpsmigrate undo` first.")


def write_plan(root: Path, plan: Plan, jobs: int = 1) -> None:
    """Write every file of the plan, or raise UserError and leave the tree as it was."""
    if not plan.files:
        return
    require_at_rest(root)
    require_inside(root, *plan.files, *plan.moves.values(), *plan.state)
    writer = _Writer(root)
    with signals_held(writer.outcome) as stop_if_asked:
        try:
            writer.write(plan, jobs, stop_if_asked)
        except OSError as error:
            cause = error.strerror or error
            raise UserError(f"cannot write {writer.at}: {cause}. {writer.outcome()}.") from error
        with suppress(OSError, UserError):  # the run itself has succeeded
            _forget_old_runs(root)


class _Writer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.at = STATE_FOLDER  # what a failure is about
        self._is_done = False

    def outcome(self) -> str:
        if is_interrupted(self.root):
            return "Put that right, then run `kpsmigrate undo`"
        return "Every file was written" if self._is_done else "No file was changed"

    def write(self, plan: Plan, jobs: int, stop_if_asked: Callable[[], None]) -> None:
        run = Run.start(self.root)
        try:
            writes = _writes(self.root, plan)
            staged = self._stage_all(writes, run, jobs)
            emptied = folders_above(write.path for write in writes if write.after is None)
            folders = {folder: stat.S_IMODE((self.root / folder).stat().st_mode) for folder in emptied}
            made = [f for f in folders_above(plan.moves.values()) if not os.path.lexists(self.root / f)]
            run.begin(Journal([entry for entry, _ in staged], folders, made=made))
            for self.at in made:
                os.mkdir(self.root / self.at)
            for index, write in enumerate(writes):
                stop_if_asked()
                self._commit(write, run.slot(index), staged[index].seen)
            self.at = STATE_FOLDER
            with suppress(OSError):  # an empty folder is no reason to take the run back
                remove_empty(self.root, folders)
            stop_if_asked()
            run.finish()
            self._is_done = True
        except BaseException:
            with suppress(OSError):  # the run then stays pending, for `undo`
                take_back(run)
            raise

    def _stage_all(self, writes: list[_Write], run: Run, jobs: int) -> list[_Staged]:
        """This touches no source, so helpers can share it. The first file that fails is the one to name."""
        jobs = min(jobs or available_cores(), 1 + len(writes) // _FILES_PER_HELPER, _MAX_PROCESSES)
        results = parallel_map(lambda n: self._stage(writes[n], run.slot(n)), range(len(writes)), jobs)
        staged = []
        for write, result in zip(writes, results, strict=True):
            if isinstance(result, OSError):
                self.at = write.path
                raise result
            staged.append(result)
        return staged

    def _stage(self, write: _Write, slot: str) -> _Staged | OSError:
        """Check the source and lay its successor in `slot`."""
        place = f"{self.root}/{write.path}"
        try:
            status = None if write.before is None else _unchanged(place, write.before)
            if status is None:
                require_vacant(place)
            model = status if write.origin == write.path else os.lstat(f"{self.root}/{write.origin}")
            if write.after is not None:
                with open(slot, "xb") as file:
                    if model:
                        _inherit(file.fileno(), f"{self.root}/{write.origin}", model)
                    file.write(write.after)
        except OSError as error:
            return error
        entry = Entry(write.path, digest(write.before), digest(write.after), model and model.st_mode)
        return _Staged(entry, status and _look_of(status))

    def _commit(self, write: _Write, slot: str, seen: _Look | None) -> None:
        self.at = write.path
        place = f"{self.root}/{write.path}"
        if seen is None:
            create(slot, place)
            return
        if write.after is None:
            move(place, slot)
        else:
            swap(slot, place)
        # Checked after the fact, when no save can slip in between. Taking the run back returns the file.
        if _look_of(os.lstat(slot)) != seen:
            raise OSError(_CHANGED)


def _look_of(status: os.stat_result) -> _Look:
    return status.st_size, status.st_mtime_ns, status.st_mode


def _writes(root: Path, plan: Plan) -> list[_Write]:
    """A move is a new file and a deletion. Deletions come last, so that no file is ever in neither place."""
    origins = {new: old for old, new in plan.moves.items()}
    writes = [
        _Write(path, plan.files[path].before if path in plan.files else None, after, origins.get(path, path))
        for path, after in plan.contents().items()
    ]
    writes.sort(key=lambda write: (write.after is None, write.before is not None))
    for path, data in plan.state.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        writes.append(
            _Write(path, (root / path).read_bytes() if (root / path).exists() else None, data, path)
        )
    return [write for write in writes if write.before != write.after]


def _unchanged(place: str, before: bytes) -> os.stat_result:
    status = os.lstat(place)
    if not stat.S_ISREG(status.st_mode):
        raise OSError("it is a link or no plain file")
    if not os.access(place, os.W_OK):
        raise OSError("it is read-only; make it writable, or exclude it")
    if status.st_size != len(before) or read_file(place) != before:
        raise OSError(_CHANGED)
    return status


def _inherit(descriptor: int, place: str, status: os.stat_result) -> None:
    """Give a new file the mode of the one at `place`, and as far as allowed its owners and ACL."""
    own = os.fstat(descriptor)
    with suppress(PermissionError):
        if own.st_gid != status.st_gid:
            os.fchown(descriptor, -1, status.st_gid)
        if own.st_uid != status.st_uid:
            os.fchown(descriptor, status.st_uid, -1)
    if own.st_mode != status.st_mode:
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(place):
                os.setxattr(descriptor, name, os.getxattr(place, name))


def _forget_old_runs(root: Path) -> None:
    runs = recorded_runs(root)
    kept = [run for run in runs if run.is_finished()][-KEPT_RUNS:]
    for run in runs:
        if run not in kept:
            run.discard()
