"""C++ name lookup. It returns every candidate, since `#if` arms and macro expansions can disagree."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.replacement import Origin
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.bindings import OPAQUE, Binding, undeclared
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.qualified import QualifiedLookup
from kpsmigrate.cpp.semantics.qualified_classes import settle_qualified_classes
from kpsmigrate.cpp.semantics.rivals import Query
from kpsmigrate.cpp.semantics.unqualified import UnqualifiedLookup
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at, spelling_between, starts_with
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.out_of_line import defined_name_at, friend_taking, out_of_line_anchor, qualifier_of
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_TYPES = frozenset((Kind.CLASS, Kind.ALIAS))
_VARIABLES = frozenset((Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT))
_TARGETS: Memo[Declaration, list[Binding]] = Memo()
_AMONG_FILES: Memo[tuple[Spelling, bool, object], list[Binding]] = Memo()
_RESOLVED: Memo[tuple[Spelling, bool, Hashable], list[Binding]] = Memo()
_OWNERS: Memo[int, tuple[list[Binding], int]] = Memo()


class Lookup:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.qualified = QualifiedLookup(self)
        self._unqualified = UnqualifiedLookup(self)

    def resolve(
        self, variant: Variant, position: int, spelling: Spelling, scope_only: bool = False
    ) -> list[Binding]:
        """What a name means if written at a position. `scope_only` is for one that `::` follows."""
        if len(spelling.words) == 1:
            return self._resolve(variant, position, spelling, scope_only)
        return self._resolve_past_macro(variant, position, spelling, scope_only)

    def _resolve_past_macro(
        self, variant: Variant, position: int, spelling: Spelling, scope_only: bool
    ) -> list[Binding]:
        if not self._code.macros.count(spelling.words[0]):
            return self._resolve(variant, position, spelling, scope_only)
        spellings = self._expanded(variant, position, spelling, ())
        return [found for each in spellings for found in self._resolve(variant, position, each, scope_only)]

    def _expanded(
        self, variant: Variant, position: int, spelling: Spelling, replaced: FullName
    ) -> list[Spelling]:
        """What `NS::f` stands for, given `#define NS ::lib`. No macro is `replaced` twice."""
        table, (word, *rest) = self._code.macros, spelling.words
        if word in replaced or (variant.macro and variant.macro.has_parameter(word)):
            return [spelling]
        macros = table.naming_scope(word, variant.source, variant.base + position)
        bodies = dict.fromkeys(spelling_between(m.body, 0, len(m.body.code)) for m in macros)
        joined = (Spelling((*body.words, *rest), body.rooted or spelling.rooted) for body in bodies if body)
        return [
            each for name in joined for each in self._expanded(variant, position, name, (*replaced, word))
        ] or [spelling]

    def _resolve(
        self, variant: Variant, position: int, spelling: Spelling, scope_only: bool
    ) -> list[Binding]:
        if not variant.macro:
            return self._in_file(variant, position, (), spelling, scope_only)
        written = list(dict.fromkeys(self._in_macro(variant, position, spelling, scope_only)))
        return self._code.rescoping.in_macro(variant, position, Query(spelling, scope_only, written))

    def settle_classes(self, variant: Variant) -> None:
        """For the syntax layer, when it meets a qualified one. Only rules that name a scope need it."""
        if self._code.assumed:
            settle_qualified_classes(variant)

    def names_type(self, word: Node) -> bool:
        """For the syntax layer, where the file itself does not tell how a statement reads."""
        return self._is_ever(word, _TYPES) and set() < self.kinds_named(word) <= _TYPES

    def names_variable(self, word: Node) -> bool:
        return self._is_ever(word, _VARIABLES) and not self.kinds_named(word).isdisjoint(_VARIABLES)

    def _is_ever(self, word: Node, kinds: frozenset[Kind]) -> bool:
        """Whether the file or any header declares such a thing. That takes no include graph to find out."""
        in_headers = self._code.index(word.text).everywhere(self._code.visibility.headers)
        declared = (*declarations_of(word.variant, word.text).all, *in_headers)
        return word.variant.macro is not None or any(each.kind in kinds for each in declared)

    def kinds_named(self, word: Node) -> set[Kind]:
        name = name_ending_at(word.variant, word.start, word.text)
        bindings = self.resolve(word.variant, name.start, name.spelling)
        return {binding.declaration.kind for binding in bindings if binding.declaration}

    def is_hidden(self, variant: Variant, position: int, name: FullName) -> bool:
        """Whether a full name needs a leading `::` here, as `common::f` does where `cinn::common` exists."""
        head = Spelling(name[:1])
        for binding in self._resolve(variant, position, head, len(name) > 1):
            if head.words not in binding.alias_chain:
                return True
        return False

    def targets(self, declaration: Declaration) -> list[Binding]:
        """What an alias, a using-declaration or a using-directive names."""
        if declaration.target is None:
            return []
        variant, position = declaration.variant, declaration.position
        self.settle_classes(variant)  # that looks names up, and would find this target unfinished
        known = variant.memos[_TARGETS]
        if declaration not in known:
            known[declaration] = []  # aliases can form a circle
            before = (
                position - 1 if declaration.start <= position else position
            )  # a typedef does not see itself
            scope_only = declaration.kind is not Kind.USING
            # No rule's word is looked up here, so a macro gives way even where it is the whole name.
            known[declaration] = self._resolve_past_macro(variant, before, declaration.target, scope_only)
        return known[declaration]

    def owners(self, variant: Variant, position: int) -> list[Binding]:
        """The class or namespace `A` of the definition `void A::f() { ... }` around a position."""
        anchor = out_of_line_anchor(variant, position)
        if anchor is None:
            return []
        known = variant.memos[_OWNERS]
        if anchor not in known:
            known[anchor] = [], 0
            name = defined_name_at(variant, anchor)
            if name and (qualifier := qualifier_of(name)):
                spelling, after = qualifier
                known[anchor] = (
                    self._resolve_past_macro(variant, name.start, spelling, scope_only=True),
                    after,
                )
        owners, after = known[anchor]
        return owners if position >= after else []

    def befriended(self, variant: Variant, position: int) -> list[Binding]:
        """The `A` of `friend void A::f(T);`, for a position among the parameters."""
        name = friend_taking(variant, position)
        qualifier = name and qualifier_of(name)
        return self.resolve(variant, name.start, qualifier[0], scope_only=True) if name and qualifier else []

    def at(self, place: LookupContext, spelling: Spelling, scope_only: bool) -> list[Binding]:
        """What a name means among just the files that a place sees."""
        (word, *rest), unqualified = spelling.words, self._unqualified
        if spelling.rooted:
            return self.qualified.descend(place, [undeclared(())], spelling.words, scope_only)
        only = scope_only or bool(rest)
        heads = unqualified.in_blocks(place, word, only) or unqualified.in_namespaces(place, word, only)
        return self.qualified.descend(place, heads, tuple(rest), scope_only)

    def _in_macro(
        self, variant: Variant, position: int, spelling: Spelling, scope_only: bool
    ) -> Iterator[Binding]:
        """A name that the body does not declare means what it means where the macro is expanded."""
        assert variant.macro
        word, head_only = spelling.words[0], scope_only or len(spelling.words) > 1
        if variant.macro.has_parameter(word):
            yield OPAQUE
            return
        place = LookupContext(variant, position)
        if not spelling.rooted and (local := self._unqualified.in_blocks(place, word, head_only)):
            yield from self.qualified.descend(place, local, spelling.words[1:], scope_only)
            return
        inner = namespace_at(variant, position)
        is_expanded = False
        for site in () if spelling.rooted else self._code.expansions.sites(variant.macro, word, head_only):
            is_expanded = True
            yield from self._in_file(*site, inner, spelling, scope_only, (variant.macro, position))
        for outer in () if is_expanded else variant.source.variants:
            yield from self._in_file(outer, variant.macro.directive.start, inner, spelling, scope_only)

    def _in_file(
        self,
        variant: Variant,
        position: int,
        inner: FullName,
        spelling: Spelling,
        scope_only: bool,
        body: Origin | None = None,
    ) -> list[Binding]:
        if not inner and (
            sole := self._code.global_lookup.sole_binding(variant, position, spelling, scope_only)
        ):
            return [sole]
        place = LookupContext(variant, position, inner)
        written = self.with_includers(place, spelling, scope_only)
        query = Query(spelling, scope_only, written)
        return self._where_pasted(place, query) or self._code.rescoping.in_file(place, query, body)

    def _where_pasted(self, place: LookupContext, query: Query) -> list[Binding]:
        """For a file that is included in a class, a function or several namespaces."""
        source = place.variant.source
        includes = [] if place.inner or query.spelling.rooted else self._code.nesting.inner_includes(source)
        found = (binding.declaration for binding in query.written if binding.declaration)
        if (
            not includes
            or any(each.is_local or each.variant.source is source for each in found)
            or self.owners(place.variant, place.position)
        ):
            return []
        there = (
            each for include in includes for each in self.resolve(*include, query.spelling, query.scope_only)
        )
        return list({binding.names: binding for binding in there if binding.declaration}.values())

    def with_includers(self, place: LookupContext, spelling: Spelling, scope_only: bool) -> list[Binding]:
        """As `at`, where a header also sees what its includers have read before it."""
        surroundings = place.surroundings(spelling.words)
        if surroundings is None:
            return self._at_and_before(place, spelling, scope_only)
        known, key = place.variant.memos[_RESOLVED], (spelling, scope_only, surroundings)
        if key not in known:
            known[key] = self._at_and_before(place, spelling, scope_only)
        return known[key]

    def among_files(self, place: LookupContext, spelling: Spelling, scope_only: bool) -> list[Binding]:
        """As `at`, for one of many sites. Those with the same surroundings share the work."""
        surroundings = place.surroundings(spelling.words)
        known, key = place.variant.memos[_AMONG_FILES], (spelling, scope_only, surroundings)
        if surroundings is None or key not in known:
            known[key] = self.at(place, spelling, scope_only)
        return known[key]

    def _at_and_before(self, place: LookupContext, spelling: Spelling, scope_only: bool) -> list[Binding]:
        variant, own = place.variant, self.at(place, spelling, scope_only)
        is_settled = all(d and d.is_local and d.variant is variant for _, _, d in own)
        if is_settled or variant.source.fragment or not self._may_live_on_includers(variant.source.path, own):
            return own
        return list(dict.fromkeys(self._from_includers(place, own, spelling, scope_only)))

    def _may_live_on_includers(self, path: str, own: list[Binding]) -> bool:
        """A source file may be included too, and then need not declare what it uses."""
        return is_header(path) or (
            not all(each.declaration for each in own) and self._code.visibility.may_be_included(path)
        )

    def _from_includers(
        self, place: LookupContext, own: list[Binding], spelling: Spelling, scope_only: bool
    ) -> list[Binding]:
        """A header also sees what its includers read before it, which matters only if some file could."""
        code, path = self._code, place.variant.source.path
        declared = [binding for binding in own if binding.declaration]
        units = code.global_lookup.declaring_before_includes(spelling.words[0])
        candidates = code.visibility.headers | units | code.global_lookup.nominating_before_includes
        everywhere = place.seeing(candidates & ~code.visibility.bit(path))
        # Once the header declares the whole name, only another meaning of its first word can change it.
        asked = spelling._replace(words=spelling.words[:1]) if len(declared) == len(own) else spelling
        only = scope_only or asked != spelling
        others, known = self.at(everywhere, asked, only), {m.alias_chain for m in self.at(place, asked, only)}
        possible = {binding.alias_chain for binding in others}
        if possible == known:
            return own if declared else others
        if len(declared) == len(own) and {alias_chain[-1:] for alias_chain in possible} == {
            alias_chain[-1:] for alias_chain in known
        }:
            return own  # other names for the same thing
        new_names = {name for alias_chain in possible - known for name in alias_chain if name}
        rivals = [
            files
            for name in new_names
            if (files := code.index(name[-1]).adding(name[:-1], everywhere.files, place.files))
        ]
        rivals += self._less_direct_rivals(place, everywhere.files, asked.words, new_names)
        before = reduce(or_, (code.visibility.preceding(path, files) for files in rivals), 0)
        return declared + self.at(place.seeing(place.files | before), spelling, scope_only)

    def _less_direct_rivals(
        self, place: LookupContext, files: FileSet, words: FullName, names: set[FullName]
    ) -> list[FileSet]:
        """The files that give a qualifier its meaning, and those whose directives lead to `names`."""
        code, around = self._code, namespace_at(place.variant, place.position)
        is_direct = all(name[-1] != words[-1] or starts_with(around, name[: -len(words)]) for name in names)
        indexes = map(code.index, (*words[:-1], *([] if is_direct else [DIRECTIVES])))
        groups = (
            index.adding(scope, files, place.files) for index in indexes for scope in index.scopes(files)
        )
        return list(filter(None, groups))
