"""One occurrence of the last word of a rule's `from`, with the qualifiers before it."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.core.outcomes import Change, Diagnostic
from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import ArgumentRole
from kpsmigrate.cpp.syntax.names import Spelling, name_ending_at, token_after_name, written
from kpsmigrate.kinds.name.moves import Moves, change, diagnostic
from kpsmigrate.kinds.name.rule import NameRule

TAGS = ("struct", "class", "union", "enum")


class Site:
    def __init__(self, moves: Moves, variant: Variant, position: int, word: str) -> None:
        self.moves = moves
        self.variant = variant
        self.code = variant.source.codebase
        self.name = name_ending_at(variant, position, word)
        self.after, self.after_at = token_after_name(variant, position + len(word))
        self.is_scope = self.after == "::"
        self.is_pasted = "##" in (self.name.before, self.after)

    @property
    def place(self) -> LookupContext:
        return LookupContext(self.variant, self.name.start)

    @property
    def roles(self) -> list[ArgumentRole]:
        """What macros do with it. None can break up `a::b::`."""
        name = self.name
        is_inner = len(name.parts) > 1 and self.is_scope
        return [] if is_inner else self.code.arguments.roles(self.variant, name.start, name.end)

    def resolve(self, spelling: Spelling) -> list[Binding]:
        is_tag = self.name.before in TAGS  # which no variable can hide
        return self.code.lookup.resolve(self.variant, self.name.start, spelling, self.is_scope or is_tag)

    def last_word_edit(self, rule: NameRule) -> Edit:
        base = self.variant.base
        return replace(base + self.name.parts[-1].start, base + self.name.end, rule.new[-1])

    def change(self, rule: NameRule, *edits: Edit) -> Change:
        return change(rule, self.variant.source, *edits)

    def diagnostic(self, rule: NameRule, code: Reason, message: str) -> Diagnostic:
        found = diagnostic(rule, self.variant.source, self.variant.base + self.name.start, code, message)
        return (
            found._replace(fix=(self._plain_edit(rule),))
            if self.name.parts[-1].text == rule.old[-1]
            else found
        )

    def _plain_edit(self, rule: NameRule) -> Edit:
        """What the rule writes where nothing is in the way."""
        if rule.keeps_scope or self.name.is_member_access:
            return self.last_word_edit(rule)
        base = self.variant.base
        return replace(base + self.name.parts[0].start, base + self.name.end, written(rule.new))


def sites_of(moves: Moves, word: str) -> Iterator[Site]:
    """Wherever the code of the root spells a word."""
    code = moves.context.code
    for source in map(code.source_file, code.files_naming([word])[word]):
        yield from (Site(moves, *place, word) for place in source.code_places(word))
