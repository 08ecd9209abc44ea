"""The operators that code would lose sight of, or come to see, when it leaves its namespace."""

from collections.abc import Iterator, Mapping

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.operators import (
    Operator,
    first_use,
    imported_operators,
    operators_in,
    operators_of,
)
from kpsmigrate.cpp.semantics.rosters import roster_of_headers
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.name.departures import Departure, Lost
from kpsmigrate.kinds.name.spelling import qualifier_edit

_IS_ASSOCIATED: Memo[int, bool] = Memo()


def operators_before(departure: Departure, scopes: list[FullName]) -> list[Operator]:
    """Those of some namespaces that the code sees."""
    code, source = departure.code, departure.variant.source
    files = departure.end.files | code.visibility.bit(source.path)
    return [
        each
        for scope in scopes
        for each in (*operators_of(code, scope, files), *imported_operators(code, scope, files))
        if each.variant.source is not source or each.position < departure.span[0]
    ]


def named_operators(departure: Departure, operators: list[Operator]) -> Iterator[Edit | Lost]:
    """`&operator+` is qualified like any function. A call may mean a member, or need its arguments."""
    variant = departure.variant
    for named in operators_in(variant, *departure.span):
        alike = [each for each in operators if each.symbol == named.symbol]
        if not alike or not named.is_operand or named.is_declared:
            continue
        is_called = variant.next_token(named.end)[0] == "("
        if is_called and all(map(_is_associated, alike)):
            continue
        name = (*max((each.namespace for each in alike), key=len), named.name)
        is_sure = name[:-1] in departure.lost and not is_called and _has_no_nearer(departure, named)
        edit = qualifier_edit(departure.moves, variant, named.position, name) if is_sure else None
        yield edit or departure.lost_name(named.position, name, "This may mean")


def _is_associated(operator: Operator) -> bool:
    known = operator.variant.memos[_IS_ASSOCIATED]
    if operator.position not in known:
        known[operator.position] = not operator.is_imported and _takes_own_class(operator)
    return known[operator.position]


def _takes_own_class(operator: Operator) -> bool:
    """Whether an operand's type leads to it. Most name a class of their namespace, which needs no lookup."""
    variant = operator.variant
    roster = roster_of_headers(variant.source.codebase, operator.namespace)
    return any(
        variant.previous_token(position)[0] != "::"
        and any(each.kind is Kind.CLASS for each in roster.members(word))
        and not any(declarations_of(variant, word).around(position))
        for position, word in words_in(variant.code, *operator.parameters)
    ) or bool(operator.operand_types)


def _has_no_nearer(departure: Departure, named: Operator) -> bool:
    """Whether no class, and no namespace that goes along, can have such an operator."""
    code, variant = departure.code, departure.variant
    block = variant.block_at(named.position)
    while block.parent and head_of(variant, block).kind is not BlockKind.CLASS:
        block = block.parent
    own = operators_of(code, departure.rule.old, code.visibility.compiled_with(variant.source.path))
    is_own = any(each.symbol == named.symbol for each in own)
    return not (is_own or block.parent or code.lookup.owners(variant, named.position))


def used_operators(
    departure: Departure, operators: list[Operator], macros: Mapping[Macro, int]
) -> Iterator[Lost | Diagnostic]:
    """An expression has no name to qualify, and another operator may silently take the place of one.

    `macros` are those that the code expands, each with a place where it does.
    """
    for name, operator in {(*o.namespace, o.name): o for o in operators if not _is_associated(o)}.items():
        in_macros = (
            position
            for macro, position in macros.items()
            if first_use(macro.body, operator.symbol, 0, len(macro.body.code)) is not None
        )
        use = first_use(departure.variant, operator.symbol, *departure.span) or next(in_macros, None)
        if use is not None:
            is_gained = name[:-1] in departure.gained
            verb = "would come to see" if is_gained else "would lose sight of"
            message = f"In {{new}}, this {verb} {written(name)}. Settle that by hand, or add a skip comment."
            found = departure.diagnostic(use, message)
            yield found if is_gained else Lost(name, found)
