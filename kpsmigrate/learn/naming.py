"""From a name as the code spells it to the full name that a rule needs."""

from typing import NamedTuple

from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.names import FullName, Name, Spelling, name_ending_at, starts_with
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.view import View
from kpsmigrate.learn.tokens import last_word


class Mention(NamedTuple):
    """A name in the code."""

    view: View
    name: Name

    @property
    def declares(self) -> Declaration | None:
        last = self.name.parts[-1]
        declaration = declarations_of(self.view, last.text).by_position.get(last.start)
        return None if declaration and declaration.kind is Kind.USING else declaration

    @property
    def local(self) -> Declaration | None:
        """The parameter, local or template parameter that it declares or means."""
        if len(self.name.parts) > 1 or self.name.rooted or self.name.is_member_access:
            return None
        word = self.name.parts[0]
        nearest = self.declares or next(declarations_of(self.view, word.text).around(word.start), None)
        return nearest if nearest and nearest.scope is None and nearest.kind is not Kind.USING else None

    def meanings(self, spelling: Spelling | None = None, scope_only: bool = False) -> list[Meaning]:
        """What its own spelling or another means here. After a declaration, so that this one counts."""
        view, spelling = self.view, spelling or self.name.spelling
        position = len(view.code) if self.declares and spelling.rooted else self.name.start
        lookup = view.source.codebase.lookup
        # A draft is tried anyway, so it can do without the costly question of what a header's includers add.
        own = [] if view.macro else lookup.at(Place(view, position), spelling, scope_only)
        is_found = any(meaning.declaration for meaning in own)
        return own if is_found else lookup.resolve(view, position, spelling, scope_only)

    def full_names(self) -> list[FullName]:
        """The one that is spelled, then those behind namespace aliases. Empty where readings disagree."""
        if declaration := self.declares:
            return [] if declaration.scope is None else [(*declaration.scope, declaration.name)]
        meanings = self.meanings()
        readings = {meaning.names for meaning in meanings if meaning.declaration} or {
            meaning.names for meaning in meanings
        }
        if not readings:
            return []
        shared = [name for name in min(readings) if all(name in reading for reading in readings)]
        abbreviations = self._abbreviations()
        return sorted(shared, key=lambda name: any(starts_with(name, short) for short in abbreviations))

    def _abbreviations(self) -> list[FullName]:
        """With `namespace n = lib::numbers;` in this file, `n::One` is lib::numbers::One to all others."""
        words, rooted = self.name.spelling
        heads = self.meanings(Spelling(words[:1], rooted), scope_only=True) if words[1:] else []
        return [
            name
            for head in heads
            if (alias := head.declaration)
            and alias.kind is Kind.ALIAS
            and alias.view.source is self.view.source
            for name in head.names
        ]


def mention_at(source: Outline, end: int, token: str) -> Mention | None:
    """The name that ends at an offset. None outside code, as in an `#if`."""
    word = last_word(token)
    offset = end - len(word)
    view = next(iter(source.views_at(offset)), None)
    if view is None or not view.code.startswith(word, offset - view.base):
        return None
    return Mention(view, name_ending_at(view, offset - view.base, word))
