"""Lookup inside a namespace or class: through its aliases, using-directives and bases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import DIRECTIVES, Declaration, Kind, considered
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import head_of
from kpsmigrate.cpp.meanings import OPAQUE, Meaning, joined, undeclared, unique
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.view import Block, View

if TYPE_CHECKING:
    from kpsmigrate.cpp.lookup import Lookup


class QualifiedLookup:
    """`scope_only` is for a word that `::` follows, which no variable or function can hide."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def descend(
        self, place: Place, owners: list[Meaning], words: FullName, scope_only: bool
    ) -> list[Meaning]:
        for number, word in enumerate(words, 1):
            only = scope_only or number < len(words)
            owners = [
                member
                for owner in owners
                for member in self.member(place, owner, word, only)
                or self._bases_named(owner, word)
                or [undeclared(*joined(owner.trail, word))]
            ]
        return owners

    def _bases_named(self, owner: Meaning, word: str) -> list[Meaning]:
        """A class inherits the names of its bases, so `Derived::Base` is the base."""
        declared = owner.declaration
        if not declared or not declared.body or declared.kind is not Kind.CLASS:
            return []
        names = joined(owner.trail, word)
        return [
            Meaning(names, unique(names + base.trail), base.declaration)
            for base in self.ancestors(declared.view, declared.body)
            if base.trail and base.trail[-1][-1] == word
        ]

    def member(
        self, place: Place, owner: Meaning, word: str, scope_only: bool, visited: set[FullName] | None = None
    ) -> list[Meaning]:
        visited = set() if visited is None else visited
        if not owner.trail or owner.trail[-1] in visited:
            return []
        scope, names = owner.trail[-1], joined(owner.trail, word)
        visited.add(scope)
        if declared := declared_in(place, owner.trail, word, scope_only):
            return self.meanings_of(declared, names)
        others = [
            m for directive in place.members(scope, DIRECTIVES) for m in self._lookup.targets(directive)
        ]
        if scope and place.sees_class_member(word):
            classes = (d for d in place.members(scope[:-1], scope[-1]) if d.kind is Kind.CLASS)
            others += (base for d in classes if d.body for base in self._bases_of(d.view, d.body))
        return [
            Meaning(unique(names + found.names), unique(names + found.trail), found.declaration)
            for other in others
            for found in self.member(place, other, word, scope_only, visited)
        ]

    def inherited(self, place: Place, body: Block, word: str, scope_only: bool) -> list[Meaning]:
        """What the bases of a class in the place's own view declare under a name."""
        if not head_of(place.view, body).bases or not place.sees_class_member(word):
            return []
        return [
            m for base in self._bases_of(place.view, body) for m in self.member(place, base, word, scope_only)
        ]

    def ancestors(self, view: View, body: Block) -> list[Meaning]:
        """The bases of a class, and theirs. Those that depend on a template parameter count too."""
        found = list(self._bases_of(view, body, dependent_too=True))
        for base in found:
            classes = [base.declaration] if base.declaration and base.declaration.body else []
            if base.trail and not classes:  # an alias
                classes = view.source.codebase.declarations_in_root(base.trail[-1], view.source)
            inherited = (self._bases_of(d.view, d.body, dependent_too=True) for d in classes if d.body)
            found += (each for bases in inherited for each in bases if each not in found)
        return found

    def _bases_of(self, view: View, body: Block, dependent_too: bool = False) -> list[Meaning]:
        """Lookup does not enter a base that depends on a template parameter."""
        key = body, dependent_too
        known: dict[tuple[Block, bool], list[Meaning]] = view.memos[self]
        if key not in known:
            known[key] = []  # a class may name itself
            head = head_of(view, body)
            known[key] = [
                meaning
                for spelling, arguments in head.bases
                if spelling and (dependent_too or not _depends(view, body, arguments))
                for meaning in self._lookup.resolve(view, head.start, spelling, scope_only=True)
            ]
        return known[key]

    def meanings_of(
        self, declarations: list[Declaration], spelled: tuple[FullName, ...] = ()
    ) -> list[Meaning]:
        meanings: dict[tuple[FullName, ...] | Declaration, Meaning] = {}
        # A definition says more than a forward declaration, so it is the one that stands for both.
        for declaration in sorted(declarations, key=lambda each: each.body is None):
            scopes = (scope for scope in (declaration.other_scope, declaration.scope) if scope is not None)
            names = unique(spelled + joined(scopes, declaration.name))
            # The members of an inline namespace are filed under the one around it.
            is_merged = _is_inline(declaration) and names[-1] not in declaration.view.source.codebase.assumed
            fallback = undeclared(names[-1][:-1]) if is_merged else OPAQUE
            for target in self._lookup.targets(declaration) or [fallback]:
                trail = unique(names + target.trail)
                meanings.setdefault(trail or declaration, Meaning(names, trail, declaration))
        return list(meanings.values())


def declared_in(place: Place, scopes: Sequence[FullName], word: str, scope_only: bool) -> list[Declaration]:
    found = [declaration for scope in scopes for declaration in place.members(scope, word)]
    for name in () if found else place.view.source.codebase.assumed_by_word.get(word, ()):
        # An inline namespace that a rule spells keeps its members under its own name.
        if len(name) > 2 and name[:-2] in scopes and any(map(_is_inline, place.members(name[:-2], name[-2]))):
            found += place.members(name[:-1], word)
    return considered(found, scope_only)


def _is_inline(declaration: Declaration) -> bool:
    body = declaration.body
    return body is not None and declaration.name in head_of(declaration.view, body).inline


def _depends(view: View, body: Block, arguments: tuple[str, ...]) -> bool:
    around = (d for word in arguments for d in declarations_of(view, word).around(body.open))
    return any(d.scope is None and d.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT) for d in around)
