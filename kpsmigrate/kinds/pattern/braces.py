"""Whether the statements of a replacement need braces in their place."""

from kpsmigrate.cpp.preprocess.lexer import is_identifier, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.statements import LOOPS
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.pattern.declining import misfit
from kpsmigrate.kinds.pattern.landing import landing_places

_HEADS = ("if", "constexpr", "switch", "for")
_LABELLED = ("labeled_statement", "case_statement", "attributed_statement")


def needs_braces(new: Term, place: Term) -> bool:
    """The body of an `if` must stay one statement that takes no `else`, and a label needs a statement."""
    last = new.parts[-1] if new.form is Form.SEQUENCE and new.parts else new
    if _gives_value(place) and last.type != "expression_statement":
        raise misfit("This statement gives its value to the `({ ... })` around it.")
    takes_else = any(term.type == "if_statement" for term in new.descendants(in_brackets=False))
    if new.form is not Form.SEQUENCE and not takes_else:
        return False
    before, at = place.variant.previous_token(place.start)
    if before == "(" and place.variant.previous_token(at)[0] in _HEADS:
        raise misfit("Only one plain statement can stand before a condition.")
    pragma = _pragma_before(place)
    if pragma and (place.type in LOOPS or "atomic" in pragma):
        raise misfit("The #pragma above needs one statement of this kind.")
    ends_block = (before, place.token_after) == (":", "}")
    ends_label = ends_block and not new.parts and node_type(place) != "field_declaration"
    is_region = not pragma.isdisjoint(("omp", "acc"))
    return ends_label or is_region or any(map(is_controlled, landing_places(place, place)))


def _gives_value(statement: Term) -> bool:
    variant, block = statement.variant, statement.variant.block_at(statement.start)
    is_last = statement.token_after == "}" and statement.type == "expression_statement"
    return is_last and variant.previous_token(max(block.open, 0))[0] == "("


def _pragma_before(statement: Term) -> set[str]:
    """The words of those that stand directly above it."""
    variant, source = statement.variant, statement.variant.source
    start = variant.previous_token(statement.start)[1]
    if variant.macro or not source.has_directive(start, statement.start):
        return set()
    above = (each for each in source.pragmas if start <= each.start < statement.start)
    return {word for each in above for word in word_set(source.text[each.start : each.end])}


def is_controlled(statement: Term) -> bool:
    """Whether it is the whole body of another, as in `if (a) f();` and `FOR_EACH(x) f(x);`."""
    starts, node = [statement.start], statement.node
    while node and not node.is_top and (node := node.parent) and node.type in _LABELLED:
        starts.append(node.start)
    return any(_follows_head(statement.variant, start) for start in starts)


def _follows_head(variant: Variant, start: int) -> bool:
    before = variant.previous_token(start)[0]
    if is_identifier(before):  # a macro, which may be the head of a loop
        bodies = [macro.body.code.rstrip() for macro in variant.source.codebase.macros.definitions(before)]
        if bodies and all(not body or body.endswith((";", "{", "}")) for body in bodies):
            return False
    elif before != ")":
        return before in ("else", "do")
    return variant.macro is not None or head_of(variant, variant.block_at(start)).kind is BlockKind.CODE
