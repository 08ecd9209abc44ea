"""The `file` rule as a rule file gives it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.tables import Table
from kpsmigrate.kinds.base import Matcher, Rule, Stage
from kpsmigrate.workspace.project import STATE_FOLDER

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context
    from kpsmigrate.workspace.tree import SourceTree

_UNFIT = re.compile(r'[\x00-\x1f\x7f"<>\\*]')  # for an #include, or a sign of a wildcard


class FileRule(Rule):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old, self.new = _read_path(table, "from"), _read_path(table, "to")
        self.is_folder = self.old.endswith("/")
        if self.new.endswith("/") != self.is_folder:
            table.fail('`from` and `to` must both be folders or both be files. End both in "/", or neither.')
        if self.old == self.new:
            table.fail("`to` repeats `from`. Give the new path.")

    def stage(self, tree: SourceTree) -> Stage:
        is_there = any(map(self.covers, tree.paths)) if self.is_folder else self.old in tree
        return Stage.FILES if is_there else Stage.MOVED_FILES

    def covers(self, path: str) -> bool:
        """With `a/` to `a/v2/`, what is in `a/v2/` has moved already."""
        if not self.is_folder:
            return path == self.old
        return path.startswith(self.old) and not (self.new.startswith(self.old) and path.startswith(self.new))

    def destination(self, path: str) -> str:
        return self.new + path[len(self.old) :]

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.file.matcher import FileMatcher

        return FileMatcher(rules, context)


def _read_path(table: Table, key: str) -> str:
    text = table.text(key)
    if _UNFIT.search(text):
        table.fail(
            f"`{key}`: {text!r} is no path. Write it with forward slashes, and no wildcards or quotes."
        )
    parts = posixpath.normpath(text).split("/")
    if parts[0] in ("", ".", ".."):
        table.fail(f"`{key}`: {text!r} must lie below the root. Write it from there.")
    if reserved := {".git", STATE_FOLDER}.intersection(map(str.lower, parts)):
        table.fail(f"`{key}`: nothing moves into or out of {min(reserved)}. Choose another place.")
    return "/".join(parts) + ("/" if text.endswith("/") else "")
