"""The results of operators, and of the calls that range-for makes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.operators import operators_of
from kpsmigrate.cpp.syntax.declarators import declarator_of
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.model import (
    BOOL,
    NUMBER,
    UNBOUND,
    UNKNOWN,
    ZERO,
    Bound,
    Builtin,
    Later,
    Pointer,
    Record,
    Type,
    either,
    is_scalar,
)
from kpsmigrate.cpp.types.overloads import Candidate, by_count
from kpsmigrate.cpp.types.shapes import arms_at, arms_of
from kpsmigrate.cpp.types.special_members import has_conversion, own_operators, takes_operators
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_TESTS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!", "and", "or", "not"))
_OF_MEMBERS_ONLY = ("=", "[]", "()", "->")
_MAX_ARROWS = 8


class Operators:
    def __init__(self, types: Types) -> None:
        self._types = types

    def result_of(self, node: Node, bound: Bound) -> Type:
        types, operator = self._types, node.field("operator")
        symbol = operator.text if operator else "," if node.type == "comma_expression" else "[]"
        first, *rest = node.children
        if rest and rest[0].type == "subscript_argument_list":
            rest = rest[0].children
        if symbol.startswith((".", "->")):  # through a pointer to a member
            return UNKNOWN
        operand = types.type_of(first, bound)
        others: list[Type] = [Later(partial(types.type_of, each, bound)) for each in rest]
        if node.type == "update_expression" and operator and operator.start > node.start:
            others = [ZERO]  # the postfix form takes an int
        # These mean something also where no class declares them.
        if node.type in ("assignment_expression", "update_expression"):
            built_in = operand
        elif symbol == ",":
            built_in = others[0]
        elif symbol == "&" and not others:
            built_in = Pointer(operand)
        else:
            return self.applied(symbol, operand, others, node)
        options = types.options(operand)
        return either(
            [built_in, *(each for one in options for each in self._overloaded(symbol, one, others, node))]
        )

    def applied(
        self, symbol: str, operand: Type, others: Sequence[Type] = (), use: Node | None = None
    ) -> Type:
        """With no `use`, only a member can be the operator."""
        return self._types.map(operand, lambda option: self._applied(symbol, option, others, use))

    def _applied(self, symbol: str, operand: Type, others: Sequence[Type], use: Node | None) -> Type:
        types = self._types
        if isinstance(operand, Pointer) and (symbol == "[]" or (symbol == "*" and not others)):
            return operand.to
        if results := self._overloaded(symbol, operand, others, use):
            return either(results)
        rest = [each for type_ in others for each in types.options(type_)]
        pointers = [each for each in (operand, *rest) if isinstance(each, Pointer)]
        if isinstance(operand, Pointer) and symbol in ("+", "-") and len(pointers) == 1:
            return Pointer(operand.to)
        if not all(is_scalar(each) or each in pointers for each in (operand, *rest)):
            return types.foreign.made_from(operand, *others)
        if symbol in _TESTS:
            return BOOL
        if symbol in _OF_MEMBERS_ONLY or (symbol == "*" and not others):
            return UNKNOWN
        return pointers[0] if symbol == "+" and pointers else NUMBER

    def _overloaded(self, symbol: str, operand: Type, others: Sequence[Type], use: Node | None) -> list[Type]:
        """The results of the operator functions that may be called."""
        types = self._types
        members = self._viable_members(operand, symbol, others) if isinstance(operand, Record) else []
        results = [types.calls.result(each, others) for each in members]
        is_settled = members and (not others or is_description(members[0].declarator.owner.variant))
        if use is None or symbol in _OF_MEMBERS_ONLY or is_settled:
            return results
        operands = [operand, *others]
        free = by_count(list(self._free(symbol, operands, use)), operands)
        return results + [
            types.calls.result(each, operands) for each in types.overloads.by_types(free, operands)
        ]

    def _viable_members(self, record: Record, symbol: str, others: Sequence[Type]) -> list[Candidate]:
        overloads = self._types.overloads
        chosen = overloads.choose(self.members(record, symbol), others)
        # Where none fits, a conversion function may lead to another operator.
        may_convert = has_conversion(record) and not is_description(record.variant)
        return overloads.by_types(chosen, others) if may_convert else chosen

    def arrow(self, operand: Type, depth: int = 0) -> Type:
        """What `->` leads to."""

        def follow(option: Type) -> Type:
            if isinstance(option, Pointer):
                return option.to
            if isinstance(option, Record) and depth < _MAX_ARROWS:
                return self.arrow(self._applied("->", option, (), None), depth + 1)
            return UNKNOWN if isinstance(option, Builtin) else self._types.foreign.made_from(option)

        return self._types.map(operand, follow)

    def element_of(self, sequence: Type) -> Type:
        """What a range-for takes from it. A class that lacks `begin` or `end` has free functions for both."""
        types = self._types

        def element(option: Type) -> Type:
            if isinstance(option, Pointer):
                return option.to
            has_end = types.classes.members(option, "end")
            return self.applied("*", types.calls.of_member(option, "begin")) if has_end else UNKNOWN

        return types.map(sequence, element)

    def members(self, record: Record, symbol: str) -> list[Candidate]:
        """Those of the nearest class that has the operator, and those that it may take from a base."""
        found = [Candidate(*each) for each in own_operators(record, symbol)]
        is_sure = any(
            arms_of(each.declarator.owner) == arms_at(record.variant, record.body.open)
            or each.bound.expansion
            for each in found
        )
        if is_sure and not takes_operators(record):
            return found
        for base in self._types.classes.ancestors(record):
            if isinstance(base, Record) and (inherited := list(own_operators(base, symbol))):
                found += (Candidate(*each) for each in inherited)
                if not takes_operators(base):
                    break
        return found

    def _free(self, symbol: str, operands: Sequence[Type], use: Node) -> Iterator[Candidate]:
        """The friends of the operands' classes, and the operators of their namespaces and of those around."""
        types, variant = self._types, use.variant
        options = (each for type_ in operands for each in types.options(type_))
        records = [each for each in options if isinstance(each, Record)]
        if not records:
            return
        family = [*records, *(base for each in records for base in types.classes.ancestors(each))]
        for record in dict.fromkeys(each for each in family if isinstance(each, Record)):
            yield from (Candidate(*each) for each in own_operators(record, symbol, friends=True))
        around = namespace_at(variant, use.start)
        scopes = [*types.callees.associated(operands), *(around[:depth] for depth in range(len(around) + 1))]
        visibility = types.code.visibility
        homes = (each.variant.source.path for each in records if not is_description(each.variant))
        files = LookupContext(variant, use.start).files | visibility.of((variant.source.path, *homes))
        for scope in dict.fromkeys(each for each in scopes if each is not None):
            for each in operators_of(types.code, scope, files):
                keyword = node_at(each.variant, each.position) if each.symbol == symbol else None
                if keyword and keyword.parent and (declarator := declarator_of(keyword.parent)):
                    yield Candidate(declarator, UNBOUND)
