"""Whether code needs parentheses in a new place, given its shape and what that place asks for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.syntax.precedence import (
    ASSIGNMENT,
    COMMA,
    NAME,
    NO_EXPRESSION,
    POSTFIX,
    demand_on,
    is_type,
    node_type,
    precedence_of,
)
from kpsmigrate.cpp.syntax.terms import Form, Term, body_term, may_be_macro, term_at
from kpsmigrate.kinds.pattern.declining import misfit
from kpsmigrate.kinds.pattern.uses import is_called, is_use

_COMMA_OR_PARENTHESIS = re.compile(r"[,()]")
_MAX_MACRO_DEPTH = 8
_MARKS = ("*", "&", "&&")


class Shape(NamedTuple):
    precedence: int
    has_comma: bool = False  # outside parentheses, where a macro would split it: `Pair<A, B>`
    has_greater: bool = False  # which would close template arguments
    is_braces: bool = False
    is_compound_type: bool = False  # `unsigned int` and `T*` cannot be called like `T(x)`
    is_pointer: bool = False  # or a reference
    is_array: bool = False  # or a function's type, which a declared name would have to stand inside

    def showing(self, part: "Shape") -> "Shape":
        """With a part that no parentheses hide."""
        return self._replace(
            has_comma=self.has_comma or part.has_comma, has_greater=self.has_greater or part.has_greater
        )


PARENTHESISED = Shape(POSTFIX)


def shape_of(term: Term) -> Shape:
    precedence, code = precedence_of(term), term.variant.code[term.start : term.end]
    operators = term.descendants(in_brackets=False) if precedence < POSTFIX and ">" in code else ()
    type_parts = term.parts if is_type(term) and term.type != "decltype" else []
    return Shape(
        precedence,
        has_comma=_has_comma(code),
        has_greater=any(each.form is Form.TOKEN and each.text == ">" for each in operators),
        is_braces=term.opener == "{",
        is_compound_type=len(type_parts) > 1 and term.type != "dependent_type",
        is_pointer=any(part.text in _MARKS for part in type_parts),
        is_array=any(part.opener in ("(", "[") for part in type_parts),
    )


def _has_comma(code: str) -> bool:
    depth = 0
    for mark in _COMMA_OR_PARENTHESIS.finditer(code):
        if mark[0] == "," and not depth:
            return True
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
    return False


def is_qualified(place: Term) -> bool:
    """Whether a `const` before it applies to the type in a place."""
    is_declaring = place.parent is not None and place.parent.form is Form.DECLARATION
    return (
        is_declaring
        and any(part.text in ("const", "volatile") for part in place.before)
        and demand_on(place) == NAME
    )


def check_type(shape: Shape, place: Term, moves_qualifier: bool) -> None:
    """`const P a, b;` means something else once `int*` is written for `P`, or `P` for `int*`."""
    if not place.parent or demand_on(place) < NAME or not (shape.is_pointer or shape.is_array):
        return
    if moves_qualifier:
        raise misfit("A qualifier here would move between the pointer and what it points to.")
    if any(part.text == "," for part in place.after):
        raise misfit("This declares several names, and a `*` or `&` would belong to the first alone.")
    if shape.is_array and place.following:
        raise misfit("The type of an array or a function cannot be written before a declarator.")


class Fitter:
    """For one site. Macros are those that are active there."""

    def __init__(self, site: Term) -> None:
        self._variant = site.variant
        self._offset = site.variant.base + site.start
        self._macros = site.variant.source.codebase.macros

    def needs_parentheses(self, shape: Shape, place: Term, former: Shape) -> bool:
        """`former` is what is known to do in this place, whatever macros make of it."""
        demand = demand_on(place)
        if shape.is_braces and demand > ASSIGNMENT:
            raise misfit("A braced list cannot be an operand.")
        if shape.precedence == NO_EXPRESSION and demand <= ASSIGNMENT:
            return False
        if shape.precedence < demand:
            if demand == NAME:
                raise misfit("Only a name or a type can stand here.")
            return True
        if (
            shape.is_compound_type
            and (place.token_after in ("::", "{") or node_type(place.parent) == "base_class_clause")
            and place.parent
            and place.parent.form is not Form.DECLARATION
            and node_type(place.parent) != "new_expression"
        ):
            raise misfit("Only the name of a type can stand here.")
        if shape.has_comma and not former.has_comma and self._splits_at_commas(place):
            if shape.precedence == NAME or shape.is_braces:
                raise misfit("The macro around it would split the replacement at its comma.")
            return True
        is_looser = shape.precedence < min(former.precedence, POSTFIX)
        return (
            (shape.has_greater and place.brackets is not None and place.brackets.opener == "<")
            or (shape.is_compound_type and is_called(place) and node_type(place.parent) == "call_expression")
            or (is_looser and shape.precedence < self._hidden_demand(place, 0))
        )

    def _active(self, word: str) -> list[Macro]:
        return self._macros.active(word, self._variant.source, self._offset) if word in self._macros else []

    def _splits_at_commas(self, place: Term) -> bool:
        variant = place.variant
        opening = variant.enclosing(place.start)
        while opening >= 0 and variant.code[opening] != "(":
            opening = variant.enclosing(opening)
        callee = variant.previous_token(opening)[0] if opening >= 0 else ""
        macros = [macro for macro in self._active(callee) if macro.parameters]
        if not macros:
            return callee not in self._macros and may_be_macro(self._variant, callee)
        number = _argument_number(place, opening)
        return any(not macro.variadic or number + 1 < len(macro.parameters or ()) for macro in macros)

    def _hidden_demand(self, place: Term, depth: int) -> int:
        """What the preprocessor may put next to a place: `#define HALF(x) x / 2` divides its argument."""
        variant, neighbours = place.variant, {place.token_before, place.token_after}
        if variant.macro and "" in neighbours:
            return COMMA if ";" in variant.code or variant.next_token(0)[0] == "return" else POSTFIX
        if depth == 0 and _has_conditional_neighbour(place):
            return POSTFIX
        if depth == _MAX_MACRO_DEPTH or not place.brackets or neighbours.isdisjoint("(,)"):
            return COMMA
        macros = self._active(place.brackets.token_before) if place.brackets.opener == "(" else []
        uses = (use for macro in macros for use in _uses_of_argument(macro, place, place.brackets.start))
        return max(
            (max(_demand_in_body(use), self._hidden_demand(use, depth + 1)) for use in uses), default=COMMA
        )

    def expanded_precedence(self, code: Term, depth: int = 0) -> int:
        """The precedence once macros are expanded: with `#define N 1 + 2`, `N` is a sum."""
        precedence, macro = NAME, code.variant.macro
        for word in code.descendants(in_brackets=False):
            if word.form is not Form.WORD:
                continue
            if macro and macro.has_parameter(word.text) and is_use(word):
                return ASSIGNMENT
            for inner in self._active(word.text) if depth < _MAX_MACRO_DEPTH else ():
                body = body_term(inner)
                deeper = NAME if inner is macro else self.expanded_precedence(body, depth + 1)
                precedence = min(precedence, precedence_of(body) or NAME, deeper)
        return precedence


def _argument_number(place: Term, opening: int) -> int:
    return sum(end <= place.start for _, end in argument_spans(place.variant, opening))


def _uses_of_argument(macro: Macro, place: Term, opening: int) -> Iterator[Term]:
    parameter = macro.parameter_for(_argument_number(place, opening))
    for use in whole_word(parameter).finditer(macro.body.code) if parameter else ():
        if macro.body.previous_token(use.start())[0] not in ("#", "##"):
            yield term_at(macro.body, use.start())


def _demand_in_body(use: Term) -> int:
    return min(demand_on(use), POSTFIX) if use.run.is_readable else POSTFIX


def _has_conditional_neighbour(place: Term) -> bool:
    """In the middle of a statement, an `#if` makes it unsure what comes before or after."""
    variant, source = place.variant, place.variant.source
    if variant.macro:
        return False
    if source.has_directive(place.end, variant.next_token(place.end)[1]):
        return place.token_after not in ("", ",", ";", ")", "}")
    if not source.has_directive(variant.previous_token(place.start)[1], place.start):
        return False
    arms = source.conditionals.at(place.start)
    before = variant.previous_token(arms[-1].conditional if arms else place.start)[0]
    return before not in ("", ";", "{", "}", "(", ",", "=", ":", "else", "return")
