"""Whether code needs parentheses in a new place, given its shape and what that place asks for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.kinds.pattern.declining import Declined, directives_in
from kpsmigrate.kinds.pattern.levels import Level, Reader
from kpsmigrate.kinds.pattern.pattern import is_macro
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, COMMA, NAME, NO_EXPRESSION, POINTER, POSTFIX, TAIL

_COMMA_OR_PARENTHESIS = re.compile(r"[,()]")
_MAX_MACRO_DEPTH = 8


class Shape(NamedTuple):
    precedence: int
    has_comma: bool = False  # outside parentheses, where a macro would split it: `Pair<A, B>`
    has_greater: bool = False  # which would close template arguments
    is_compound_type: bool = False  # `unsigned int` and `T*` cannot be called like `T(x)`
    is_braces: bool = False

    def showing(self, part: "Shape") -> "Shape":
        """With a part that no parentheses hide."""
        return self._replace(
            has_comma=self.has_comma or part.has_comma, has_greater=self.has_greater or part.has_greater
        )


PARENTHESISED = Shape(POSTFIX)


def shape_of(level: Level, first: int, end: int) -> Shape:
    items = level.items[first:end]
    if not items:
        return Shape(NO_EXPRESSION)
    precedence = NAME if len(items) == 1 and items[0].is_word else level.precedence(first, end)
    is_compound = len(items) > 1 and (
        items[-1].role is POINTER or items[0].text == "const" or (items[1].role is TAIL and items[0].is_word)
    )
    return Shape(
        precedence,
        has_comma=any(
            item.text == "," or (item.text != "(" and _has_comma(level.variant, item.inner)) for item in items
        ),
        has_greater=any(item.text in (">", ">>") for item in items),
        is_compound_type=precedence == NAME and is_compound,
        is_braces=len(items) == 1 and items[0].text == "{",
    )


def _has_comma(variant: Variant, span: tuple[int, int] | None) -> bool:
    depth = 0
    for mark in _COMMA_OR_PARENTHESIS.finditer(variant.code, *span) if span else ():
        if mark[0] == "," and not depth:
            return True
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
    return False


class Slot(NamedTuple):
    """Some items of a level: a match in the code, or a capture in a replacement."""

    level: Level
    first: int
    end: int

    @property
    def demand(self) -> int:
        return self.level.demand(self.first, self.end)

    @property
    def is_called(self) -> bool:
        return self.level.text_at(self.end) == "(" and self.level.text_at(self.first - 1) != "new"


class Fitter:
    """For one site. Macros are those that are active there."""

    def __init__(self, variant: Variant, position: int) -> None:
        self._variant = variant
        self._offset = variant.base + position
        self._macros = variant.source.codebase.macros

    def needs_parentheses(self, shape: Shape, place: Slot, former: Shape) -> bool:
        """`former` is what is known to do in this place, whatever macros make of it."""
        demand = place.demand
        if shape.is_braces and demand > ASSIGNMENT:
            raise _misfit("A braced list cannot be an operand.")
        if shape.precedence == NO_EXPRESSION and demand <= ASSIGNMENT:
            return False
        if shape.precedence < min(demand, NAME):
            if demand >= NAME:
                raise _misfit("Only a name or a type can stand here.")
            return True
        if shape.has_comma and not former.has_comma and self._splits_at_commas(place):
            if shape.precedence == NAME or shape.is_braces:
                raise _misfit("The macro around it would split the replacement at its comma.")
            return True
        return (
            (shape.has_greater and place.level.opener == "<")
            or (shape.is_compound_type and place.is_called)
            or (
                shape.precedence < min(former.precedence, POSTFIX)
                and shape.precedence < self._hidden_demand(place, 0)
            )
        )

    def _active(self, word: str) -> list[Macro]:
        return self._macros.active(word, self._variant.source, self._offset) if word in self._macros else []

    def _splits_at_commas(self, place: Slot) -> bool:
        level = place.level
        variant, position = level.variant, level.items[place.first].start
        opening = variant.enclosing(position)
        while opening >= 0 and variant.code[opening] != "(":
            opening = variant.enclosing(opening)
        callee = variant.previous_token(opening)[0] if opening >= 0 else ""
        macros = [macro for macro in self._active(callee) if macro.parameters]
        if not macros:
            return callee not in self._macros and is_macro(self._variant, callee)
        number = len(level.reader.level("(", (opening + 1, position)).arguments)
        return any(not macro.variadic or max(number, 1) < len(macro.parameters or ()) for macro in macros)

    def _hidden_demand(self, place: Slot, depth: int) -> int:
        """What the preprocessor may put next to a place: `#define HALF(x) x / 2` divides its argument."""
        level, first, end = place
        variant = level.variant
        if variant.macro and not level.opener:
            is_at_edge = first == 0 or end == len(level.items)
            return POSTFIX if is_at_edge and not level.has_statements else COMMA
        if depth == 0 and _has_conditional_neighbour(place):
            return POSTFIX
        if depth == _MAX_MACRO_DEPTH or not {"", ","} & {level.text_at(first - 1), level.text_at(end)}:
            return COMMA
        uses = (use for macro in self._active(level.callee) for use in _uses_of_argument(macro, place))
        return max((max(use.demand, self._hidden_demand(use, depth + 1)) for use in uses), default=COMMA)

    def expanded_precedence(self, place: Slot, depth: int = 0) -> int:
        """The precedence once macros are expanded: with `#define N 1 + 2`, `N` is a sum."""
        precedence = NAME
        macro = place.level.variant.macro
        for item in place.level.items[place.first : place.end]:
            if not (item.role.starts and item.is_word):
                continue
            if macro and macro.has_parameter(item.text):
                return ASSIGNMENT
            for inner in self._active(item.text) if depth < _MAX_MACRO_DEPTH else ():
                body = Reader(inner.body).top
                whole = Slot(body, 0, len(body.items))
                own = body.precedence(0, whole.end) or NAME
                precedence = min(
                    precedence, own, NAME if inner is macro else self.expanded_precedence(whole, depth + 1)
                )
        return precedence


def _uses_of_argument(macro: Macro, place: Slot) -> Iterator[Slot]:
    number = bisect_right(place.level.arguments, place.first, key=lambda run: run[0]) - 1
    parameter = macro.parameter_for(number)
    reader = Reader(macro.body)
    for use in whole_word(parameter).finditer(macro.body.code) if parameter else ():
        found = reader.locate(use.start())
        if found and found[0].text_at(found[1] - 1) != "#":
            yield Slot(*found, found[1] + 1)


def _has_conditional_neighbour(place: Slot) -> bool:
    """In the middle of a statement, an `#if` makes it unsure what comes before or after."""
    level, variant = place.level, place.level.variant
    start, end = level.extent(place.first, place.end)
    if variant.macro:
        return False
    if directives_in(variant.source, end, variant.next_token(end)[1]):
        return level.text_at(place.end) not in ("", ",", ";")
    if not directives_in(variant.source, variant.previous_token(start)[1], start):
        return False
    arms = variant.source.conditionals.at(start)
    before = variant.previous_token(arms[-1].conditional if arms else start)[0]
    return before not in ("", ";", "{", "}", "(", ",", "=", ":", "else", "return")


def _misfit(reason: str) -> Declined:
    return Declined("pattern-misfit", f"{reason} Edit this by hand.")
