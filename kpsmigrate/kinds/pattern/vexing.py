"""Expressions that read as declarations: `Guard(m);` declares `m`, and `T x(Guard(m));` a function."""

from collections.abc import Mapping

from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.terms import Form, Term, plain_spelling
from kpsmigrate.kinds.pattern.meanings import names_type
from kpsmigrate.kinds.pattern.uses import is_declared


def initialises(place: Term) -> bool:
    """Whether it is the first argument in `T x(a)`, and the others could be parameters."""
    brackets = place.parent
    if not brackets or brackets.opener != "(" or place.first or not brackets.first:
        return False
    return is_declared(brackets.before[-1]) and all(map(_is_call, place.after))


def starts_statement(place: Term) -> bool:
    """Whether it is a whole statement, or what one assigns to."""
    whole = place.parent if place.parent and place.token_after == "=" and not place.first else place
    return node_type(whole.parent) == "expression_statement"


def may_be_parameter(call: Term, site: Term, captures: Mapping[str, Term] | None = None) -> bool:
    """Whether a term is `T(x)` or `T()` for a type `T`, once it is written at a site with its captures."""
    filled = captures or {}
    call = filled.get(call.text, call)
    if not _is_call(call):
        return False
    callee, *arguments = (filled.get(term.text, term) for term in (call.parts[0], *call.parts[1].parts))
    if len(arguments) > 1 or not all(map(_may_be_declarator, arguments)):
        return False
    name = callee.parts[0] if callee.form is Form.NAME and callee.parts[-1].opener else callee
    spelling = plain_spelling(name)
    return node_type(callee) == "primitive_type" or (spelling is not None and names_type(site, spelling))


def _is_call(term: Term) -> bool:
    return node_type(term) == "call_expression" and len(term.parts) == 2


def _may_be_declarator(term: Term) -> bool:
    """As `x`, `*x`, `x[1]` and `x()` may, and an empty list."""
    while node_type(term) in ("pointer_expression", "subscript_expression", "call_expression"):
        term = term.parts[-1] if node_type(term) == "pointer_expression" else term.parts[0]
    return not term.text or plain_spelling(term) is not None
