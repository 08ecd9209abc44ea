"""Lookup of a bare word, from the innermost scope outward."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import DIRECTIVES, REDIRECTIONS, VALUES, Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import BlockKind, head_of, namespace_at
from kpsmigrate.cpp.index import members_in
from kpsmigrate.cpp.meanings import Meaning, joined, undeclared
from kpsmigrate.cpp.names import FullName, common_depth, starts_with
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.qualified import declared_in

if TYPE_CHECKING:
    from kpsmigrate.cpp.lookup import Lookup

_Trail = tuple[FullName, ...]


class UnqualifiedLookup:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._qualified = lookup.qualified

    def in_blocks(self, place: Place, word: str, scope_only: bool) -> list[Meaning]:
        """Locals, template parameters, and the members of enclosing classes and their bases."""
        view, position = place.view, place.position
        block = view.block_at(position)
        visible = [
            found
            for found in declarations_of(view, word).around(position)
            if place.sees(found)
            and not (scope_only and found.kind in VALUES)
            # Outside its functions' bodies, a class sees only the types above.
            and not (found.of_class and found.start == block.open and _not_yet_declared(found, position))
        ]
        while not (visible and visible[0].start >= block.open):
            if not block.parent or head_of(view, block).kind is BlockKind.NAMESPACE:
                break
            if inherited := self._qualified.inherited(place, block, word, scope_only):
                return inherited
            block = block.parent
        for count in range(1, len(visible) + 1):
            if place.is_sure_of(visible[:count]):
                return self._qualified.meanings_of(visible[:count])
        outer = self.in_namespaces(place, word, scope_only) if visible and not view.macro else []
        return self._qualified.meanings_of(visible) + [meaning for meaning in outer if meaning.declaration]

    def in_namespaces(self, place: Place, word: str, scope_only: bool) -> list[Meaning]:
        scope = around = namespace_at(place.view, place.position) + place.inner
        if _is_declared_off_the_path(place, word, scope):
            for owner in self._lookup.owners(place.view, place.position):
                # An owner that nothing declares is taken as global, but is defined in this namespace.
                scope = owner.trail[-1] if owner.trail and starts_with(owner.trail[-1], around) else around
                if members := self._in_classes(place, scope, word, scope_only):
                    return members
        nominated = self._nominated(place, scope)
        levels = [
            [(scope[:depth],), *(trail for trail, level in nominated if level == depth)]
            for depth in range(len(scope), -1, -1)
        ]
        if found := self._in_levels(place, levels, word, scope_only):
            return found
        assumed = place.view.source.codebase.assumed
        candidates = (joined(trail, word) for level in levels for trail in level)
        return [undeclared(*next((names for names in candidates if assumed.intersection(names)), [(word,)]))]

    def _in_classes(self, place: Place, scope: FullName, word: str, scope_only: bool) -> list[Meaning]:
        """In the class of an out-of-line definition, then in those that it is nested in."""
        for depth in range(len(scope), 0, -1):
            is_class = any(d.kind is Kind.CLASS for d in place.members(scope[: depth - 1], scope[depth - 1]))
            if is_class and (
                found := self._qualified.member(place, undeclared(scope[:depth]), word, scope_only)
            ):
                return found
        return []

    def _in_levels(
        self, place: Place, levels: list[list[_Trail]], word: str, scope_only: bool
    ) -> list[Meaning]:
        """A declaration that only some configurations have does not end the search."""
        found: list[Meaning] = []
        hiders: list[Declaration] = []
        for level in levels:
            declared = [(trail, d) for trail in level for d in declared_in(place, trail, word, scope_only)]
            if declared and hiders and place.is_sure_of(hiders):
                break
            hiders = [declaration for _, declaration in declared] or hiders
            for trail in dict.fromkeys(trail for trail, _ in declared):
                of_trail = [declaration for each, declaration in declared if each == trail]
                found += self._qualified.meanings_of(of_trail, joined(trail, word))
        return found

    def _nominated(self, place: Place, scope: FullName) -> list[tuple[_Trail, int]]:
        """The namespaces that using-directives bring in, each with the depth at which its names appear."""
        local = declarations_of(place.view, DIRECTIVES).around(place.position)
        pending = [(directive, scope) for directive in local if place.sees(directive)]
        pending += (
            (d, scope[:n]) for n in range(len(scope) + 1) for d in place.members(scope[:n], DIRECTIVES)
        )
        nominated: dict[tuple[_Trail, int], None] = {}
        for directive, holder in pending:
            for trail in (meaning.trail for meaning in self._lookup.targets(directive) if meaning.trail):
                key = trail, common_depth(holder, trail[-1])
                if key not in nominated:
                    nominated[key] = None
                    pending += ((inner, holder) for inner in place.members(trail[-1], DIRECTIVES))
        return list(nominated)


def _not_yet_declared(member: Declaration, position: int) -> bool:
    if member.kind in VALUES:  # default arguments and initialisers see the whole class
        return False
    return position < member.position or (
        member.kind in REDIRECTIONS and ";" not in member.view.code[member.position : position]
    )


def _is_declared_off_the_path(place: Place, word: str, scope: FullName) -> bool:
    """If not, it is needless to find out which class an out-of-line definition belongs to."""
    code = place.view.source.codebase
    scopes = code.index(word).scopes(place.files)
    scopes += (declaration.scope or () for declaration in members_in(place.view, word))
    scopes += (name[:-1] for name in code.assumed_by_word.get(word, ()))
    return not all(starts_with(scope, other) for other in scopes)
