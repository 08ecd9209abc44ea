"""What an operator that goes along with its class leaves behind, or hides in its new namespace."""

import re
from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic, parameter_bindings, signature_at
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.operators import Operator, first_use, free_operators, operators_in, operators_of
from kpsmigrate.cpp.syntax.names import written
from kpsmigrate.kinds.name.moves import Moves, blocker
from kpsmigrate.kinds.name.relocation.conversions import converting_constructors
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.rule import NameRule

_NAMED_SYMBOLS: Memo[None, set[str]] = Memo()


def is_needed_behind(moves: Moves, rule: NameRule, operator: Operator) -> bool:
    """Whether code may reach an operator that moves without an operand of the class."""
    variant, code = operator.variant, moves.context.code
    files = code.visibility.closure(variant.source.path) & ~code.visibility.bit(variant.source.path)
    if any(
        each.symbol == operator.symbol and each.variant.code[each.position :].startswith(_head(operator))
        for each in operators_of(code, rule.old[:-1], files)
    ):
        return False  # a header has declared it
    if operator.symbol in _named_symbols(moves):
        return True
    return not is_generic(variant, operator.position) and _is_made_from_others(moves, rule, variant)


def _head(operator: Operator) -> str:
    code = operator.variant.code
    return code[operator.position : operator.variant.closing(code.index("(", operator.end))]


def _named_symbols(moves: Moves) -> set[str]:
    code = moves.context.code
    known = code.memos[_NAMED_SYMBOLS]
    if None not in known:
        known[None] = {
            each.symbol
            for source in map(code.source_file, code.files_holding("operator"))
            for variant in (
                *source.variants[:1],
                *(macro.body for macro in source.macros_holding("operator")),
            )
            for each in operators_in(variant, 0, len(variant.code))
            if (each.is_operand or variant.previous_token(each.position)[0] == "::") and not each.is_declared
        }
    return known[None]


def _is_made_from_others(moves: Moves, rule: NameRule, variant: Variant) -> bool:
    """Whether a value of another class converts to it, by a constructor or a conversion function."""
    code, conversion = moves.context.code, rf"(?!\w) (?:(?:\w++|::) )*?{re.escape(rule.old[-1])}"
    if code.tree.gather(holding("operator", conversion), code.files):
        return True
    return any(
        rule.old not in each.alias_chain
        for declared in moves.beside(rule.old, variant.source)
        for position in converting_constructors(declared)
        for each in parameter_bindings(declared.variant, position)
        if not each.names or each.names[-1][-1] not in standard_library().global_names
    )


def has_twin(operator: Operator) -> bool:
    """Whether another namespace has an operator for the same operands, which calls may then find too."""
    code, own = operator.variant.source.codebase, signature_at(operator.variant, operator.end)
    files = code.visibility.compiled_with(operator.variant.source.path)
    others = (each for each in free_operators(code, files) if each.namespace != operator.namespace)
    return not is_generic(operator.variant, operator.position) and any(
        each.symbol == operator.symbol and signature_at(each.variant, each.end) == own for each in others
    )


def hidden_by(moves: Moves, rule: NameRule, symbol: str) -> Iterator[Diagnostic]:
    """An operator hides those of the namespaces around it from the code that is there already."""
    code, namespace = moves.context.code, rule.new[:-1]
    if not namespace or not code.declares(namespace):
        return
    everything = code.visibility.everything
    outer = (
        each for depth in range(len(namespace)) for each in operators_of(code, namespace[:depth], everything)
    )
    alike = (each for each in outer if each.symbol == symbol and not each.operand_types)
    hidden = next((each for each in alike if not moving_at(moves, each.variant, each.position)), None)
    if hidden is None:
        return
    name = written((*hidden.namespace, hidden.name))
    message = f"An operator of {{old}} would hide {name} there. Settle that by hand."
    openers = code.visibility.paths(code.index(namespace[-1]).openers(namespace[:-1], everything))
    for variant in (each for path in openers for each in code.source_file(path).variants[:1]):
        for body in (each.body for each in declarations_of(variant, namespace[-1]).all if each.body):
            if use := first_use(variant, symbol, body.open, body.close):
                yield blocker(rule, variant.source, use, "lost-scope", message)
