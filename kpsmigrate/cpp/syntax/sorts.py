"""Whether a word names a type or a value, which is all that the grammar needs to know of it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import (
    CLASSES,
    TYPE_PARAMETERS,
    declarator_of,
    last_word,
    may_be_declared,
    whole_name,
)
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Setting

if TYPE_CHECKING:
    from kpsmigrate.cpp.syntax.tree import Run

NAMES = ("identifier", "type_identifier", "qualified_identifier", "template_type", "template_function")
_TYPE_NAMERS = (*CLASSES, *TYPE_PARAMETERS, "alias_declaration")
_CANDIDATES: Memo[str, list[int]] = Memo()


class Sort(Enum):
    TYPE = auto()
    VALUE = auto()
    CALLABLE = auto()  # a function or a variable template, which template arguments may follow
    UNKNOWN = auto()


class Sorts:
    """It reads statements as they are before any repair, so that repairs do not depend on each other."""

    def __init__(self, variant: Variant, unrepaired_around: Callable[[int], Run]) -> None:
        self._variant = variant
        self.unrepaired_around = unrepaired_around

    def names_type(self, name: Node) -> bool:
        if name.type == "primitive_type":
            return True
        macros = self._variant.source.codebase.macros
        if name.text in macros or (sort := self.sort_of(name)) in (Sort.VALUE, Sort.CALLABLE):
            return False
        return sort is Sort.TYPE or self._variant.source.codebase.lookup.names_type(last_word(name))

    def sort_of(self, name: Node) -> Sort:
        """Going by this file alone, which settles nearly all cases and cannot lead in a circle."""
        word = name.field("name") if name.type in ("template_type", "template_function") else name
        return self.nearest(word.text, word.start)[0] if word and is_identifier(word.text) else Sort.UNKNOWN

    def is_declared_beside(self, word: str, position: int) -> bool:
        """A scope cannot declare a name twice. That of a function's body holds its parameters too."""
        variant, (sort, at) = self._variant, self.nearest(word, position)
        block = variant.block_at(position)
        is_parameter = variant.statement_start(max(block.open, 0)) <= at < block.open
        return sort is Sort.VALUE and (is_parameter or variant.block_at(at) is block)

    def nearest(self, word: str, position: int) -> tuple[Sort, int]:
        """What the innermost declaration of a word above a position makes it, and where that stands."""
        variant, known = self._variant, self._variant.memos[_CANDIDATES]
        if word not in known:
            found = positions_of(variant.code, word)
            known[word] = [
                at
                for at in found
                if not variant.code.startswith(("<", ".", "::", "->"), at + len(word))
                and variant.previous_token(at)[0] != "("
                and may_be_declared(variant, at, word)
            ]
        for index in reversed(range(bisect_left(known[word], position))):
            at = known[word][index]
            if variant.block_at(at).close < position:
                continue
            run = self.unrepaired_around(at)
            node = run.node_at(at)
            if node and (sort := _sort_declared(node, run.end > position)) is not Sort.UNKNOWN:
                return sort, at
        return Sort.UNKNOWN, -1

    def is_no_constant(self, argument: Node) -> bool:
        """A local variable cannot be a template argument, unless it is a constant."""
        while argument.type == "field_expression" and (owner := argument.field("argument")):
            argument = owner
        sort, at = self.nearest(argument.text, argument.start) if is_identifier(argument.text) else (None, 0)
        word = self.unrepaired_around(at).node_at(at) if sort is Sort.VALUE else None
        declarator = word and declarator_of(word)
        if not declarator or not declarator.specifiers.isdisjoint(("const", "constexpr", "static")):
            return False
        holder = None if declarator.owner.is_top else declarator.owner.parent
        return holder is None or holder.type != "template_parameter_list"


def _is_in_parentheses(owner: Node) -> bool:
    """As a parameter is, and the variable of a `for`. Later statements do not see it."""
    opening = owner.variant.enclosing(owner.start)
    return owner.type == "for_range_loop" or (opening >= 0 and owner.variant.code[opening] == "(")


def _sort_declared(word: Node, is_in_same_run: bool) -> Sort:
    name = whole_name(word)
    parent = None if name.is_top else name.parent
    if parent and parent.type in _TYPE_NAMERS and name in (parent.field("name"), parent.children[0]):
        return Sort.TYPE if is_in_same_run or parent.type not in TYPE_PARAMETERS else Sort.UNKNOWN
    declarator = declarator_of(word)
    if declarator is None or (_is_in_parentheses(declarator.owner) and not is_in_same_run):
        return Sort.UNKNOWN
    if declarator.owner.type == "type_definition" or not declarator.type:
        return Sort.TYPE
    outer = None if declarator.owner.is_top else declarator.owner.parent
    is_template = outer is not None and outer.type == "template_declaration"
    is_function = declarator.function is not None and word.run.setting is not Setting.FUNCTION
    return Sort.CALLABLE if is_template or is_function else Sort.VALUE
