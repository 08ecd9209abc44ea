"""The classes whose members a place sees."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import VALUES
from kpsmigrate.cpp.semantics.unqualified import is_not_yet_declared
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.out_of_line import defined_name_at
from kpsmigrate.cpp.types.class_heads import is_class_by_macro, specifier_of
from kpsmigrate.cpp.types.classes import are_always_there
from kpsmigrate.cpp.types.macros import expansions_of, heading_macros, inside
from kpsmigrate.cpp.types.model import UNBOUND, UNKNOWN, Bound, Entity, Record, Type, either
from kpsmigrate.cpp.types.queries import Query, is_type
from kpsmigrate.cpp.types.shapes import NamePart, parts_of

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_OWNERS: Memo[Node, list[Type]] = Memo()
_DEFINED_NAMES: Memo[Block, Node | None] = Memo()


class Enclosing:
    def __init__(self, types: Types) -> None:
        self._types = types

    def members(self, query: Query, after: int) -> list[Entity]:
        """What a name's first word means in the classes around it that start after a position."""
        word, doubt = query.parts[0].word, list[Entity]()
        for owner in self.classes(query.variant, query.position, query.bound, after):
            members = self._types.classes.members(owner, word, is_bare=True)
            if found := [each for each in members if each.is_known and _is_in_sight(each, query)]:
                # A base that is out of sight may hide the member of an outer class.
                return found + list(filter(self._is_out_of_sight, doubt))
            doubt += () if query.is_scope else members
        return []

    def always_have(self, members: list[Entity], query: Query) -> bool:
        """Whether the classes around a place have one of the members that it has found in every build."""
        variant, position, classes = query.variant, query.position, self._types.classes
        owners = self.classes(variant, position, query.bound)
        return are_always_there(members, variant, position) and any(
            classes.always_has(owner, query.parts[0].word) for owner in owners
        )

    def may_inherit(self, query: Query, after: int) -> bool:
        """Whether one of those classes may have the word from something that is out of sight."""
        return any(
            self._is_out_of_sight(member)
            for owner in self.classes(query.variant, query.position, query.bound, after)
            for member in self._types.classes.members(owner, query.parts[0].word, is_bare=True)
        )

    def _is_out_of_sight(self, member: Entity) -> bool:
        """Another library's members are taken to hide nothing, or no global could be used below it."""
        owner = None if member.is_known else member.owner
        return owner is not None and not self._types.foreign.is_foreign(owner)

    def classes(self, variant: Variant, position: int, bound: Bound, after: int = -1) -> Iterator[Type]:
        """The classes whose members a place sees, innermost first, as far as they start after a position."""
        block = variant.block_at(position)
        inner = None
        while block.parent and (kind := head_of(variant, block).kind) is not BlockKind.NAMESPACE:
            if block.open < after:
                return
            if kind is BlockKind.CLASS:
                yield Record(variant, block, bound)
            inner, block = block, block.parent
        if after >= 0 and variant.enclosing(after) > block.open:  # a parameter hides the members
            return
        if not block.parent and not variant.macro:
            bodies = variant.source.codebase.nesting.classes_around(variant.source)
            yield from (Record(*body, bound) for body in bodies)
        name = _defined_name(variant, inner, position)
        if name and position >= name.end and bound != UNBOUND:
            yield from self._owners(name, bound)
        elif name and position >= name.end:
            known = variant.memos[_OWNERS]
            if name not in known:
                known[name] = list(self._owners(name, bound))
            yield from known[name]
        if inner and is_class_by_macro(variant, inner):
            yield UNKNOWN
        for use in heading_macros(variant, inner, bound) if inner else ():
            body = use.macro.body
            if "::" in body.code and (name := defined_name_at(body, len(body.code.rstrip()) - 1)):
                yield from self._owners(name, inside(use))

    def _owners(self, name: Node, bound: Bound) -> Iterator[Type]:
        """`A::B` and `A`, for the definition of `A::B::f`."""
        parts = parts_of(name)
        for option in self._types.options(self._types.names.qualifier_of(name, parts, bound)):
            if isinstance(option, Record):
                yield option
                yield from self.classes(option.variant, option.body.open, option.bound)
            elif self._may_be_class(name, parts, bound):
                yield option

    def _may_be_class(self, name: Node, parts: list[NamePart], bound: Bound) -> bool:
        found = self._types.names.of_node(name, bound, True, parts[:-1])
        return not any(each.entity.declaration and not is_type(each.entity) for each in found)

    def this_at(self, variant: Variant, position: int, bound: Bound) -> Type:
        for owner in self.classes(variant, position, bound):
            return owner
        uses = expansions_of(variant, bound) if variant.macro else []
        return either(self._types.guarded(use, partial(self.this_at, *use[1:]), UNKNOWN) for use in uses)


def _is_in_sight(member: Entity, query: Query) -> bool:
    """A class's own name with arguments is its template, and a type is not seen above its declaration."""
    declared = member.declaration
    if declared is None:
        return query.parts[0].arguments is None
    if declared.kind in VALUES:
        return not query.is_scope
    variant, position = query.variant, query.position
    is_beside = declared.variant is variant and declared.start == variant.block_at(position).open
    return not (is_beside and is_not_yet_declared(declared, position))


def _defined_name(variant: Variant, outermost: Block | None, position: int) -> Node | None:
    """The `A::f` of the definition `int A::f() { ... }` or `struct A::f { ... }` around a position."""
    if outermost is None:
        return _read_defined_name(variant, position)
    known = variant.memos[_DEFINED_NAMES]
    if outermost not in known:
        is_class = len(head_of(variant, outermost).names) > 1
        specifier = specifier_of(variant, outermost) if is_class else None
        known[outermost] = (
            specifier.field("name") if specifier else _read_defined_name(variant, outermost.open)
        )
    return known[outermost]


def _read_defined_name(variant: Variant, position: int) -> Node | None:
    opening, end = variant.block_at(position).open, position
    while (bracket := variant.enclosing(position)) > opening:
        position = bracket
    is_qualified = variant.code.find("::", variant.statement_start(position), end) >= 0
    return defined_name_at(variant, position) if is_qualified else None
