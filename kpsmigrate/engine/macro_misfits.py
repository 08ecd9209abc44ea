"""A new name that is a macro of the root, and would not act like the call or constant that it replaces."""

from collections.abc import Iterator, Sequence

from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of, word_set
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.macro_uses import TYPEOF
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.precedence import COMMA, POSTFIX, demand_on, is_operand, precedence_of
from kpsmigrate.cpp.syntax.term_reading import body_term, term_at
from kpsmigrate.cpp.syntax.terms import Form, Term, may_be_macro
from kpsmigrate.kinds.pattern.braces import is_controlled
from kpsmigrate.kinds.pattern.effects import may_have_effect
from kpsmigrate.kinds.pattern.landing import BEFORE_STATEMENT, active_macros

_STATEMENT_STARTS = ("do", "if", "for", "while", "switch", "return")
_UNEVALUATING = ("sizeof", "alignof", "decltype", *TYPEOF)
_REPEATS = "it may evaluate an argument twice"


def macro_misfit(variant: Variant, position: int, old_names: Sequence[str]) -> str | None:
    """Why the macro whose name stands at a place cannot take that of some old names."""
    name, table = term_at(variant, position), variant.source.codebase.macros
    problems = [problem for macro in active_macros(name.text, name) for problem in _problems(macro, name)]
    if not problems:
        return None
    # The code was written for the ways of an old macro.
    known = {each for old in old_names for macro in table.definitions(old) for each in _problems(macro, name)}
    if any(old not in table and old.isupper() for old in old_names):
        known.add(_REPEATS)
    return next((problem for problem in problems if problem not in known), None)


def _problems(macro: Macro, name: Term) -> Iterator[str]:
    variant, first = name.variant, macro.body.next_token(0)[0]
    is_call = macro.parameters is not None
    if is_call and name.token_after != "(":
        bindings = variant.source.codebase.lookup.resolve(variant, name.start, Spelling((name.text,)))
        if name.token_after and not _is_macro_argument(name) and not any(b.declaration for b in bindings):
            yield "it is not called here"
        return
    if name.token_before == "::" and not is_identifier(first):
        yield "it cannot follow `::`"
    brackets = name.following if is_call else None
    use = name.parent.slice(name.first, name.stop + 1) if brackets and name.parent else name
    if is_call and name.parent and (name.parent.start, name.parent.end) == (use.start, use.end):
        use = name.parent
    body = body_term(macro)
    if first in _STATEMENT_STARTS or _has_several_statements(body):
        yield from _as_statement(body, use)
    elif COMMA <= precedence_of(body) < min(demand_on(use), POSTFIX) and is_operand(use):
        yield "its body needs parentheses"
    if brackets:
        yield from _of_arguments(macro, brackets)


def _is_macro_argument(code: Term) -> bool:
    return code.brackets is not None and may_be_macro(code.variant, code.brackets.token_before)


def _has_several_statements(body: Term) -> bool:
    return body.form is Form.SEQUENCE and any(part.type == "expression_statement" for part in body.parts[:-1])


def _as_statement(body: Term, use: Term) -> Iterator[str]:
    variant, code = use.variant, body.variant.code.strip()
    if use.token_before not in BEFORE_STATEMENT:
        if not _is_macro_argument(use):
            yield "it is a statement, in an expression"
    elif is_controlled(use):
        after, at = variant.next_token(use.end)
        has_else = after == ";" and variant.next_token(at + 1)[0] == "else"
        takes_else = body.variant.next_token(0)[0] == "if" and "else" not in word_set(code)
        if _has_several_statements(body) or (has_else and (takes_else or code.endswith((";", "}")))):
            yield "it needs braces here"


def _of_arguments(macro: Macro, brackets: Term) -> Iterator[str]:
    variant, parameters = brackets.variant, macro.parameters or ()
    count = len(argument_spans(variant, brackets.start))
    if count > max(len(parameters), 1) and not macro.variadic:
        yield "it would split its arguments otherwise"
        return
    for parameter, argument in zip(parameters, brackets.parts, strict=False):
        uses = list(_evaluations(macro, parameter))
        if any(
            is_operand(use) and COMMA < precedence_of(argument) < demand_on(use) <= POSTFIX for use in uses
        ):
            yield "its body puts no parentheses around an argument"
        if len(uses) > 1 and may_have_effect(argument):
            yield _REPEATS


def _evaluations(macro: Macro, parameter: str) -> Iterator[Term]:
    body = macro.body
    for position in positions_of(body.code, parameter):
        before, after = body.previous_token(position)[0], body.next_token(position + len(parameter))[0]
        if before not in ("#", "##") and after != "##" and _is_evaluated(body, position):
            yield term_at(body, position)


def _is_evaluated(body: Variant, position: int) -> bool:
    while (position := body.enclosing(position)) >= 0:
        if body.previous_token(position)[0] in _UNEVALUATING:
            return False
    return True
