"""The record of each `apply`: a numbered folder with a journal and the files that were replaced."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.git import current_branch
from kpsmigrate.workspace.project import STATE_FOLDER
from kpsmigrate.writing.moving import sync
from kpsmigrate.writing.state import require_inside, state_folder

FORMAT_VERSION = 2
KEPT_RUNS = 10
_RUNS = "undo"


class Entry(NamedTuple):
    path: str
    before: str | None  # the SHA-256 of the contents, or None for no file
    after: str | None
    mode: int | None = None  # that the run gave it; version 1 kept the original's


class Journal(NamedTuple):
    entries: list[Entry]
    folders: dict[str, int]  # the modes of the folders that deletions could empty
    branch: str | None = None  # that was checked out, if the run deleted a file
    made: Sequence[str] = ()  # the folders that moved files need, outermost first


class Run:
    """The journal is pending.json while sources are on the move, and journal.json when they rest."""

    def __init__(self, root: Path, number: int) -> None:
        self.root = root
        self.number = number
        self.folder = f"{root}/{STATE_FOLDER}/{_RUNS}/{number}"
        self.pending = f"{self.folder}/pending.json"
        self.finished = f"{self.folder}/journal.json"

    @classmethod
    def start(cls, root: Path) -> "Run":
        state_folder(root, _RUNS)
        run = cls(root, max((run.number for run in recorded_runs(root)), default=0) + 1)
        os.mkdir(run.folder)
        return run

    def slot(self, index: int) -> str:
        """Where an entry's new contents wait, and afterwards its old ones."""
        return f"{self.folder}/{index}"

    def is_pending(self) -> bool:
        return os.path.exists(self.pending)

    def is_finished(self) -> bool:
        return os.path.exists(self.finished)

    def begin(self, journal: Journal) -> None:
        record = {"version": FORMAT_VERSION, "files": journal.entries, "folders": journal.folders}
        record["made"] = journal.made
        if any(entry.after is None for entry in journal.entries):
            record["branch"] = current_branch(self.root)
        draft = f"{self.folder}/draft.json"
        Path(draft).write_text(json.dumps(record))
        sync(draft)
        os.replace(draft, self.pending)
        sync(self.folder)

    def finish(self) -> None:
        os.replace(self.pending, self.finished)

    def reopen(self) -> Journal:
        """The journal, once it is known to name only places inside the root. The run becomes pending."""
        require_inside(self.root, f"{STATE_FOLDER}/{_RUNS}/{self.number}/")
        place = self.pending if self.is_pending() else self.finished
        try:
            journal = _parse(Path(place).read_bytes(), place)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UserError(
                f"{place} is damaged. The original files lie beside it: "
                "take what you need, then remove that folder."
            ) from error
        folders = (f"{folder}/" for folder in (*journal.folders, *journal.made))
        require_inside(self.root, *(entry.path for entry in journal.entries), *folders)
        os.replace(place, self.pending)
        return journal

    def discard(self) -> None:
        """The journal goes first, so that a half-removed run is never taken for a whole one."""
        require_inside(self.root, f"{STATE_FOLDER}/{_RUNS}/{self.number}/")
        for place in (self.pending, self.finished):
            Path(place).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def recorded_runs(root: Path) -> list[Run]:
    """Oldest first."""
    try:
        names = os.listdir(root / STATE_FOLDER / _RUNS)
    except OSError:
        return []
    return [Run(root, number) for number in sorted(int(name) for name in names if name.isdecimal())]


def is_interrupted(root: Path) -> bool:
    return any(run.is_pending() for run in recorded_runs(root))


def digest(data: bytes | None) -> str | None:
    from hashlib import sha256

    return None if data is None else sha256(data).hexdigest()


def _parse(data: bytes, place: str) -> Journal:
    record = json.loads(data)
    if record["version"] not in (1, FORMAT_VERSION):
        raise UserError(f"{place} is from a later release. Upgrade kpsmigrate to undo that run.")
    entries = [Entry(*fields) for fields in record["files"]]
    for entry in entries:
        if "\0" in entry.path or {"", ".", "..", ".git"} & set(entry.path.split("/")):
            raise ValueError(entry.path)
    folders = {folder: int(mode) for folder, mode in record["folders"].items()}
    return Journal(entries, folders, record.get("branch"), list(map(str, record.get("made", ()))))
