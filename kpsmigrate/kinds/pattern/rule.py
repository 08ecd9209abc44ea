"""The `pattern` rule as a rule file gives it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.outcomes import Need
from kpsmigrate.core.tables import Table
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.editing.headers import read_declared_by, read_include_key
from kpsmigrate.kinds.base import Matcher, Rule
from kpsmigrate.kinds.include.rule import added_header_feeds
from kpsmigrate.kinds.pattern.feeding import could_match, could_mean
from kpsmigrate.kinds.pattern.pattern import ANONYMOUS, Pattern, WrittenName

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context

_CPP_ONLY = re.compile(r"::|\w+_cast|new|delete|nullptr|template|decltype|throw")


class PatternRule(Rule):
    keys = ("message", "include", "declared-by")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = Pattern(table, "from")
        if not self.old.has_anchor:
            self.old.fail("would match everything. Give it a name or an operator besides its captures.")
        self.message = table.text("message", "")
        if ("to" in table) == bool(self.message):
            table.fail('give either to = "..." to rewrite the matches, or message = "..." to report them.')
        self.new = Pattern(table, "to") if "to" in table else None
        written = (token for token in (self.new.tokens if self.new else ()) if token not in self.old.tokens)
        self.cpp_only = next(filter(_CPP_ONLY.fullmatch, written), None)  # a token that it brings in
        self.include = read_include_key(table)
        self.declared_by = read_declared_by(table)
        if self.new:
            self._check_replacement(self.new)
        elif self.include:
            table.fail("`include` has no effect in a rule that only reports. Remove it.")

    def _check_replacement(self, new: Pattern) -> None:
        known = [name for name in self.old.uses if name not in ANONYMOUS]
        for name in new.uses:
            if name not in known:
                new.fail(f"uses {name}, but `from` captures: {', '.join(known) or 'nothing'}.")
        if new.text == self.old.text:
            new.fail("repeats `from`. To only report the matches, give `message` in its place.")
        if not self.old.is_statement and (not new.items or new.level.text_at(len(new.items) - 1) == ";"):
            new.fail("is empty or a statement, but `from` is an expression. End both in `;`, or neither.")
        if self.old.items[-1].text == ";" and not new.is_statement:
            new.fail("is an expression, but `from` is a statement. End both in `;`, or neither.")

    @cached_property
    def new_names(self) -> list[WrittenName]:
        """Those that the replacement brings in."""
        old = {name.spelling for name in self.old.names}
        return [name for name in self.new.names if name.spelling not in old] if self.new else []

    def needs(self, rooted: Collection[int]) -> tuple[Need, ...]:
        """The names that the replacement takes from around it. Those at `rooted` get a leading `::`."""
        replaced = tuple(name.spelling.words for name in self.old.names)
        return tuple(
            Need(
                name.spelling.words,
                name.spelling.rooted or name.position in rooted,
                replaced,
                is_assumed=True,
            )
            for name in self.new_names
            if not declarations_of(name.level.variant, name.spelling.words[0]).all
        )

    @property
    def cpp_names(self) -> list[tuple[str, ...]]:
        return [name.spelling.words for name in self.old.names if len(name.spelling.words) > 1]

    @property
    def replaced_names(self) -> list[tuple[str, ...]]:
        kept = {name.spelling.words for name in self.new.names} if self.new else set()
        return [name.spelling.words for name in self.old.names if name.spelling.words not in kept]

    def feeds(self, other: Rule) -> bool:
        if self.new is None:
            return False
        if isinstance(other, PatternRule):
            return other.new is not None and could_match(self.new, other.old)
        if other.kind == "name":
            moved = tuple(other.table.text("from").removeprefix("::").split("::"))
            names = (name.spelling.words for name in self.new.names)
            return any(
                could_mean(words[:size], moved) for words in names for size in range(1, len(words) + 1)
            )
        return added_header_feeds(self, other)

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.pattern.matcher import PatternMatcher

        return PatternMatcher(rules, context)
