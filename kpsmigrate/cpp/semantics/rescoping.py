"""Looking a name up in what macros make of the code, where that may differ from the code as it is written.

    #define DEFINE(name) int shapes::Box::name()
    DEFINE(area) { return Size(); }   // `Size` is looked up in `shapes::Box`

Expanding is slow, so it is done only where such a macro meets a word that it could give another meaning.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.expanded_file import ExpandedFile
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.replacement import Origin
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.rivals import Query, Rivals
from kpsmigrate.cpp.semantics.scoping_macros import ScopingMacros
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

Reading = tuple[LookupContext, Spelling]


class Rescoping:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._macros = ScopingMacros(code)
        self.rivals = Rivals(code, self._macros)

    def is_declared_by_macro(self, variant: Variant, spelling: Spelling) -> bool:
        """Whether one in a variant or in a header may declare a word of a name, or a using-directive."""
        return bool(self._macros.affecting_in(variant.source, spelling.words[0])) or self._has_made_member(
            spelling
        )

    def _has_made_member(self, spelling: Spelling) -> bool:
        return any(map(self.rivals.made_by_macros, (DIRECTIVES, *spelling.words)))

    def in_file(self, place: LookupContext, query: Query, body: Origin | None = None) -> list[Binding]:
        """With `body`, the name stands in a macro that is used at the place."""
        variant, position, word = place.variant, place.position, query.spelling.words[0]
        if not self._is_worthwhile(variant, query):
            return query.written
        places: list[LookupContext] = []
        if not query.spelling.rooted and self.may_differ(variant, position, query):
            for copy in self._macros.copies_of(variant.source, word):
                if offsets := copy.offsets_from((None, position)):
                    places += _places(copy, offsets, place.inner)
                elif body:
                    offsets = [at for at in copy.offsets_from(body) if copy.is_from_use(at, position)]
                    places += _places(copy, offsets)
        if not places and self._has_made_member(query.spelling):
            places = [place]
        return self._corrected(query, [(each, query.spelling) for each in places])

    def in_macro(self, body: Variant, position: int, query: Query) -> list[Binding]:
        """For what looking a name up at the macro's uses does not show."""
        macro, word = body.macro, query.spelling.words[0]
        assert macro
        if query.spelling.rooted or not self._is_worthwhile(body, query):
            return query.written
        if macro.has_parameter(word):
            return self._corrected(query, list(self._after_argument(macro, position, query.spelling)))
        paths = all_paths = self._code.expansions.users([macro])
        if self._macros.affecting(word).isdisjoint(body.word_index):
            if not self._macros.rescope(body, position):
                paths = self._code.expansions.users(self._macros.rescoping_callers(macro))
            paths = [path for path in paths if self.rivals.may_be_named_in(path, query)]
        places = self._expansions(macro, position, word, paths)
        found = self._corrected(query, [(place, query.spelling) for place in places])
        is_whole = len(paths) == len(all_paths)
        return found if is_whole else list(dict.fromkeys((*found, *query.written)))

    def declared_as(self, declaration: Declaration) -> list[Declaration]:
        """What the expansions make of a declaration. Empty where macros make no difference."""
        variant, position, word = declaration.variant, declaration.position, declaration.name
        if not self._macros.rescope(variant, position):
            return []
        if macro := variant.macro:
            places = list(self._expansions(macro, position, word, self._code.expansions.users([macro])))
        else:
            copies = self._macros.copies_of(variant.source, word)
            places = [
                place for copy in copies for place in _places(copy, copy.offsets_from((None, position)))
            ]
        found = (declarations_of(place.variant, word).by_position.get(place.position) for place in places)
        return list(filter(None, found))

    def _after_argument(self, macro: Macro, position: int, spelling: Spelling) -> Iterator[Reading]:
        """For `space::f`, where `space` is a parameter."""
        body = macro.body
        colons, at = body.next_token(position + len(spelling.words[0]))
        word, second = body.next_token(at + len(colons))
        is_written = (
            colons == "::" and len(spelling.words) > 1 and body.code.startswith(spelling.words[0], position)
        )
        if is_written:
            for place in self._expansions(macro, second, word, self._code.expansions.users([macro])):
                name = name_ending_at(place.variant, place.position, word)
                words = (*name.spelling.words[:-1], *spelling.words[1:])
                yield LookupContext(place.variant, name.start), Spelling(words, name.rooted)

    def _expansions(
        self, macro: Macro, position: int, word: str, paths: list[str]
    ) -> Iterator[LookupContext]:
        """Where a place in a macro's body comes to stand in some files."""
        code = self._code
        for path in paths:
            names = frozenset(each.name for each in code.expansions.enclosing_macros(macro))
            for copy in self._macros.copies_of(code.source_file(path), word, names):
                yield from _places(copy, copy.offsets_from((macro, position)))

    def _corrected(self, query: Query, readings: list[Reading]) -> list[Binding]:
        found = {
            binding.names: binding
            for place, spelling in readings
            for binding in self._code.lookup.with_includers(place.seeing_macros(), spelling, query.scope_only)
        }
        differs = found and found.keys() != {binding.names for binding in query.written}
        return list(map(_in_original, found.values())) if differs else query.written

    def _is_worthwhile(self, variant: Variant, query: Query) -> bool:
        """Only for the words of rules. The rest are looked up to learn about those."""
        is_asked = query.spelling.words[-1] in self._code.assumed_by_word
        return is_asked and not isinstance(variant.source, ExpandedFile)

    def may_differ(self, variant: Variant, position: int, query: Query) -> bool:
        source = variant.source
        if self._macros.affecting_in(source, query.spelling.words[0]):
            return True
        # Reading all headers for rivals pays only where many files are read.
        is_screened = self._code.is_widely_read and not source.fragment
        if is_screened and not self.rivals.may_be_named_in(source.path, query):
            return False
        # An owner that nothing declares may be a class that a macro names.
        return self._macros.surround(variant, position) or any(
            not owner.declaration for owner in self._code.lookup.owners(variant, position)
        )


def _places(copy: ExpandedFile, offsets: list[int], inner: FullName = ()) -> list[LookupContext]:
    return [LookupContext(variant, at, inner) for at in offsets for variant in copy.variants_at(at)]


def _in_original(binding: Binding) -> Binding:
    """A declaration in a copy stands for the one in the file or in a macro's body."""
    found = binding.declaration
    if found is None or not isinstance(copy := found.variant.source, ExpandedFile):
        return binding
    macro, position = copy.origin_of(found.offset)
    variant = macro.body if macro else next(iter(copy.original.variants_at(position)), None)
    if variant is None:
        return binding._replace(declaration=None)
    own = declarations_of(variant, found.name).by_position.get(position)
    if own is None and not macro and not copy.codebase.assumed.isdisjoint(binding.names):
        return binding._replace(declaration=None)  # as elsewhere, for a rule's name that an argument declares
    if own is None or (own.scope, own.target) != (found.scope, found.target):
        own = replace(
            found,
            variant=variant,
            position=position,
            start=position,
            end=position,
            declarator=None,
            body=None,
        )
    return binding._replace(declaration=own)
