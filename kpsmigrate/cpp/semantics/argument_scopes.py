"""How far a declaration reaches that is the argument of a macro, as in `ASSIGN_OR_RETURN(auto a, f());`."""

from collections.abc import Iterator
from enum import Enum, auto

from kpsmigrate.cpp.preprocess.lexer import positions_of, word_set
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.statements import statement_end


class _Reach(Enum):
    CALL = auto()
    NEXT_STATEMENT = auto()  # the macro is the head of a loop
    BLOCK = auto()
    UNKNOWN = auto()


def end_of_scope(variant: Variant, opening: int, position: int, name: str) -> int | None:
    """None where the macro's definitions leave that in doubt, or another argument has the name too."""
    others = (span for span in argument_spans(variant, opening) if not span[0] <= position < span[1])
    if any(name in word_set(variant.code[start:end]) for start, end in others):
        return None
    reaches, close = set(_reaches(variant, opening, position, ())), variant.closing(opening)
    if reaches == {_Reach.BLOCK}:
        return variant.block_at(position).close
    if reaches == {_Reach.NEXT_STATEMENT}:
        return statement_end(variant, close + 1)
    return close if reaches == {_Reach.CALL} else None


def _reaches(variant: Variant, opening: int, position: int, callers: tuple[Macro, ...]) -> Iterator[_Reach]:
    """One for each place where an expansion has the argument at a position."""
    number = sum(end <= position for _, end in argument_spans(variant, opening))
    macros = variant.source.codebase.macros.definitions(variant.previous_token(opening)[0])
    if not macros or any(macro in callers for macro in macros):
        yield _Reach.UNKNOWN
        return
    for macro in macros:
        parameter = macro.parameter_for(number)
        for use in positions_of(macro.body.code, parameter) if parameter else ():
            if macro.body.previous_token(use)[0] != "#":
                yield from _reaches_of_use(macro.body, use, (*callers, macro))


def _reaches_of_use(body: Variant, use: int, callers: tuple[Macro, ...]) -> Iterator[_Reach]:
    block, opening = body.block_at(use), body.enclosing(use)
    if block.parent:
        yield _Reach.CALL if body.balanced else _Reach.UNKNOWN
    elif opening < 0:
        yield _Reach.BLOCK if _starts_statement(body, use) else _Reach.UNKNOWN
    else:
        callee, at = body.previous_token(opening)
        is_last = body.next_token(body.closing(opening) + 1)[0] == ""
        if callee in ("for", "while") and is_last:
            yield _Reach.NEXT_STATEMENT
        elif _starts_statement(body, at):
            yield from _reaches(body, opening, use, callers)
        else:
            yield _Reach.UNKNOWN


def _starts_statement(body: Variant, position: int) -> bool:
    return body.previous_token(position)[0] in ("", ";", "}")
