"""The `word` rule as a rule file gives it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.tables import Table, suggest
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.preprocess.lexer import is_rule_identifier, whole_word
from kpsmigrate.kinds.base import Matcher, Rule, Stage

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context
    from kpsmigrate.workspace.tree import SourceTree

_PLACES = ("comments", "strings", "text", "arguments")
# None of these could end the comment or the literal that holds the word.
_WORDS = re.compile(r"(?:(?!\*/|/\*)[^\x00-\x1f\x7f\"\\])+")


class WordRule(Rule):
    keys = ("in", "message")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = _read_word(table, "from")
        self.message = table.text("message", "")
        if self.message and "to" in table:
            table.fail("`message` takes the place of `to`. Remove one of them.")
        self.new = "" if self.message else _read_word(table, "to")
        if self.old == self.new:
            table.fail("`to` repeats `from`. Give the new word.")
        self.places = table.texts("in") if "in" in table else _PLACES[:1]
        for place in self.places or ("",):
            if place not in _PLACES:
                table.fail(f"`in`: {place!r} is no place for a word. {suggest(place, _PLACES)}")
        if "arguments" in self.places and not all(map(is_rule_identifier, (self.old, self.new))):
            table.fail(
                '"arguments" takes one identifier as `from`, and one as `to`. Give it a rule of its own.'
            )
        if "text" in self.places and not self.paths:
            table.fail('"text" means the files that `paths` names. Add them, as in paths = ["*.md"].')

    def stage(self, tree: SourceTree) -> Stage:
        return Stage.WORDS

    def follows(self, other: Rule) -> bool:
        return any(whole_word(word).search(self.old) for word in other.ended_words[-1:])

    def feeds(self, other: Rule) -> bool:
        return isinstance(other, WordRule) and other.old in self.new

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.word.matcher import WordMatcher

        return WordMatcher(rules, context)


def _read_word(table: Table, key: str) -> str:
    text = table.text(key)
    if not _WORDS.fullmatch(text) or text != text.strip() or not re.search(r"\w", text):
        table.fail(
            f"`{key}` is {text!r}, which is no word. Write it with no quotes, backslashes, comment marks "
            "or spaces at its ends."
        )
    return as_source_text(text)
