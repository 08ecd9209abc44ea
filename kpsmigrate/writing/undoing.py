"""Taking a run back. Each step can be repeated, so an interrupted undo is finished by the next."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.config import locate_root
from kpsmigrate.workspace.git import current_branch
from kpsmigrate.workspace.project import STATE_FOLDER
from kpsmigrate.writing.folders import remove_empty
from kpsmigrate.writing.journal import Entry, Journal, Run, digest, recorded_runs
from kpsmigrate.writing.moving import PARTIAL_SUFFIX, move
from kpsmigrate.writing.state import locked
from kpsmigrate.writing.stopping import signals_held


class Undone(NamedTuple):
    restored: list[str]
    left: dict[str, str]  # why each file stays as it is


def undo(root: str | Path | None = None) -> Undone | None:
    """Take back the last run in `root`, by default the project around the current folder."""
    folder = locate_root(root)
    with locked(folder), signals_held(lambda: "The undo ran to its end first"):
        return undo_last(folder)


def undo_last(root: Path) -> Undone | None:
    """None if no run is on record. The caller holds the root's lock."""
    runs = recorded_runs(root)
    try:
        return take_back(runs[-1]) if runs else None
    except OSError as error:
        raise UserError(
            f"cannot restore {error.filename2 or error.filename or 'a file'}: {error.strerror}. "
            "Put that right, then run `kpsmigrate undo` again."
        ) from error


def take_back(run: Run) -> Undone:
    """A run with files left stays on record, so that they can still be restored."""
    undone = Undone([], {})
    finished = run.is_finished()
    if finished or run.is_pending():
        journal = run.reopen()
        is_elsewhere = finished and _is_on_another_branch(run, journal)
        for folder, mode in () if is_elsewhere else sorted(journal.folders.items()):
            if not (run.root / folder).exists():
                (run.root / folder).mkdir(mode)
                (run.root / folder).chmod(mode)
        # Backwards, so that a moved file is at its old path before it leaves the new one.
        for index, entry in reversed(list(enumerate(journal.entries))):
            if is_elsewhere and entry.after is None and not os.path.lexists(run.root / entry.path):
                undone.left[entry.path] = "The run deleted it on another branch. Switch back, and undo there."
            else:
                _restore(run, run.slot(index), entry, finished, undone)
        remove_empty(run.root, journal.made)
        undone.restored.sort()
    if undone.left:
        run.finish()
    else:
        run.discard()
    return undone


def _is_on_another_branch(run: Run, journal: Journal) -> bool:
    """A missing file does not show that the run deleted it. The run's edits do, on whichever branch."""
    if all(entry.after is not None for entry in journal.entries):
        return False
    sources = filter(_is_source, journal.entries)
    edits = [_fingerprint(f"{run.root}/{e.path}") == e.after for e in sources if e.after is not None]
    branch = current_branch(run.root)
    if any(edits) or branch is None:
        return False
    return branch != journal.branch if journal.branch else bool(edits)


def _restore(run: Run, slot: str, entry: Entry, finished: bool, undone: Undone) -> None:
    place = f"{run.root}/{entry.path}"
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(place + PARTIAL_SUFFIX)
    current = _fingerprint(place)
    if current == entry.before:
        return
    saved = _fingerprint(slot)
    is_ours = current == entry.after or _never_reached_disk(place, run)
    if not is_ours and entry.before is None and finished and _is_source(entry):
        undone.left[entry.path] = "It was edited since the run put it there."
        return
    if not is_ours and (saved is None or (saved == entry.after and not finished)):
        return  # the run did not get this far, or the file is back already
    if not is_ours:
        original = f" Its original is {os.path.relpath(slot, run.root)}." if saved else ""
        undone.left[entry.path] = f"It was edited since.{original}"
    elif entry.before is None:
        os.unlink(place)
    # What a pending run holds may differ from `before`: a save that came while it wrote.
    elif saved and (saved == entry.before or (not finished and saved != entry.after)):
        _put_back(slot, place, entry.mode or os.stat(slot).st_mode)
        if _is_source(entry):
            undone.restored.append(entry.path)
    else:
        undone.left[entry.path] = f"Its original, {os.path.relpath(slot, run.root)}, is gone or damaged."


def _is_source(entry: Entry) -> bool:
    return not entry.path.startswith(f"{STATE_FOLDER}/")


def _put_back(slot: str, place: str, written_mode: int) -> None:
    if os.path.exists(place) and os.stat(place).st_mode != written_mode:
        shutil.copymode(place, slot)  # a chmod since the run is a later edit too
    move(slot, place)
    with suppress(PermissionError):
        os.utime(place)  # else builds would take objects of the migrated text for current


def _fingerprint(place: str) -> str | None:
    """As in a journal entry, and "" for what is no plain file."""
    if not os.path.lexists(place):
        return None
    return "" if os.path.islink(place) or not os.path.isfile(place) else digest(Path(place).read_bytes())


def _never_reached_disk(place: str, run: Run) -> bool:
    """After a power cut a new file can be empty. One that a person emptied is younger than the journal."""
    if not os.path.lexists(place):
        return False
    status = os.lstat(place)
    return not status.st_size and status.st_mtime_ns < os.stat(run.pending).st_mtime_ns
