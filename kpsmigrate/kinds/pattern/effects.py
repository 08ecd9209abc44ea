"""Whether it matters how often a piece of code runs."""

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.syntax.precedence import is_type, node_type
from kpsmigrate.cpp.syntax.terms import Form, Term, body_term

_EFFECTS = frozenset(
    """assignment_expression update_expression new_expression delete_expression co_await_expression
    throw_statement gnu_asm_expression""".split()  # noqa: SIM905
)
_UNEVALUATED = ("sizeof_expression", "alignof_expression", "decltype", "template_argument_list")


def may_have_effect(code: Term, expanding: tuple[Macro, ...] = ()) -> bool:
    """Any call may. So may a macro's parameter, and code that cannot be read."""
    pending = [code]
    while pending:
        term = pending.pop()
        kind = node_type(term)
        if kind in _EFFECTS or _is_call(term) or (term.parts and not term.run.is_readable):
            return True
        if term.form is Form.WORD and _expands_to_effect(term, expanding):
            return True
        if kind == "lambda_expression":
            pending.append(term.parts[0])  # making a closure runs only its captures
        elif kind not in _UNEVALUATED and not is_type(term):
            pending += term.parts
    return False


def _is_call(term: Term) -> bool:
    """`int(x)` and `static_cast<T>(x)` are none."""
    if term.form is not Form.EXPRESSION or node_type(term) not in ("call_expression", ""):
        return False
    callee = term.parts[0]
    word = callee.parts[0].text if callee.form is Form.NAME else callee.text
    return word not in KEYWORDS and node_type(callee) != "primitive_type"


def _expands_to_effect(word: Term, expanding: tuple[Macro, ...]) -> bool:
    variant = word.variant
    if variant.macro and variant.macro.has_parameter(word.text):
        return not word.brackets or word.brackets.opener != "<"
    macros = (each for each in variant.source.codebase.macros.definitions(word.text) if each not in expanding)
    return any(may_have_effect(body_term(macro), (*expanding, macro)) for macro in macros)
