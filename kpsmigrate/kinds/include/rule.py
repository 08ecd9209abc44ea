"""The `include` rule as a rule file gives it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.preprocess.lexer import WORD
from kpsmigrate.editing.headers import Header, read_header
from kpsmigrate.kinds.base import Matcher, Rule

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context


class IncludeRule(Rule):
    keys = ("retire", "provides", "message")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = read_header(table, "from", table.text("from")).name
        self.message = table.text("message", "")
        if self.message:
            table.refuse(("to", "retire", "provides"), "in a rule that only reports")
        elif "to" not in table:
            table.fail('`to` is missing. Add to = "new/header.h", or to = [] to drop the line.')
        self.new = tuple(dict.fromkeys(read_header(table, "to", text) for text in table.texts("to")))
        self.retire = table.flag("retire")
        self.provides = tuple(map(as_source_text, table.texts("provides")))
        self.is_folder = self.old.endswith("/")
        if any(header.name.endswith("/") != self.is_folder for header in self.new):
            table.fail(
                '`from` and `to` must both be folders or both be headers. End both in "/", or neither.'
            )
        if any(header.name == self.old for header in self.new):
            table.fail("`to` repeats `from`. Name only the headers that take its place.")

    @property
    def ended_words(self) -> tuple[str, ...]:
        return tuple(re.findall(WORD, self.old.rstrip("/").rpartition("/")[2].partition(".")[0]))

    def covers(self, name: str) -> bool:
        """With `a/` to `a/v2/`, what is in `a/v2/` has moved already."""
        if not self.is_folder:
            return name == self.old
        inner = tuple(header.name for header in self.new if header.name.startswith(self.old))
        return name.startswith(self.old) and not name.startswith(inner)

    def targets(self, name: str) -> list[Header]:
        return [header._replace(name=header.name + name[len(self.old) :]) for header in self.new]

    def feeds(self, other: Rule) -> bool:
        return isinstance(other, IncludeRule) and any(
            other.covers(header.name)
            or (other is not self and self.is_folder and other.old.startswith(header.name))
            for header in self.new
        )

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.include.matcher import IncludeMatcher

        return IncludeMatcher(rules, context)


def added_header_feeds(rule: Rule, other: Rule) -> bool:
    """Whether `other` rewrites a header that `rule` adds with its `include` key."""
    return isinstance(other, IncludeRule) and any(other.covers(header.name) for header in rule.include)
