"""Expressions that read as declarations: `Guard(m);` declares `m`, and `T x(Guard(m));` a function."""

from collections.abc import Mapping

from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.terms import Form, Term, plain_spelling
from kpsmigrate.kinds.pattern.meanings import names_type
from kpsmigrate.kinds.pattern.uses import is_declared, may_be_expression

_OPERAND_IN = {
    "pointer_expression": -1,
    "parenthesized_expression": 0,
    "subscript_expression": 0,
    "call_expression": 0,
}


def would_declare(code: Term, place: Term, site: Term, captures: Mapping[str, Term]) -> bool:
    """Whether some code, with its captures, would in a place. Its names mean what they do at the site."""
    call = captures.get(code.text, code) if code.form is Form.WORD else code
    if not _is_call(call) or len(call.parts[1].parts) > 1:
        return False
    callee, *arguments = (captures.get(term.text, term) for term in (call.parts[0], *call.parts[1].parts))
    if not all(map(_may_be_declarator, arguments)):
        return False
    if not initialises(place) and not (_starts_statement(place) and any(each.text for each in arguments)):
        return False
    name = callee.parts[0] if callee.form is Form.NAME and callee.parts[-1].opener else callee
    spelling = plain_spelling(name)
    return node_type(callee) == "primitive_type" or (spelling is not None and names_type(site, spelling))


def initialises(place: Term) -> bool:
    """Whether it is an argument in `T x(a)`, and the others could be parameters."""
    brackets = place.parent
    if not brackets or brackets.opener != "(" or not brackets.first:
        return False
    return is_declared(brackets.before[-1]) and all(
        _is_call(each) for each in brackets.parts if each is not place
    )


def _starts_statement(place: Term) -> bool:
    if place.token_after not in (";", "=", ",", ""):
        return False
    while place.parent and place.parent.form is Form.EXPRESSION and not place.first:
        place = place.parent
    is_in_head = node_type(place.brackets) == "for_statement" and place.token_before == "("
    is_body = place.variant.macro is not None and not place.token_before
    return is_in_head or is_body or node_type(place.parent) == "expression_statement"


def _is_call(term: Term) -> bool:
    is_call = node_type(term) == "call_expression" or (
        term.form is Form.DECLARATION and may_be_expression(term)
    )
    return is_call and len(term.parts) == 2


def _may_be_declarator(term: Term) -> bool:
    """As `x`, `*x`, `(x)`, `x[1]` and `x()` may, and an empty list."""
    while term.type in _OPERAND_IN:
        term = term.parts[_OPERAND_IN[term.type]]
    return not term.text or plain_spelling(term) is not None
