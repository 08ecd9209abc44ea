"""The `variable` rule as a rule file gives it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.preprocess.lexer import is_rule_identifier
from kpsmigrate.kinds.base import Matcher, Rule
from kpsmigrate.kinds.variable.type_filter import TypeFilter

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context


class VariableRule(Rule):
    keys = ("types", "comments", "macros")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = _read_identifier(table, "from")
        self.new = _read_identifier(table, "to")
        if self.old == self.new:
            table.fail("`to` repeats `from`. Give the new name.")
        self.types = TypeFilter(table)
        self.comments = table.flag("comments", True)
        self.macros = table.flag("macros")

    def feeds(self, other: Rule) -> bool:
        return isinstance(other, VariableRule) and other.old == self.new

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.variable.matcher import VariableMatcher

        return VariableMatcher(rules, context)


def _read_identifier(table: Table, key: str) -> str:
    text = table.text(key)
    if not is_rule_identifier(text):
        table.fail(f'`{key}` is {text!r}, which cannot name a variable. Write one word, such as "count".')
    return as_source_text(text)
