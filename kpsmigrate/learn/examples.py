"""The changed files to learn from, each with the trees around it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.input_checks import opaque_files
from kpsmigrate.learn.alignment import Alignment
from kpsmigrate.learn.tokens import Tokens
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree

_MANY_FILES = 10
_VERY_MANY_FILES = 300
STAND_IN = "  // stands in for what the patch leaves out"  # ends such a line


def is_stand_in(source: SourceFile, offset: int) -> bool:
    return source.text.endswith(STAND_IN, 0, source.text.find("\n", offset))


class Pair(NamedTuple):
    old: str
    new: str | None  # None for a deleted file


class Example:
    """One file before and after."""

    def __init__(self, old: SourceFile, new: SourceFile) -> None:
        self.path = old.path
        self.old = old
        self.new = new

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(Tokens.of_file(self.old), Tokens.of_file(self.new))


class Examples:
    """`is_bare` says that the trees hold only the pieces that a patch shows."""

    def __init__(
        self, old: SourceTree, new: SourceTree, pairs: Iterable[Pair], title: str, is_bare: bool = False
    ) -> None:
        self.old = Codebase(old)
        self.new = Codebase(new)
        self.title = title
        self.is_bare = is_bare
        pairs = list(pairs)
        changed = [pair for pair in pairs if old.is_source(pair.old)]
        others = [pair for pair in pairs if not old.is_source(pair.old)]
        # Each before and after. One that is not there on a side is empty.
        self.other_files = {
            path: (old.read(path) if path in old else b"", new.read(new_path) if new_path else b"")
            for path, new_path in others
        }
        # What `file` rules are to move. Python's imports would not follow, and a bare patch has no files.
        self.file_moves = {
            path: new_path
            for path, new_path in ([] if is_bare else pairs)
            if new_path and new_path != path and not path.endswith(PYTHON_SUFFIXES)
        }
        opaque = [
            *opaque_files(old, [pair.old for pair in changed]),
            *opaque_files(new, [pair.new for pair in changed if pair.new]),
        ]
        self.notes = list(dict.fromkeys(file.note for file in opaque))
        unreadable = {file.path for file in opaque}
        self.moved = {pair.old: pair.new for pair in changed if pair.new and pair.new != pair.old}
        self.files = {
            path: Example(self.old.source_file(path), self.new.source_file(new_path))
            for path, new_path in changed
            if new_path and old.read(path) != new.read(new_path) and unreadable.isdisjoint((path, new_path))
        }

    @property
    def are_many(self) -> bool:
        return len(self.files) >= _MANY_FILES

    @property
    def are_very_many(self) -> bool:
        """As between two releases, where a change at one place is new work and no rule."""
        return len(self.files) >= _VERY_MANY_FILES

    def is_repeated(self, paths: Sequence[str]) -> bool:
        """Whether sites in these files are no one-off. The more files, the more happens by chance."""
        least_files = 3 if self.are_very_many else 2 if self.are_many else 1
        return len(paths) > 1 and len(set(paths)) >= least_files
