"""How far `clang-format --lines` reaches from a changed line: over its statement, and no further."""

import re

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.outline import may_have_label, may_hold_statement
from kpsmigrate.formatting.spans import line_start, skip_space

# clang-format also ends a statement with its line, as after `MACRO(a)`, so the grammar cannot tell how far it
# reaches. These are all the line ends where it might stop. One too many costs only a process for the file.
_STOP = re.compile(
    r"[;{}):eoA-Z0-9_](?:(?<=[;{}]) *+\n|(?= *+\n\s*+[\w{}~*(\[])(?:(?<![eo])|(?<=\belse)|(?<=\bdo)) *+\n)",
    re.ASCII,
)


def statement_lines(variant: Variant, unit: Span, changed: list[Span]) -> list[Span]:
    """Extend changed lines, all in one unit, to the lines that surely belong to their statements."""
    code, reached = variant.code, []
    stops = (match.end() for match in _STOP.finditer(code, *unit))
    start, end = unit[0], next(stops, unit[1])
    for first, last in changed:
        while end <= first:
            start, end = end, next(stops, unit[1])
        token = skip_space(code, start)
        if token >= last:  # a comment between two statements reaches neither
            reached.append((first, last))
        else:
            begins_inside = token < first and _is_compound(variant, token, first, end)
            reached.append((first if begins_inside else line_start(code, token), end))
    return reached


def _is_compound(variant: Variant, start: int, line: int, end: int) -> bool:
    """Whether a statement of its own may begin before a line, as in `if (x) f(`."""
    before = variant.code[start:line]
    if ";" in before or before.count("{") > before.count("}"):
        return True
    return may_hold_statement(variant, start) and variant.previous_token(end)[0] != "{"


def is_one_statement(variant: Variant, start: int, end: int) -> bool:
    stop = _STOP.search(variant.code, start, end)
    return not may_have_label(variant, start) and (stop is None or stop.end() == end)
