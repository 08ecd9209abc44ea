"""Stand-ins for C as it was written before prototypes, where a missing type is `int`."""

from collections.abc import Iterator
from itertools import takewhile

from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn, insertion, overwriting
from kpsmigrate.cpp.syntax.macro_uses import MacroUses

_SPECIFIERS = ("static", "extern", "register", "auto", "const")


def for_old_style_result(excerpt: Excerpt) -> Iterator[StandIn]:
    """`char *f(a) int a; {` is shown as `char f(a) int a; {`."""
    if _is_at_top(excerpt) and excerpt.variant.previous_token(excerpt.blocks[0][0] - 1)[0] == ";":
        head = takewhile(lambda token: token.text != "(", excerpt.tokens)
        yield from (overwriting(token.start, token.end) for token in head if token.text == "*")


def for_implicit_int(excerpt: Excerpt, macros: MacroUses) -> Iterator[StandIn]:
    """As in `static a = 1;` and `f(a) {`."""
    words = list(takewhile(lambda token: token.text in _SPECIFIERS, excerpt.tokens))
    name, after = [*excerpt.tokens[len(words) : len(words) + 2], None, None][:2]
    if not name or not after or not is_identifier(name.text) or macros.may_be_macro(name.text):
        return
    is_function = after.text == "(" and bool(excerpt.blocks) and _is_at_top(excerpt)
    if words and (is_function or after.text in ("=", ";", ",", "[")):
        yield StandIn(words[-1].start, words[-1].end, "int")
    elif is_function:
        yield insertion(name.start, "int ")


def _is_at_top(excerpt: Excerpt) -> bool:
    return not excerpt.variant.macro and not excerpt.variant.block_at(excerpt.start).parent
