"""Whether code needs parentheses in a new place, given its shape and what that place asks for."""

from functools import cached_property
from typing import NamedTuple

from kpsmigrate.cpp.syntax.precedence import (
    ASSIGNMENT,
    CAST,
    COMMA,
    NAME,
    NO_EXPRESSION,
    POSTFIX,
    demand_on,
    is_constraint,
    is_operand,
    is_type,
    node_type,
    precedence_of,
)
from kpsmigrate.cpp.syntax.term_reading import body_term, term_at
from kpsmigrate.cpp.syntax.terms import Form, Term, may_be_macro
from kpsmigrate.kinds.pattern.declining import misfit
from kpsmigrate.kinds.pattern.landing import (
    BEFORE_STATEMENT,
    MAX_MACRO_DEPTH,
    active_macros,
    argument_number,
    count_commas,
    landing_places,
    uses_in_bodies,
)
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.pattern import Pattern, split_family
from kpsmigrate.kinds.pattern.uses import is_called, is_use, may_be_expression

_TAKE_NO_BRACES = frozenset(
    """conditional_expression comma_expression parenthesized_expression condition_clause expression_statement
    throw_statement decltype template_argument_list""".split()  # noqa: SIM905
)


class Shape(NamedTuple):
    precedence: int
    has_comma: bool = False  # outside parentheses, where a macro would split it: `Pair<A, B>`
    has_greater: bool = False  # which would close template arguments
    is_braces: bool = False
    starts_with_lambda: bool = False  # whose `[` may follow neither `[` nor `delete`
    is_member_access: bool = False
    ends_in_type: bool = False  # `new T` would take a `*` after it
    type_tokens: tuple[str, ...] = ()  # of a type that is more than a name, with "" for each name in it

    def showing(self, part: "Shape") -> "Shape":
        """With a part that no parentheses hide."""
        return self._replace(
            has_comma=self.has_comma or part.has_comma, has_greater=self.has_greater or part.has_greater
        )


PARENTHESISED = Shape(POSTFIX)


def shape_of(term: Term) -> Shape:
    precedence, code = precedence_of(term), term.code
    if term.form is Form.DECLARATION and may_be_expression(term):
        return Shape(POSTFIX, count_commas(code) > 0)
    operators = term.descendants(in_brackets=False) if precedence < POSTFIX and ">" in code else ()
    type_parts = term.parts if is_type(term) and term.type not in ("decltype", "dependent_type") else []
    return Shape(
        precedence,
        has_comma=count_commas(code) > 0,
        has_greater=any(each.form is Form.TOKEN and each.text == ">" for each in operators),
        is_braces=term.opener == "{",
        starts_with_lambda=code.startswith("["),
        is_member_access=term.type == "field_expression" and precedence == POSTFIX,
        ends_in_type=term.type == "new_expression" and not term.parts[-1].opener,
        type_tokens=tuple(part.text if part.form is Form.TOKEN else part.opener for part in type_parts),
    )


class Fitter:
    """For one site. Macros are those that are active there."""

    def __init__(self, match: Match, new: Pattern) -> None:
        self._match, self._new, self._site = match, new, match.term

    @cached_property
    def _filled(self) -> dict[str, str]:
        """What the words of `to` that hold a capture stand for, since `$F($X)` may call a macro."""
        suffixes = dict(self._match.bindings.suffixes)
        filled = {name: term.code.strip() for name, term in self._match.captured.items()}
        families = (split_family(term.text) for term in self._new.terms if term.form is Form.WORD)
        return filled | {prefix + name: prefix + suffixes[name] for prefix, name in families if name}

    def needs_parentheses(self, shape: Shape, place: Term, former: Shape) -> bool:
        """`former` is what is known to do in this place, whatever macros make of it."""
        demand = demand_on(place)
        if shape.is_braces and not self._takes_braces(place, is_known=former.is_braces):
            raise misfit("A braced list cannot be an operand.")
        if shape.precedence == NO_EXPRESSION and demand <= ASSIGNMENT:
            return False
        if shape.precedence < demand:
            if demand == NAME:
                raise misfit("Only a name or a type can stand here.")
            return True
        if shape.has_comma and not former.has_comma and self._splits_at_commas(place):
            if shape.precedence == NAME or shape.is_braces:
                raise misfit("The macro around it would split the replacement at its comma.")
            return True
        is_looser = shape.precedence < min(former.precedence, POSTFIX)
        return (
            (shape.precedence < NAME and is_constraint(place))
            or (shape.starts_with_lambda and place.token_before in ("[", "delete"))
            or (shape.ends_in_type and place.token_after in ("*", "&", "&&"))
            or (shape.has_greater and place.brackets is not None and place.brackets.opener == "<")
            or (
                len(shape.type_tokens) > 1
                and is_called(place)
                and node_type(place.parent) == "call_expression"
            )
            or (is_looser and shape.precedence < self._hidden_demand(place, 0))
        )

    def _takes_braces(self, place: Term, is_known: bool = False, depth: int = 0) -> bool:
        """`is_known` says that the macros around the place do."""
        if demand_on(place) > ASSIGNMENT or node_type(place.parent) in _TAKE_NO_BRACES:
            return False
        is_last = is_known or depth == MAX_MACRO_DEPTH
        uses = () if is_last else uses_in_bodies(place, self._site, self._filled)
        return all(self._takes_braces(use, depth=depth + 1) for use in uses if use.token_before)

    def is_taken_apart(self, written: Term) -> bool:
        """Whether a macro regroups an argument of `to`, where captures decide which parameter takes it."""
        brackets = written.parent
        if not brackets or brackets.opener != "(" or not ASSIGNMENT <= precedence_of(written) < POSTFIX:
            return False
        deciding = (brackets.token_before, *(each.text for each in written.before if each.text[:3] == "$$$"))
        is_open = any("$" in word for word in deciding)
        return is_open and precedence_of(written) < self._hidden_demand(written, 0)

    def is_regrouped_operand(self, capture: Term) -> bool:
        """With `#define N 1 + 2`, the `N` of `N * x` is no factor."""
        if not is_operand(capture) or is_called(capture):
            return False
        return self.expanded_precedence(capture, of_arguments=NAME) < min(demand_on(capture), POSTFIX)

    def _splits_at_commas(self, place: Term) -> bool:
        variant = place.variant
        opening = variant.enclosing(place.start)
        while opening >= 0 and variant.code[opening] != "(":
            opening = variant.enclosing(opening)
        written = variant.previous_token(opening)[0] if opening >= 0 else ""
        callee = self._filled.get(written, written)
        macros = [macro for macro in active_macros(callee, self._site) if macro.parameters]
        if not macros:
            return callee not in self._site.variant.source.codebase.macros and may_be_macro(variant, callee)
        number = argument_number(place, opening, self._filled)
        return any(not macro.variadic or number + 1 < len(macro.parameters or ()) for macro in macros)

    def _hidden_demand(self, place: Term, depth: int) -> int:
        """What the preprocessor may put next to a place: `#define HALF(x) x / 2` divides its argument."""
        variant = place.variant
        if variant.macro and "" in (place.token_before, place.token_after):
            return COMMA if ";" in variant.code or variant.next_token(0)[0] == "return" else POSTFIX
        if depth == 0 and _has_conditional_neighbour(place):
            return POSTFIX
        uses = uses_in_bodies(place, self._site, self._filled) if depth < MAX_MACRO_DEPTH else ()
        demands = (max(_demand_in_body(use), self._hidden_demand(use, depth + 1)) for use in uses)
        return max(demands, default=COMMA)

    def expanded_precedence(self, code: Term, depth: int = 0, of_arguments: int = ASSIGNMENT) -> int:
        """The precedence once macros are expanded: with `#define N 1 + 2`, `N` is a sum."""
        precedence, macro = NAME, code.variant.macro
        for word in code.descendants(in_brackets=False):
            if word.form is not Form.WORD:
                continue
            if macro and macro.has_parameter(word.text) and is_use(word):
                precedence = min(precedence, of_arguments)
                continue
            for inner in active_macros(word.text, self._site) if depth < MAX_MACRO_DEPTH else ():
                body = body_term(inner)
                deeper = NAME if inner is macro else self.expanded_precedence(body, depth + 1, of_arguments)
                precedence = min(precedence, precedence_of(body) or NAME, deeper)
        return precedence


def is_regrouped(match: Term) -> bool:
    """Whether a macro takes it apart, as `#define NOT(x) !x` does the argument of `NOT(a == b)`."""
    precedence = precedence_of(match)
    is_whole = match.token_before in ("", "(", ",") and match.token_after in ("", ")", ",")
    if not is_whole or not ASSIGNMENT <= precedence < CAST:
        return False
    places = (place for place in landing_places(match, match) if place is not match and place.run.is_readable)
    return any(precedence < demand_on(place) < NAME for place in places)


def has_regrouped_argument(match: Match) -> bool:
    """With `#define HALF(x) x / 2`, `HALF(a + b)` does not halve the sum that `HALF($X)` captures."""
    macros, captured = match.term.variant.source.codebase.macros, [each.term for each in match.captures]
    pending = [match.term]
    while pending:
        term = pending.pop()
        if term.opener == "(" and term.token_before in macros and any(map(is_regrouped, term.parts)):
            return True
        pending += (
            part
            for part in term.parts
            if part.parts and not any(each.start <= part.start and part.end <= each.end for each in captured)
        )
    return False


def has_open_operand(match: Match) -> bool:
    """In `#define LOG(x) out << x`, `x` is no operand once `LOG(a << b)` is expanded."""
    macro = match.term.variant.macro
    if not macro or not ASSIGNMENT <= precedence_of(match.term) < CAST:
        return False
    operands = (each.term for each in match.captures if each.term.parent is match.term)
    parameters = {each.text: each for each in operands if macro.has_parameter(each.text)}
    for variant, position in macro.source.codebase.expansions.direct_sites(macro) if parameters else ():
        brackets = term_at(variant, position).following
        for number, argument in enumerate(brackets.parts if brackets and brackets.opener == "(" else ()):
            operand = parameters.get(macro.parameter_for(number) or "")
            if operand and ASSIGNMENT <= precedence_of(argument) < demand_on(operand):
                return True
    return False


def is_statement_head(code: Term) -> bool:
    """`CHECK(a) << b` is no expression, given `#define CHECK(x) if (x) ; else log()`."""
    first = code.variant.next_token(code.start)[0]
    is_first = code.token_before in BEFORE_STATEMENT and code.form is Form.EXPRESSION
    return is_first and code.variant.source.codebase.macros.starts_statement(first)


def changes_decltype(place: Term, former: Shape, shape: Shape) -> bool:
    """Of a name or a member, `decltype` gives the declared type. Of other lvalues it gives a reference."""
    is_whole = place.parent is place.brackets and node_type(place.brackets) == "decltype"
    was_named, is_named = (each.precedence == NAME or each.is_member_access for each in (former, shape))
    return is_whole and was_named != is_named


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
