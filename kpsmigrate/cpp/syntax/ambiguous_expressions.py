"""Repairs for expressions that read two ways: template brackets or comparisons, casts or operands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of
from kpsmigrate.cpp.syntax.declarators import (
    last_word,
)
from kpsmigrate.cpp.syntax.excerpts import StandIn, insertion
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.sorts import NAMES, Sort, Sorts

if TYPE_CHECKING:
    from kpsmigrate.cpp.syntax.tree import Run

_BEFORE_SIGN = re.compile(r"\)\s*[-+*&(]")
_OPERATIONS = ("binary_expression", "unary_expression", "parenthesized_expression", "conditional_expression")
_TAKE_TYPES = ("sizeof", "typeid")
_LIBRARY_TYPE = re.compile(r"(?:_type|iterator|\bstream(?:off|pos|size))\Z")


class ExpressionRepairs:
    def __init__(self, run: Run, sorts: Sorts) -> None:
        self._run, self._variant, self._sorts = run, run.variant, sorts

    def find(self) -> Iterator[StandIn]:
        yield from self._comparisons()
        yield from self._casts()
        yield from self._array_types()

    def _comparisons(self) -> Iterator[StandIn]:
        """`a < b && c > ::d` and `f(a < b, c > (d))` have no template, where `a` is a variable."""
        run, code = self._run, self._variant.code
        last = code.rfind(">", run.start, run.end)
        for position, stop in self._shown():
            while 0 <= (position := code.find("<", position, stop)) < last:
                if self._compares(position):
                    yield StandIn(position, position + 1, "<=")
                elif (member := self._member_template(position)) >= 0:
                    yield insertion(member, "template ")
                position += 1

    def _compares(self, position: int) -> bool:
        variant = self._variant
        word, start = variant.previous_token(position)
        if not is_identifier(word) or variant.code[position + 1] in "<=":
            return False
        before = variant.previous_token(start)[0]
        angle = self._run.node_at(position) if before != "template" else None
        arguments = angle and angle.parent
        if not arguments or arguments.type != "template_argument_list":
            return False
        is_bare = before not in (".", "->", "::")
        sort = self._sorts.nearest(word, start)[0] if is_bare else Sort.UNKNOWN
        if sort is not Sort.UNKNOWN:
            return sort is Sort.VALUE
        if self._splits_token(arguments) or arguments.child("assignment_expression"):
            return True
        if before in (".", "->"):
            return any(_is_logical(each) or self._sorts.is_no_constant(each) for each in arguments.children)
        if not any(map(_is_logical, arguments.children)):
            return False
        if any(map(self._sorts.is_no_constant, _operands(arguments.children))):
            return True
        name = self._run.node_at(start)
        following = variant.next_token(arguments.end)[0]
        if following in ("-", "+", "--", "++"):  # nobody adds to a template with such an argument
            return True
        is_open = following in ("::", "(") or (following in ("*", "&") and _is_in_expression(arguments))
        return is_open and name is not None and variant.source.codebase.lookup.names_variable(name)

    def _member_template(self, position: int) -> int:
        """The `f` of `a.f<1>(b)`, or -1. Nobody compares the result of a comparison so."""
        variant = self._variant
        start = variant.previous_token(position)[1]
        angle = self._run.node_at(position) if variant.previous_token(start)[0] in (".", "->") else None
        inner = angle.parent if angle and angle.text == "<" else None
        outer = inner.parent if inner and inner.type == "binary_expression" and not inner.is_top else None
        closer = outer and outer.field("operator")
        if not closer or closer.text != ">" or closer.start < position:
            return -1
        return start if variant.next_token(closer.end)[0] == "(" else -1

    def _splits_token(self, arguments: Node) -> bool:
        """The `>=` of `a < b && c >= 0` is one token. So is `>>`, unless it closes two lists."""
        if self._variant.code.startswith("=", arguments.end) and _is_in_expression(arguments):
            return True
        is_doubled = self._variant.code.startswith(">", arguments.end)
        following = self._run.node_at(arguments.end) if is_doubled else None
        holder = following and following.parent
        return holder is not None and holder.type == "binary_expression"

    def _casts(self) -> Iterator[StandIn]:
        """`(T) - x` negates and `(a) - x` subtracts. `(T)(x)` casts and `(f)(x)` calls."""
        variant = self._variant
        marks = (mark for span in self._shown() for mark in _BEFORE_SIGN.finditer(variant.code, *span))
        for close in (mark.start() for mark in marks):
            before, at = variant.previous_token(max(variant.opening(close), 0))
            closer = (
                not is_identifier(before) and before not in ("switch", "while") and self._run.node_at(close)
            )
            holder = closer.parent if closer else None
            if holder and before != "sizeof":
                yield from self._cast(holder, close)
            elif holder and holder.type == "cast_expression":  # `sizeof(T) - 1` subtracts in any case
                yield from list(self._cast(holder, close)) or [StandIn(at, at + len(before), "alignof")]

    def _cast(self, holder: Node, close: int) -> Iterator[StandIn]:
        following = self._variant.next_token(close + 1)[0]
        if holder.type == "parenthesized_expression" and (name := holder.child(*NAMES)):
            yield from ([insertion(name.start, "const ")] if self._is_cast_to(name, following) else ())
        elif holder.type == "cast_expression" and (kind := holder.field("type")):
            name, suffix = kind.field("type"), kind.field("declarator")
            if not name or name.type not in NAMES or name.start != kind.start:
                return
            # Nothing is cast to a function or an array, so `(f(a)) - x` and `(a[i]) * x` have no cast.
            is_operand = suffix is not None and suffix.text[0] in "([" and not _points(suffix)
            if is_operand or (name.end == kind.end and not self._is_cast_to(name, following)):
                yield from (insertion(kind.start, "("), insertion(kind.end, ")"))

    def _is_cast_to(self, name: Node, following: str) -> bool:
        """With no declaration in sight, `(u_char) - x` and `(Kind)(x)` cast, and `(std::max)(a, b)` calls."""
        word, macro, code = last_word(name), self._variant.macro, self._variant.source.codebase
        if (sort := self._sorts.sort_of(name)) is not Sort.UNKNOWN:
            return sort is Sort.TYPE
        if word.text.endswith("_t") or (following == "(" and word.text.lstrip("$")[:1].isupper()):
            return True
        if name != word and _LIBRARY_TYPE.search(name.text) and not code.lookup.kinds_named(word):
            return True
        if macro or word.text.startswith("$") or word.text in code.macros or name != word:
            return not (macro and macro.has_parameter(word.text)) and self._sorts.names_type(name)
        return self._sorts.names_type(name) or self._is_from_system_header(word)

    def _is_from_system_header(self, word: Node) -> bool:
        """A lone variable is seldom in parentheses, so a word that nothing declares is a type."""
        source = self._variant.source
        has_one = any(not line.quoted for line in source.includes)
        return has_one and word.text not in ("min", "max") and not source.codebase.lookup.kinds_named(word)

    def _array_types(self) -> Iterator[StandIn]:
        """`sizeof(T[2])` has no subscript."""
        variant, run = self._variant, self._run
        for keyword in _TAKE_TYPES:
            for offset in positions_of(variant.code[run.start : run.end], keyword):
                opening = variant.next_token(run.start + offset + len(keyword))[1]
                bracket = run.node_at(opening) if variant.code.startswith("(", opening) else None
                operand = bracket and bracket.parent and bracket.parent.child("subscript_expression")
                if operand and self._is_array_type(operand):
                    yield from _as_type(keyword, run.start + offset, operand)

    def _is_array_type(self, subscript: Node) -> bool:
        """With no declaration in sight, it is a variable only where the subscript cannot be a length."""
        while (name := subscript.field("argument")) and name.type == "subscript_expression":
            subscript = name
        if not name or name.type not in NAMES or self._sorts.sort_of(name) is Sort.VALUE:
            return False
        word, macro = last_word(name), self._variant.macro
        if macro and macro.has_parameter(word.text):
            return False
        if self._variant.source.codebase.lookup.kinds_named(word):
            return self._sorts.names_type(name)
        indices = list(_operands(subscript.children[-1].children))
        return not any(each.text == "0" or self._sorts.is_no_constant(each) for each in indices)

    def _shown(self) -> Iterator[Span]:
        """The parts of the run that are in its tree."""
        start = self._run.start
        for opening, close in self._run.parse.hidden.items():
            yield start, opening + 1
            start = close
        yield start, self._run.end


def _as_type(keyword: str, start: int, operand: Node) -> Iterator[StandIn]:
    """The grammar has no `typeid`, and takes it for a function."""
    if keyword == "typeid":
        yield StandIn(start, start + len(keyword), "sizeof")
    yield insertion(operand.start, "const ")


def _points(declarator: Node) -> bool:
    """Whether an abstract declarator is that of a pointer or a reference, as `(*)(int)` is."""
    while inner := declarator.field("declarator"):
        declarator = inner
    return declarator.type == "abstract_parenthesized_declarator"


def _is_in_expression(arguments: Node) -> bool:
    """Whether the parser has taken a name with these template arguments for an expression."""
    return arguments.parent is not None and arguments.parent.type in ("template_function", "template_method")


def _operands(items: list[Node]) -> Iterator[Node]:
    """What is evaluated, so not the operand of `sizeof`."""
    pending = list(items)
    while pending:
        item = pending.pop()
        if item.type in _OPERATIONS:
            pending += item.children
        else:
            yield item


def _is_logical(item: Node) -> bool:
    operator = item.field("operator")
    return item.type == "conditional_expression" or (
        operator is not None and operator.text in ("&&", "||", "and", "or", "<")
    )
