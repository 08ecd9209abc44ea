"""C++ name lookup. It returns every candidate, since `#if` arms and macro expansions can disagree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.heads import defined_name_qualifier, namespace_at, namespace_block
from kpsmigrate.cpp.meanings import OPAQUE, Meaning, undeclared
from kpsmigrate.cpp.names import FullName, Spelling, spelling_of, starts_with
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.qualified import QualifiedLookup
from kpsmigrate.cpp.statements import declaration_end
from kpsmigrate.cpp.unqualified import UnqualifiedLookup
from kpsmigrate.cpp.view import View
from kpsmigrate.cpp.visibility import FileSet
from kpsmigrate.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_MAX_SIGNATURE = 4000  # characters searched for the name of an out-of-line definition


class Lookup:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.qualified = QualifiedLookup(self)
        self._unqualified = UnqualifiedLookup(self)

    def resolve(
        self, view: View, position: int, spelling: Spelling, scope_only: bool = False
    ) -> list[Meaning]:
        """What a name means if written at a position. `scope_only` is for one that `::` follows."""
        may_expand = len(spelling.words) > 1 and self._code.macros.count(spelling.words[0])
        if may_expand and (expanded := self._expanded(view, position, spelling)):
            return [m for each in expanded for m in self._resolve(view, position, each, scope_only)]
        return self._resolve(view, position, spelling, scope_only)

    def _expanded(self, view: View, position: int, spelling: Spelling) -> list[Spelling]:
        """What `NS::f` stands for, given `#define NS ::lib`."""
        table, (word, *rest) = self._code.macros, spelling.words
        if view.macro and view.macro.has_parameter(word):
            return []
        macros = table.active(word, view.source, view.base + position)
        bodies = dict.fromkeys(spelling_of(macro.body.code) for macro in macros if macro.parameters is None)
        return [Spelling((*body.words, *rest), body.rooted or spelling.rooted) for body in bodies if body]

    def _resolve(self, view: View, position: int, spelling: Spelling, scope_only: bool) -> list[Meaning]:
        if view.macro:
            return list(dict.fromkeys(self._in_macro(view, position, spelling, scope_only)))
        return self._in_file(view, position, (), spelling, scope_only)

    def is_hidden(self, view: View, position: int, name: FullName) -> bool:
        """Whether a full name needs a leading `::` here, as `common::f` does where `cinn::common` exists."""
        head, resolve = Spelling(name[:1]), self._in_macro if view.macro else self.resolve
        for meaning in resolve(view, position, head, len(name) > 1):
            if head.words not in meaning.trail:
                return True
        return False

    def targets(self, declaration: Declaration) -> list[Meaning]:
        """What an alias, a using-declaration or a using-directive names."""
        if declaration.target is None:
            return []
        view, position = declaration.view, declaration.position
        known: dict[Declaration, list[Meaning]] = view.memos[self, "targets"]
        if declaration not in known:
            known[declaration] = []  # aliases can form a circle
            before = position - (declaration.start <= position)  # a typedef does not see itself
            scope_only = declaration.kind is not Kind.USING
            known[declaration] = self.resolve(view, before, declaration.target, scope_only)
        return known[declaration]

    def owners(self, view: View, position: int) -> list[Meaning]:
        """The class or namespace `A` of the definition `void A::f() { ... }` around a position."""
        block, anchor = view.block_at(position), position
        namespace = namespace_block(view, block)
        while block is not namespace and block.parent:
            anchor, block = block.open, block.parent
        while (opening := view.enclosing(anchor)) > block.open:
            anchor = opening
        start = view.statement_start(anchor)
        known: dict[int, tuple[list[Meaning], int]] = view.memos[self, "owners"]
        if start not in known:
            known[start] = [], 0
            end = declaration_end(view, start)
            end = view.opening(end) if view.code[end : end + 1] == "}" else end
            if qualifier := defined_name_qualifier(view, start, min(end, start + _MAX_SIGNATURE)):
                spelling, at, after = qualifier
                known[start] = self.resolve(view, at, spelling, scope_only=True), after
        owners, after = known[start]
        return owners if position >= after else []

    def at(self, place: Place, spelling: Spelling, scope_only: bool) -> list[Meaning]:
        """What a name means among just the files that a place sees."""
        (word, *rest), unqualified = spelling.words, self._unqualified
        if spelling.rooted:
            return self.qualified.descend(place, [undeclared(())], spelling.words, scope_only)
        only = scope_only or bool(rest)
        heads = unqualified.in_blocks(place, word, only) or unqualified.in_namespaces(place, word, only)
        return self.qualified.descend(place, heads, tuple(rest), scope_only)

    def _in_macro(self, view: View, position: int, spelling: Spelling, scope_only: bool) -> Iterator[Meaning]:
        """A name that the body does not declare means what it means where the macro is expanded."""
        assert view.macro
        word, head_only = spelling.words[0], scope_only or len(spelling.words) > 1
        if view.macro.has_parameter(word):
            yield OPAQUE
            return
        place = Place(view, position)
        if not spelling.rooted and (local := self._unqualified.in_blocks(place, word, head_only)):
            yield from self.qualified.descend(place, local, spelling.words[1:], scope_only)
            return
        inner = namespace_at(view, position)
        is_expanded = False
        for site in () if spelling.rooted else self._code.expansions.sites(view.macro, word, head_only):
            is_expanded = True
            yield from self._in_file(*site, inner, spelling, scope_only)
        for outer in () if is_expanded else view.source.views:
            yield from self._in_file(outer, view.macro.directive.start, inner, spelling, scope_only)

    def _in_file(
        self, view: View, position: int, inner: FullName, spelling: Spelling, scope_only: bool
    ) -> list[Meaning]:
        if not inner and (sole := self._code.survey.sole_meaning(view, position, spelling, scope_only)):
            return [sole]
        place = Place(view, position, inner)
        own = self.at(place, spelling, scope_only)
        is_settled = all(d and d.is_local and d.view is view for _, _, d in own)
        if is_settled or not is_header(view.source.path) or view.source.fragment:
            return own
        return list(dict.fromkeys(self._with_includers(place, own, spelling, scope_only)))

    def _with_includers(
        self, place: Place, own: list[Meaning], spelling: Spelling, scope_only: bool
    ) -> list[Meaning]:
        """A header also sees what its includers read before it, which matters only if some file could."""
        code, path = self._code, place.view.source.path
        declared = [meaning for meaning in own if meaning.declaration]
        candidates = code.visibility.headers | code.survey.declaring_before_includes(spelling.words[0])
        everywhere = place.seeing(candidates & ~code.visibility.bit(path))
        # Once the header declares the whole name, only another meaning of its first word can change it.
        asked = spelling._replace(words=spelling.words[:1]) if len(declared) == len(own) else spelling
        only = scope_only or asked != spelling
        others, known = self.at(everywhere, asked, only), {m.trail for m in self.at(place, asked, only)}
        possible = {meaning.trail for meaning in others}
        if possible == known:
            return own if declared else others
        if len(declared) == len(own) and {trail[-1:] for trail in possible} == {
            trail[-1:] for trail in known
        }:
            return own  # other names for the same thing
        new_names = {name for trail in possible - known for name in trail}
        rivals = [
            files
            for name in new_names
            if (files := code.index(name[-1]).adding(name[:-1], everywhere.files, place.files))
        ]
        rivals += self._less_direct_rivals(place, everywhere.files, asked.words, new_names)
        before = reduce(or_, (code.visibility.preceding(path, files) for files in rivals), 0)
        return declared + self.at(place.seeing(place.files | before), spelling, scope_only)

    def _less_direct_rivals(
        self, place: Place, files: FileSet, words: FullName, names: set[FullName]
    ) -> list[FileSet]:
        """The files that give a qualifier its meaning, and those whose directives lead to `names`."""
        code, around = self._code, namespace_at(place.view, place.position)
        is_direct = all(name[-1] != words[-1] or starts_with(around, name[: -len(words)]) for name in names)
        indexes = map(code.index, (*words[:-1], *([] if is_direct else [DIRECTIVES])))
        groups = (
            index.adding(scope, files, place.files) for index in indexes for scope in index.scopes(files)
        )
        return list(filter(None, groups))
