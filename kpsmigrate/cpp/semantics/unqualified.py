"""Lookup of a bare word, from the innermost scope outward."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding, joined, undeclared
from kpsmigrate.cpp.semantics.class_bodies import may_be_lacking
from kpsmigrate.cpp.semantics.declarations import (
    DIRECTIVES,
    REDIRECTIONS,
    VALUES,
    Declaration,
    Kind,
    is_value,
)
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.qualified import declared_in
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName, common_depth, starts_with
from kpsmigrate.cpp.syntax.tree import node_at

if TYPE_CHECKING:
    from kpsmigrate.cpp.semantics.lookup import Lookup

_Trail = tuple[FullName, ...]


class UnqualifiedLookup:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._qualified = lookup.qualified

    def in_blocks(self, place: LookupContext, word: str, scope_only: bool) -> list[Binding]:
        """Locals, template parameters, and the members of enclosing classes and their bases."""
        variant, position = place.variant, place.position
        block = variant.block_at(position)
        for owner in self._lookup.befriended(variant, position):
            if members := self._qualified.member(place, owner, word, scope_only):
                return members
        visible = [
            found
            for found in declarations_of(variant, word).around(position)
            if place.sees(found)
            and not (scope_only and is_value(found))
            # Outside its functions' bodies, a class sees only the types above.
            and not (found.of_class and found.start == block.open and is_not_yet_declared(found, position))
        ]
        while not (visible and visible[0].start >= block.open):
            if not block.parent or head_of(variant, block).kind is BlockKind.NAMESPACE:
                break
            if included := self._qualified.included_members(place, block, word, scope_only):
                return included
            if inherited := self._qualified.inherited(place, block, word, scope_only):
                return (
                    self._beside_outer(inherited, place, word, scope_only)
                    if _may_be_lacking(inherited)
                    else inherited
                )
            if passed := self._qualified.through_arguments(place, block, word, scope_only):
                meanings = self._beside_outer(passed, place, word, scope_only)
                # A base that nothing declares may as well have the word itself, so it gives only doubt.
                if meanings != passed or not self._qualified.has_unseen_base(variant, block):
                    return meanings
            block = block.parent
        for count in range(1, len(visible) + 1):
            if place.is_sure_of(visible[:count]):
                return self._qualified.bindings_of(visible[:count])
        found = self._qualified.bindings_of(visible)
        return self._beside_outer(found, place, word, scope_only) if visible and not variant.macro else found

    def _beside_outer(
        self, unsure: list[Binding], place: LookupContext, word: str, scope_only: bool
    ) -> list[Binding]:
        return unsure + [
            binding for binding in self.in_namespaces(place, word, scope_only) if binding.declaration
        ]

    def in_namespaces(self, place: LookupContext, word: str, scope_only: bool) -> list[Binding]:
        scope = around = namespace_at(place.variant, place.position) + place.inner
        if _is_declared_off_the_path(place, word, scope):
            for owner in self._lookup.owners(place.variant, place.position):
                # An owner that nothing declares is taken as global, but is defined in this namespace.
                scope = (
                    owner.alias_chain[-1]
                    if owner.alias_chain and starts_with(owner.alias_chain[-1], around)
                    else around
                )
                if members := self._in_classes(place, scope, word, scope_only):
                    outer = (
                        self._in_scope(place, scope[:-1], word, scope_only)
                        if _may_be_lacking(members)
                        else []
                    )
                    return members + [binding for binding in outer if binding.declaration]
        return self._in_scope(place, scope, word, scope_only)

    def _in_scope(self, place: LookupContext, scope: FullName, word: str, scope_only: bool) -> list[Binding]:
        nominated = self._nominated(place, scope)
        levels = [
            [(scope[:depth],), *(alias_chain for alias_chain, level in nominated if level == depth)]
            for depth in range(len(scope), -1, -1)
        ]
        if found := self._in_levels(place, levels, word, scope_only):
            return found
        assumed = place.variant.source.codebase.assumed
        candidates = (joined(alias_chain, word) for level in levels for alias_chain in level)
        return [undeclared(*next((names for names in candidates if assumed.intersection(names)), [(word,)]))]

    def _in_classes(
        self, place: LookupContext, scope: FullName, word: str, scope_only: bool
    ) -> list[Binding]:
        """In the class of an out-of-line definition, then in those that it is nested in."""
        for depth in range(len(scope), 0, -1):
            is_class = any(d.kind is Kind.CLASS for d in place.members(scope[: depth - 1], scope[depth - 1]))
            if is_class and (
                found := self._qualified.member(
                    place, undeclared(scope[:depth]), word, scope_only, from_inside=True
                )
            ):
                return found
        return []

    def _in_levels(
        self, place: LookupContext, levels: list[list[_Trail]], word: str, scope_only: bool
    ) -> list[Binding]:
        """A declaration that only some configurations have does not end the search."""
        found: list[Binding] = []
        hiders: list[Declaration] = []
        for level in levels:
            declared = [
                (alias_chain, d)
                for alias_chain in level
                for d in declared_in(place, alias_chain, word, scope_only)
            ]
            if declared and hiders and place.is_sure_of(hiders):
                break
            hiders = [declaration for _, declaration in declared] or hiders
            for alias_chain in dict.fromkeys(alias_chain for alias_chain, _ in declared):
                of_alias_chain = [declaration for each, declaration in declared if each == alias_chain]
                found += self._qualified.bindings_of(of_alias_chain, joined(alias_chain, word))
        return found

    def _nominated(self, place: LookupContext, scope: FullName) -> list[tuple[_Trail, int]]:
        """The namespaces that using-directives bring in, each with the depth at which its names appear."""
        local = declarations_of(place.variant, DIRECTIVES).around(place.position)
        pending = [(directive, scope) for directive in local if place.sees(directive)]
        pending += (
            (d, scope[:n]) for n in range(len(scope) + 1) for d in place.members(scope[:n], DIRECTIVES)
        )
        nominated: dict[tuple[_Trail, int], None] = {}
        for directive, holder in pending:
            for alias_chain in (
                binding.alias_chain for binding in self._lookup.targets(directive) if binding.alias_chain
            ):
                key = alias_chain, common_depth(holder, alias_chain[-1])
                if key not in nominated:
                    nominated[key] = None
                    pending += ((inner, holder) for inner in place.members(alias_chain[-1], DIRECTIVES))
        return list(nominated)


def is_not_yet_declared(member: Declaration, position: int) -> bool:
    """For a position that stands directly in the member's class. Initialisers see the whole class."""
    if member.kind in VALUES:  # these never hide a name in C, nor the type in `Color Color;`
        variant = member.variant
        following = variant.next_token(position + len(member.name))[0]
        is_type = is_identifier(following) or following in ("*", "&")
        layer = member.declarator and member.declarator.function  # a method is declared after its parameters
        declared_at = layer.end if layer and position != member.position else member.position
        return variant.source.is_c(variant.base + position) or (
            is_type and position < declared_at and not _is_in_initialiser(variant, position)
        )
    is_own = member.kind in REDIRECTIONS and ";" not in member.variant.code[member.position : position]
    return (position < member.position or is_own) and not _is_in_initialiser(member.variant, position)


def _may_be_lacking(members: list[Binding]) -> bool:
    """Lookup does not tell the specialisations of a template apart."""
    return all(may_be_lacking(binding.declaration) for binding in members)


def _is_in_initialiser(variant: Variant, position: int) -> bool:
    """That of a constructor, a field or a parameter."""
    node = node_at(variant, position)
    while node and (parent := node.parent) and parent.type != "field_declaration_list":
        if parent.type == "field_initializer_list" or node == parent.field("default_value"):
            return True
        node = parent
    return False


def _is_declared_off_the_path(place: LookupContext, word: str, scope: FullName) -> bool:
    """If not, it is needless to find out which class an out-of-line definition belongs to."""
    code = place.variant.source.codebase
    scopes = place.scopes_declaring(word)
    scopes += (name[:-1] for name in code.assumed_by_word.get(word, ()))
    return not all(starts_with(scope, other) for other in scopes)
