"""The `name` rule as a rule file gives it."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.preprocess.lexer import is_rule_identifier
from kpsmigrate.cpp.syntax.names import FullName, starts_with
from kpsmigrate.editing.headers import read_declared_by, read_include_key
from kpsmigrate.kinds.base import Matcher, Rule
from kpsmigrate.kinds.include.rule import added_header_feeds

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context


class NameRule(Rule):
    keys = ("include", "declared-by", "retire", "relative")
    enum: FullName = ()  # for the rule that the move of an enum implies for one of its enumerators

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = _read_name(table, "from")
        self.new = _read_name(table, "to")
        if self.old == self.new:
            table.fail("`to` repeats `from`. Give the new name.")
        self.rooted = table.text("to").startswith("::")
        self.keeps_scope = self.old[:-1] == self.new[:-1]
        self.include = read_include_key(table)
        self.declared_by = read_declared_by(table)
        self.retire = table.flag("retire")
        self.is_relative = table.flag("relative")

    def for_enumerator(self, word: str) -> Self:
        rule = copy(self)
        rule.old, rule.new, rule.enum = (*self.old[:-1], word), (*self.new[:-1], word), self.old
        return rule

    @property
    def ended_words(self) -> tuple[str, ...]:
        return self.old

    @property
    def cpp_names(self) -> tuple[FullName, ...]:
        return self.old, self.new

    @property
    def replaced_names(self) -> tuple[FullName, ...]:
        return (self.old,)

    def feeds(self, other: Rule) -> bool:
        if isinstance(other, NameRule):
            return other is not self and (
                starts_with(self.new, other.old) or starts_with(other.old, self.new)
            )
        shape = as_source_text(other.table.text("from")) if other.kind == "pattern" else ""
        return self.new[-1] in shape or "::$" in shape or added_header_feeds(self, other)

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.name.matcher import NameMatcher

        return NameMatcher(rules, context)


def _read_name(table: Table, key: str) -> FullName:
    text = table.text(key)
    words = text.removeprefix("::").split("::")
    if not all(map(is_rule_identifier, words)):
        table.fail(
            f'`{key}` is {text!r}, which is no C++ name. Write a full name such as "space::Type". '
            'For template arguments or calls, use kind = "pattern".'
        )
    return tuple(map(as_source_text, words))
