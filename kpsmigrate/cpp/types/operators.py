"""The results of operators, and of the calls that range-for and structured bindings make."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of, declarators_in
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import brackets_at, node_at
from kpsmigrate.cpp.types.model import (
    BOOL,
    NUMBER,
    UNBOUND,
    UNKNOWN,
    Bound,
    Builtin,
    Later,
    Pointer,
    Record,
    Type,
    either,
)
from kpsmigrate.cpp.types.overloads import Candidate, by_count
from kpsmigrate.cpp.types.shapes import template_parameters
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_TESTS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!", "and", "or", "not"))
_OF_MEMBERS_ONLY = ("=", "[]", "()", "->")
_MAX_ARROWS = 8
_BLOCKS: Memo[tuple[str, str], list[tuple[Variant, Block]]] = Memo()
_POSITIONS: Memo[Block, list[tuple[str, int]]] = Memo()


class Operators:
    def __init__(self, types: Types) -> None:
        self._types = types

    def result_of(self, node: Node, bound: Bound) -> Type:
        types, operator = self._types, node.field("operator")
        symbol = operator.text if operator else "[]"
        first, *others = node.children
        if others and others[0].type == "subscript_argument_list":
            others = others[0].children
        if symbol.startswith((".", "->")):  # through a pointer to a member
            return UNKNOWN
        if symbol == "&" and not others:
            operand = types.type_of(first, bound)
            return self.or_overloaded(Pointer(operand), symbol, operand)
        operands = [Later(partial(types.type_of, each, bound)) for each in others]
        return self.applied(symbol, types.type_of(first, bound), operands)

    def applied(self, symbol: str, operand: Type, others: Sequence[Type] = ()) -> Type:
        return self._types.map(operand, lambda option: self._applied(symbol, option, others))

    def _applied(self, symbol: str, operand: Type, others: Sequence[Type]) -> Type:
        types = self._types
        if isinstance(operand, Pointer):
            if symbol == "[]" or (symbol == "*" and not others):
                return operand.to
            is_distance = symbol == "-" and any(
                isinstance(each, Pointer) for each in types.options(others[0])
            )
            return BOOL if symbol in _TESTS else NUMBER if is_distance else Pointer(operand.to)
        if results := self._overloaded(symbol, operand, others):
            return either(results)
        operands = [operand, *others]
        options = [each for type_ in operands for each in types.options(type_)]
        if all(
            isinstance(each, Builtin | Pointer) or (isinstance(each, Record) and each.is_enum)
            for each in options
        ):
            pointer = next((each for each in options if isinstance(each, Pointer)), NUMBER)
            return BOOL if symbol in _TESTS else pointer if symbol != "[]" else UNKNOWN
        return types.foreign.made_from(*operands)

    def or_overloaded(self, built_in: Type, symbol: str, operand: Type, others: Sequence[Type] = ()) -> Type:
        """For `&a`, `a++`, `a = b` and `a, b`, which mean something also where no class declares them."""
        options = self._types.options(operand)
        return either(
            [built_in, *(each for one in options for each in self._overloaded(symbol, one, others))]
        )

    def _overloaded(self, symbol: str, operand: Type, others: Sequence[Type]) -> list[Type]:
        """The results of the operator functions that may be called."""
        types = self._types
        members = self._viable_members(operand, symbol, others) if isinstance(operand, Record) else []
        results = [types.calls.result(each, others) for each in members]
        if symbol in _OF_MEMBERS_ONLY or (members and types.overloads.is_exact(members, others)):
            return results
        operands = [operand, *others]
        records = [each for type_ in operands for each in types.options(type_) if isinstance(each, Record)]
        free = [each for record in dict.fromkeys(records) for each in self._free(record, symbol)]
        viable = types.overloads.by_types(by_count(free, operands), operands)
        return results + [types.calls.result(each, operands) for each in viable]

    def _viable_members(self, record: Record, symbol: str, others: Sequence[Type]) -> list[Candidate]:
        overloads = self._types.overloads
        chosen = overloads.choose(self.members(record, symbol), others)
        # Where none fits, a conversion function may lead to another operator.
        may_convert = self.may_convert(record) and not is_description(record.variant)
        return overloads.by_types(chosen, others) if may_convert else chosen

    def arrow(self, operand: Type, depth: int = 0) -> Type:
        """What `->` leads to."""

        def follow(option: Type) -> Type:
            if isinstance(option, Pointer):
                return option.to
            if not isinstance(option, Record) or depth > _MAX_ARROWS:
                return self._types.foreign.made_from(option)
            return self.arrow(self._applied("->", option, ()), depth + 1)

        return self._types.map(operand, follow)

    def element_of(self, sequence: Type) -> Type:
        """What a range-for takes from it."""
        types = self._types

        def element(option: Type) -> Type:
            if isinstance(option, Pointer):
                return option.to
            return self.applied("*", types.calls.of_member(option, "begin"))

        return types.map(sequence, element)

    def part_of(self, whole: Type, number: int) -> Type:
        """What a structured binding takes from it."""
        return self._types.map(whole, lambda option: self._part(option, number))

    def _part(self, whole: Type, number: int) -> Type:
        types = self._types
        if isinstance(whole, Pointer):
            return whole.to
        if not isinstance(whole, Record):
            return types.foreign.made_from(whole)
        if whole.name in (("std", "tuple"), ("std", "array")):
            number = number if whole.name == ("std", "tuple") else 0
            return whole.arguments[number] if number < len(whole.arguments) else UNKNOWN
        fields = list(fields_of(whole))
        is_tuple_like = any(
            each.declaration
            and each.declaration.declarator
            and template_parameters(each.declaration.declarator.owner)
            for each in types.classes.own_members(whole, "get")
        )
        if is_tuple_like or number >= len(fields):
            return UNKNOWN
        return types.declared.of_declarator(fields[number], whole.bound)

    def members(self, record: Record, symbol: str) -> list[Candidate]:
        """Those of the nearest class that has the operator, and those that it may take from a base."""
        found = _own(record, symbol)
        if found and not _may_take_operators(record):
            return found
        for base in self._types.classes.ancestors(record):
            if isinstance(base, Record) and (inherited := _own(base, symbol)):
                found += inherited
                if not _may_take_operators(base):
                    break
        return found

    def may_convert(self, record: Record) -> bool:
        """Whether the class itself may have a conversion function."""
        symbols = (symbol for symbol, _ in _positions(record.variant, record.body))
        return is_description(record.variant) or any(each.isidentifier() or each == "::" for each in symbols)

    def _free(self, record: Record, symbol: str) -> list[Candidate]:
        """Those in the class, in the block around it, and in other blocks of files that name it."""
        variant, outer = record.variant, record.body.parent
        found = [
            Candidate(each, record.bound) for each in _declared(variant, record.body, symbol, friends=True)
        ]
        if outer and head_of(variant, outer).kind is BlockKind.NAMESPACE:
            found += (Candidate(each, UNBOUND) for each in _declared(variant, outer, symbol))
        for word in record.name[-1:] if record.name and not is_description(variant) else ():
            for other, block in _blocks_with_operator(variant.source.codebase, symbol, word):
                declared = _declared(other, block, symbol) if block is not outer else ()
                found += (Candidate(each, UNBOUND) for each in declared if word in word_set(each.owner.text))
        return found


def _own(record: Record, symbol: str) -> list[Candidate]:
    return [Candidate(each, record.bound) for each in _declared(record.variant, record.body, symbol)]


def _may_take_operators(record: Record) -> bool:
    """As with `using Base::operator[];`."""
    variant, body = record.variant, record.body
    matches = whole_word("operator").finditer(variant.code, body.open, body.close)
    return bool(head_of(variant, body).bases) and any(
        variant.previous_token(match.start())[0] == "::" for match in matches
    )


def _blocks_with_operator(code: Codebase, symbol: str, word: str) -> list[tuple[Variant, Block]]:
    """The namespace blocks that may declare an operator, in the files that hold a word."""
    known = code.memos[_BLOCKS]
    if (symbol, word) not in known:
        search = re.compile(rf"operator\s*{re.escape(symbol)}\s*\(")
        sources = map(code.source_file, code.files_holding(word))
        variants = (each for source in sources if search.search(source.text) for each in source.variants[:1])
        blocks = ((each, each.block_at(m.start())) for each in variants for m in search.finditer(each.code))
        known[symbol, word] = [
            each for each in dict.fromkeys(blocks) if head_of(*each).kind is BlockKind.NAMESPACE
        ]
    return known[symbol, word]


def fields_of(record: Record) -> Iterator[Declarator]:
    """Its own, in their order."""
    body = brackets_at(record.variant, record.body.open)
    for member in body.children if body else ():
        for each in declarators_in(member) if member.type == "field_declaration" else ():
            if not each.function and "static" not in each.specifiers:
                yield each


def _declared(variant: Variant, block: Block, symbol: str, friends: bool = False) -> Iterator[Declarator]:
    for position in (at for first, at in _positions(variant, block) if first[:1] == symbol[:1]):
        keyword = node_at(variant, position)
        name = keyword and keyword.parent
        if name and "".join(name.text.split()) == f"operator{symbol}" and (declarator := declarator_of(name)):
            holder = declarator.owner.parent
            if friends == bool(holder and holder.type == "friend_declaration"):
                yield declarator


def _positions(variant: Variant, block: Block) -> list[tuple[str, int]]:
    """Where `operator` stands directly in a block, each with the token after it."""
    known = variant.memos[_POSITIONS]
    if block not in known:
        matches = whole_word("operator").finditer(variant.code, block.open + 1, block.close)
        known[block] = [
            (variant.next_token(match.end())[0], match.start())
            for match in matches
            if variant.block_at(match.start()) is block and variant.previous_token(match.start())[0] != "::"
        ]
    return known[block]
