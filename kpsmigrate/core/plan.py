"""The result of planning. `diff`, `apply` and `check` are views of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kpsmigrate.core.outcomes import Finding


class FileResult(NamedTuple):
    before: bytes
    after: bytes | None  # None deletes the file
    changed: tuple[tuple[int, int], ...] = ()  # the new text's byte ranges in `after`; empty for a removal


class PlannedEdit(NamedTuple):
    """One edit as reports list it, placed in the file before the migration."""

    path: str
    start: int
    end: int
    rule: str
    text: bytes | None  # None deletes the file
    moves_to: str = ""  # the new path, if this is the file's move and no edit of its text


class HeldChange(NamedTuple):
    """A rule's change that is not whole, and so is not made."""

    rule: str
    edits: list[PlannedEdit]  # those that wait
    blockers: list[Finding]


@dataclass
class Plan:
    files: dict[str, FileResult] = field(default_factory=dict)  # only those that change, by path
    edits: list[PlannedEdit] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # those that hold a change back come first
    held: list[HeldChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # one line each, for standard error
    # State files under .kpsmigrate/ that `apply` writes and `undo` restores along with the sources.
    state: dict[str, bytes] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)  # the new path of each of the `files` that moves

    def destination(self, path: str) -> str:
        return self.moves.get(path, path)

    def contents(self) -> dict[str, bytes | None]:
        """What each path that changes holds afterwards. None is no file."""
        gone = [path for path, result in self.files.items() if result.after is None or path in self.moves]
        kept = {self.destination(p): after for p, (_, after, _) in self.files.items() if after is not None}
        return {**dict.fromkeys(gone), **kept}
