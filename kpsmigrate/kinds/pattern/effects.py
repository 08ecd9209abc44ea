"""Whether it matters how often a piece of code runs."""

from functools import cache
from itertools import pairwise
from math import inf

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.syntax.precedence import is_type, node_type
from kpsmigrate.cpp.syntax.statements import LOOPS
from kpsmigrate.cpp.syntax.term_reading import body_term
from kpsmigrate.cpp.syntax.terms import Form, Term, may_be_macro
from kpsmigrate.kinds.pattern.pattern import Pattern, is_capture
from kpsmigrate.kinds.pattern.uses import may_be_expression

_EFFECTS = frozenset(
    """assignment_expression update_expression new_expression delete_expression co_await_expression
    throw_statement gnu_asm_expression""".split()  # noqa: SIM905
)
_CALLS = ("call_expression", "compound_literal_expression", "")  # a macro's has no node
_BRANCHING = ("conditional_expression", "if_statement", "lambda_expression")
_UNEVALUATED = ("sizeof_expression", "alignof_expression", "decltype", "template_argument_list")


def may_have_effect(code: Term, expanding: tuple[Macro, ...] = ()) -> bool:
    """Any call may. So may a macro's parameter, and code that cannot be read."""
    pending = [code]
    while pending:
        term = pending.pop()
        kind = node_type(term)
        if is_type(term):
            continue
        if (
            kind in _EFFECTS
            or _is_call(term)
            or _may_be_output(term)
            or (term.parts and not term.run.is_readable)
        ):
            return True
        if term.form is Form.WORD and _expands_to_effect(term, expanding):
            return True
        if kind == "lambda_expression":
            pending.append(term.parts[0])  # making a closure runs only its captures
        elif kind not in _UNEVALUATED:
            pending += term.parts
    return False


@cache
def change_in_runs(old: Pattern, new: Pattern, capture: str) -> int:
    """Positive where a rule may evaluate a capture more often than before, and negative where less."""
    sides = [
        [term for term in each.terms if is_capture(term) and term.text == capture] for each in (old, new)
    ]
    called = (name for each in (old, new) for name in each.names if name.token_after == "(")
    has_macro = any(may_be_macro(name.variant, name.text) for name in called)  # it may be a loop or an `if`
    before, after = (len(side) if has_macro else sum(map(_runs, side)) for side in sides)
    return 1 if after > before else -1 if after < before else 0


def _runs(place: Term) -> float:
    """Never in `sizeof`, without end in a loop, and half a time where that depends on a condition."""
    runs = 1.0
    for inner, outer in pairwise(place.lineage()):
        if outer.type in ("sizeof_expression", "decltype"):
            return 0
        if outer.type in LOOPS and _repeats(outer, place):
            runs = inf
        is_logical = outer.type == "binary_expression" and outer.parts[1].text in ("&&", "||", "and", "or")
        if (
            (is_logical or outer.type in _BRANCHING)
            and (inner.first > 1 or inner.opener == "{")
            and inner.type != "condition_clause"
        ):
            runs = inf if runs == inf else 0.5
    return runs


def _repeats(loop: Term, place: Term) -> bool:
    """A range, the first part of `for (;;)` and the body of `do ... while (0)` are evaluated once."""
    head = next(part for part in loop.parts if part.opener == "(")
    if loop.type in ("do_statement", "while_statement"):
        return head.text not in ("(0)", "(false)")
    return place.start > head.end or ";" in place.variant.code[head.start : place.start]


def _is_call(term: Term) -> bool:
    """`int(x)` and `static_cast<T>(x)` are none."""
    if term.form is Form.DECLARATION:
        return term.type == "parameter_declaration" and may_be_expression(term)
    if term.form is not Form.EXPRESSION or node_type(term) not in _CALLS:
        return False
    if any(item.type == "initializer_pair" for item in term.parts[-1].parts):
        return False  # only an aggregate takes `{.x = 1}`
    callee = term.parts[0]
    word = callee.parts[0].text if callee.form is Form.NAME else callee.text
    return word not in KEYWORDS and node_type(callee) != "primitive_type"


def _may_be_output(term: Term) -> bool:
    """Or input. A `<<` is one unless it shifts a number."""
    if term.type != "binary_expression" or len(term.parts) != 4 or term.parts[2].text not in ("<", ">"):
        return False
    from kpsmigrate.cpp.types.inference import types_of  # few captures need it
    from kpsmigrate.cpp.types.model import Builtin

    types, left = types_of(term.variant.source.codebase), term.parts[0].node
    options = types.options(types.type_of(left)) if left else []
    return not options or not all(isinstance(each, Builtin) for each in options)


def _expands_to_effect(word: Term, expanding: tuple[Macro, ...]) -> bool:
    variant = word.variant
    if variant.macro and variant.macro.has_parameter(word.text):
        return not word.brackets or word.brackets.opener != "<"
    macros = (each for each in variant.source.codebase.macros.definitions(word.text) if each not in expanding)
    return any(may_have_effect(body_term(macro), (*expanding, macro)) for macro in macros)
