"""The fields of a class in their order: what braces initialise, and what a structured binding takes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.semantics.class_bodies import specialisations_of
from kpsmigrate.cpp.semantics.objects import is_anonymous
from kpsmigrate.cpp.syntax.declarators import CLASSES, OWNERS, Declarator, declarators_in, last_word
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import brackets_at
from kpsmigrate.cpp.types.macros import bodies_in
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Function,
    Pointer,
    Record,
    Type,
    either,
    is_scalar,
)
from kpsmigrate.cpp.types.shapes import arms_of, may_be_list
from kpsmigrate.cpp.types.special_members import may_have_constructor, own_operators
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_ARRAY, _PAIR, _TUPLE = (("std", name) for name in ("array", "pair", "tuple"))


class Aggregates:
    def __init__(self, types: Types) -> None:
        self._types = types

    def part_of(self, whole: Type, binding: Node, name: Node) -> Type:
        """What one name of a structured binding takes."""
        number = binding.children.index(name)
        return self._types.map(whole, lambda option: self._part(option, number, len(binding.children)))

    def _part(self, whole: Type, number: int, count: int) -> Type:
        types = self._types
        if isinstance(whole, Pointer):
            return whole.to
        if not isinstance(whole, Record):
            return types.foreign.made_from(whole)
        if whole.name == _ARRAY:
            return whole.arguments[0] if whole.arguments else UNKNOWN
        if whole.name in (_PAIR, _TUPLE):
            return whole.arguments[number] if len(whole.arguments) == count else UNKNOWN
        fields = _fields(whole)
        if len(fields) != count or self._may_be_tuple_like(whole):
            return UNKNOWN
        return types.declared.of_declarator(fields[number], whole.bound)

    def _may_be_tuple_like(self, record: Record) -> bool:
        """Then `get` gives its parts."""
        sizes = specialisations_of(self._types.code, ("std", "tuple_size"))
        heads = (variant.code[head_of(variant, body).start : body.open] for variant, body in sizes)
        names = head_of(record.variant, record.body).names[-1:]
        return any(name.text in head for head in heads for name in names)

    def designated(self, pair: Node, before: int, bound: Bound) -> Type:
        """The type that the designators before a position lead to, as `.a` does in `{.a.b = 1}`."""
        types, braces = self._types, pair.parent
        type_ = types.map(self._initialised(braces, bound), _as_aggregate) if braces else UNKNOWN
        for designator in (each for each in pair.fields("designator") if each.start < before):
            if designator.type.startswith("subscript_"):
                type_ = types.operators.element_of(type_)
            else:
                members = types.classes.members(type_, designator.text.lstrip(". \t\n"))
                type_ = either(map(types.expressions.value_of, members))
        return type_

    def _initialised(self, braces: Node, bound: Bound) -> Type:
        """The type that a pair of braces makes."""
        types, holder = self._types, braces.parent
        if holder is None:
            return UNKNOWN
        match holder.type:
            case "compound_literal_expression" | "new_expression":
                return types.declared.spelled(holder.field("type"), bound)
            case "initializer_pair":
                return self.designated(holder, braces.start, bound)
            case "initializer_list":
                return types.map(
                    self._initialised(holder, bound), lambda each: self._item(each, holder, braces)
                )
            case "assignment_expression":
                return types.map(types.type_of(holder.children[0], bound), _as_assigned)
            case "return_statement":
                return self._returned_from(holder, bound)
            case "field_initializer":
                found = types.members.at(last_word(holder.children[0]), bound)[0]
                return either(types.expressions.value_of(each.entity) for each in found)
            case "argument_list":
                return self._taken_by(holder, holder.children.index(braces), bound)
        owner = holder if holder.type in OWNERS else holder.parent
        declarators = (each for each in declarators_in(owner) if each.value == braces) if owner else ()
        return either(types.declared.of_declarator(each, bound) for each in declarators)

    def _item(self, whole: Type, braces: Node, item: Node) -> Type:
        """An element of an array or container, or else the field at that place."""
        types, items = self._types, braces.children
        earlier = items[: items.index(item)]
        if not isinstance(whole, Record):
            element = types.operators.element_of(whole)
            return element if all(self._fills(each, element) for each in earlier) else UNKNOWN
        if whole.name == _ARRAY:  # it holds one plain array
            return (
                Pointer(whole.arguments[0], is_array=True) if whole.arguments and len(items) == 1 else UNKNOWN
            )
        if is_description(whole.variant):
            return (
                self._part(whole, len(earlier), len(items))
                if whole.name in (_PAIR, _TUPLE)
                else types.operators.element_of(whole)
            )
        fields = [types.declared.of_declarator(each, whole.bound) for each in _fields(whole)]
        is_in_order = all(each.type != "initializer_pair" for each in earlier) and len(earlier) < len(fields)
        if may_have_constructor(whole) or not is_in_order or not all(map(self._fills, earlier, fields)):
            return UNKNOWN
        return fields[len(earlier)]

    def _fills(self, item: Node, slot: Type) -> bool:
        """False where braces may be left out, or a macro may stand for several items."""
        if may_be_list(item):
            return False
        if item.type in (
            "initializer_list",
            "initializer_pair",
            "string_literal",
            "compound_literal_expression",
        ):
            return True
        return all(
            is_scalar(each)
            or (isinstance(each, Record) and each.name != _ARRAY and may_have_constructor(each))
            for each in self._types.options(slot)
        )

    def _returned_from(self, statement: Node, bound: Bound) -> Type:
        types = self._types
        for holder in statement.ancestors():
            if holder.type == "lambda_expression":
                return _result(types.type_of(holder, bound))
            if holder.type == "function_definition":
                return either(
                    _result(types.declared.of_declarator(each, bound)) for each in declarators_in(holder)
                )
        return UNKNOWN

    def _taken_by(self, listed: Node, number: int, bound: Bound) -> Type:
        lists = map(self._types.overloads.parameters, self._types.calls.candidates_of(listed.parent, bound))
        return either(each[number] if number < len(each) else UNKNOWN for each in lists)


def _result(function: Type) -> Type:
    return function.result if isinstance(function, Function) else UNKNOWN


def _as_aggregate(option: Type) -> Type:
    """Designators that are given to a class with constructors belong to one of its parameters."""
    return UNKNOWN if isinstance(option, Record) and may_have_constructor(option) else option


def _as_assigned(option: Type) -> Type:
    return UNKNOWN if isinstance(option, Record) and any(own_operators(option, "=")) else option


def _fields(record: Record) -> list[Declarator]:
    """Those whose place in the order is sure. A base, a macro, an `#if` or an anonymous union ends them."""
    variant, body = record.variant, brackets_at(record.variant, record.body.open)
    if body is None or head_of(variant, record.body).bases:
        return []
    uses = (bound.expansion for _, _, bound in bodies_in(variant, record.body, UNBOUND))
    ends = (use.position for use in uses if use and use.variant is variant and ";" in use.macro.body.code)
    end, found = min(ends, default=body.end), []
    for member in (each for each in body.children if each.type == "field_declaration"):
        declarators = [d for d in declarators_in(member) if not d.function and "static" not in d.specifiers]
        inner = kind.field("body") if (kind := member.field("type")) and kind.type in CLASSES else None
        is_unnamed = inner and is_anonymous(variant, variant.block_at(inner.start + 1))
        if member.end > end or is_unnamed or (declarators and arms_of(member) != arms_of(body)):
            break
        found += declarators
    return found
