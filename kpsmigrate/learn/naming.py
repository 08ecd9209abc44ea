"""From a name as the code spells it to the full name that a rule needs."""

from typing import NamedTuple

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName, Name, Spelling, name_ending_at, starts_with
from kpsmigrate.learn.tokens import last_word


class Mention(NamedTuple):
    """A name in the code."""

    variant: Variant
    name: Name

    @property
    def declares(self) -> Declaration | None:
        last = self.name.parts[-1]
        declaration = declarations_of(self.variant, last.text).by_position.get(last.start)
        return None if declaration and declaration.kind is Kind.USING else declaration

    @property
    def local(self) -> Declaration | None:
        """The parameter, local or template parameter that it declares or means."""
        if len(self.name.parts) > 1 or self.name.rooted or self.name.is_member_access:
            return None
        word = self.name.parts[0]
        nearest = self.declares or next(declarations_of(self.variant, word.text).around(word.start), None)
        return nearest if nearest and nearest.scope is None and nearest.kind is not Kind.USING else None

    def bindings(self, spelling: Spelling | None = None, scope_only: bool = False) -> list[Binding]:
        """What its own spelling or another means here. After a declaration, so that this one counts."""
        variant, spelling = self.variant, spelling or self.name.spelling
        position = len(variant.code) if self.declares and spelling.rooted else self.name.start
        lookup = variant.source.codebase.lookup
        # A draft is tried anyway, so it can do without the costly question of what a header's includers add.
        own = [] if variant.macro else lookup.at(LookupContext(variant, position), spelling, scope_only)
        is_found = any(binding.declaration for binding in own)
        return own if is_found else lookup.resolve(variant, position, spelling, scope_only)

    def full_names(self) -> list[FullName]:
        """The one that is spelled, then those behind namespace aliases. Empty where readings disagree."""
        if declaration := self.declares:
            return [] if declaration.scope is None else [(*declaration.scope, declaration.name)]
        bindings = self.bindings()
        readings = {binding.names for binding in bindings if binding.declaration} or {
            binding.names for binding in bindings
        }
        if not readings:
            return []
        shared = [name for name in min(readings) if all(name in reading for reading in readings)]
        abbreviations = self._abbreviations()
        return sorted(shared, key=lambda name: any(starts_with(name, short) for short in abbreviations))

    def _abbreviations(self) -> list[FullName]:
        """With `namespace n = lib::numbers;` in this file, `n::One` is lib::numbers::One to all others."""
        words, rooted = self.name.spelling
        heads = self.bindings(Spelling(words[:1], rooted), scope_only=True) if words[1:] else []
        return [
            name
            for head in heads
            if (alias := head.declaration)
            and alias.kind is Kind.ALIAS
            and alias.variant.source is self.variant.source
            for name in head.names
        ]


def mention_at(source: SourceFile, end: int, token: str) -> Mention | None:
    """The name that ends at an offset. None outside code, as in an `#if`."""
    word = last_word(token)
    offset = end - len(word)
    variant = next(iter(source.variants_at(offset)), None)
    if variant is None or not variant.code.startswith(word, offset - variant.base):
        return None
    return Mention(variant, name_ending_at(variant, offset - variant.base, word))
