"""What one word of the code names, in each way that a member can be named."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.open_macros import token_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.objects import is_anonymous
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.macro_members import is_at_top, spelled_at
from kpsmigrate.cpp.types.macros import expansions_of
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Entity, Record, Type, either
from kpsmigrate.cpp.types.queries import Found, Part, Query
from kpsmigrate.cpp.types.shapes import name_through, parts_of

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_ACCESSED: Memo[tuple[tuple[Found, ...], str, str], list[Entity]] = Memo()


class Members:
    def __init__(self, types: Types) -> None:
        self._types = types

    def at(self, word: Node, bound: Bound = UNBOUND, as_word: str = "") -> tuple[list[Found], Node | None]:
        """All overloads that a word names, or that another would in its place, and the call of them."""
        types = self._types
        name, parts = name_through(word)
        parts[-1] = parts[-1]._replace(text=as_word or word.text)
        is_last = parts[-1].word == parts_of(name)[-1].word
        holder, named = name.parent, name
        if holder and holder.type == "attribute":
            return [], None
        if holder and holder.type == "field_expression" and holder.field("field") == name:
            if token_before(name.variant, name.start)[0] in (".", "->", "template"):
                found, named = types.expressions.accessed(holder, bound, parts), holder
            else:  # the right side of `.*` is an ordinary name
                found = types.names.of_node(name, bound, parts=parts)
        elif holder and (owner := self._owner(holder, name, bound)):
            found = types.names.in_object(owner, name, parts, bound)
        else:
            found = types.names.of_node(name, bound, not is_last, parts)
        call = named.parent
        is_called = is_last and call and call.type == "call_expression" and call.field("function") == named
        return found, call if is_called else None

    def in_any_instance(self, word: Node, bound: Bound, as_word: str) -> list[Entity]:
        """For the `m` of `A<T>::m`, in `A` and all its specialisations. Choosing among those is slow."""
        name, parts = name_through(word)
        is_accessed = name.variant.previous_token(name.start)[0] in (".", "->", "template")
        if (
            is_accessed
            or not any(each.arguments for each in parts[:-1])
            or parts[-1].word != parts_of(name)[-1].word
        ):
            return []
        parts = [*(each._replace(arguments=None) for each in parts[:-1]), parts[-1]._replace(text=as_word)]
        return [each.entity for each in self._types.names.of_node(name, bound, parts=parts)]

    def after_plain_object(self, variant: Variant, position: int, word: str) -> list[Entity] | None:
        """For the `m` of `a.m` and `a->m`, which most accesses are. Their statement need not be parsed."""
        types, (operator, at) = self._types, variant.previous_token(position)
        name, start = variant.previous_token(at)
        is_plain = is_identifier(name) and token_before(variant, start)[0] not in (".", "->", "::", "##")
        if operator not in (".", "->") or not is_plain or variant.macro:
            return None
        query = Query(variant, start, UNBOUND, (Part(name),))
        if types.macro_names.may_be_joined(query):
            return None
        found = types.names.find(query)
        known, key = variant.memos[_ACCESSED], (tuple(found), operator, word)
        if key not in known:
            type_ = either(types.expressions.value_of(each.entity) for each in found)
            known[key] = types.classes.members(
                types.operators.arrow(type_) if operator == "->" else type_, word
            )
        return known[key]

    def declared_at(self, variant: Variant, position: int, word: str) -> list[Entity | None]:
        """The members that a word declares, in each class that a macro puts it in. None is for no class."""
        declared = declarations_of(variant, word).by_position.get(position)
        if declared and declared.of_class and not (variant.macro and is_at_top(declared)):
            own = self._types.classes.own_members(self._types.classes.holding(declared, UNBOUND), word)
            return [each for each in own if each.declaration is declared and declared.kind is not Kind.USING]
        is_argument = variant.previous_token(position)[0] in ("(", ",") and not declared
        is_outermost = declared and (is_at_top(declared) if variant.macro else not declared.is_local)
        if not is_argument and not is_outermost:
            return []
        found: list[Entity | None] = []
        for record in self._classes_holding(variant, position, set()):
            members = self._types.classes.own_members(record, word) if record else []
            spelled = [
                m
                for m in members
                if m.declaration and spelled_at(m.declaration, m.bound) == (variant, position)
            ]
            found += spelled or [None]
        return found if any(found) else []

    def _classes_holding(
        self, variant: Variant, position: int, seen: set[Variant]
    ) -> Iterator[Record | None]:
        """The class in whose body a place stands directly, once macros are expanded."""
        block = variant.block_at(position)
        while block.parent and is_anonymous(variant, block):
            block = block.parent
        if not block.parent and not variant.macro:
            bodies = variant.source.codebase.nesting.classes_around(variant.source)
            yield from (Record(*body) for body in bodies) if bodies else [None]
        elif block.parent:
            yield (
                Record(variant, block)
                if head_of(variant, block).kind in (BlockKind.CLASS, BlockKind.ENUM)
                else None
            )
        elif variant not in seen:
            for use in expansions_of(variant, UNBOUND):
                yield from self._classes_holding(use.variant, use.position, seen | {variant})

    def _owner(self, holder: Node, name: Node, bound: Bound) -> Type | None:
        """The class of a designator, of a constructor's initialiser, or of `offsetof`."""
        types = self._types
        if holder.type == "offsetof_expression" and holder.field("member") == name:
            return types.declared.spelled(holder.field("type"), bound)
        if holder.type == "field_initializer" and name.type == "field_identifier":
            return types.enclosing.this_at(name.variant, name.start, bound)
        if holder.type == "field_designator" and (pair := holder.parent):
            return types.aggregates.designated(pair, holder.start, bound)
        if holder.type == "initializer_pair" and name in holder.fields("designator"):
            return types.aggregates.designated(holder, name.start, bound)
        return None
