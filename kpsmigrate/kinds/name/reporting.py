"""A `name` rule with a `message`, which reports the sites that a rename would touch."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome, Remark
from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import readable
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.base import CppMatcher, Matcher, Rule
from kpsmigrate.kinds.name.matcher import NameMatcher
from kpsmigrate.kinds.name.rule import NameRule

if TYPE_CHECKING:
    from kpsmigrate.cpp.preprocess.source_file import SourceFile
    from kpsmigrate.kinds.context import Context


class ReportedName(Rule):
    keys = (*NameRule.keys, "message")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        table.refuse(("to", *NameRule.keys), "in a rule that only reports")
        self.message = table.text("message")
        if not self.message:
            table.fail("`message` is empty. Say what to write instead.")
        old = table.text("from")
        self._rename = NameRule(Table({"kind": "name", "from": old, "to": f"{old}_reported"}, table.where))
        self.old = self._rename.old

    @property
    def cpp_names(self) -> tuple[FullName, ...]:
        return (self.old,)

    @property
    def replaced_names(self) -> tuple[FullName, ...]:
        return (self.old,)

    def as_rename(self) -> NameRule:
        rename = copy(self._rename)
        rename.id, rename.paths, rename.exclude = self.id, self.paths, self.exclude
        return rename

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        return _Reporter(rules, context)


class _Reporter(CppMatcher):
    takes_whole_words = True

    def __init__(self, rules: Sequence[ReportedName], context: Context) -> None:
        self._rules = {rule.id: rule for rule in rules}
        self._renamer = NameMatcher([rule.as_rename() for rule in rules], context)
        self.words = self._renamer.words

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        for outcome in self._renamer.scan(source, words):
            is_quiet = isinstance(outcome, Diagnostic) and outcome.quiet
            if outcome.path == source.path and not (is_quiet or isinstance(outcome, Remark)):
                yield self._report(source, outcome)

    def _report(self, source: SourceFile, outcome: Outcome) -> Diagnostic:
        rule = self._rules[outcome.rule]
        doubt = "" if isinstance(outcome, Change) else f"This may be {readable(written(rule.old))}. "
        word, start = rule.old[-1], max(source.text.find(rule.old[-1], outcome.offset), outcome.offset)
        # The edit changes nothing. It marks the word, so that another rule's rewriting settles the finding.
        mark = replace(start, start + len(word), source.text[start : start + len(word)])
        return Diagnostic(rule.id, source.path, start, "name-reported", doubt + rule.message, fix=(mark,))
