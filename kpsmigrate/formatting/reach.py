"""How far `clang-format --lines` reaches from a changed line: over its statement, and no further."""

import re

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.formatting.spans import line_start, skip_space

# Stopping too early is safe, so these are all the line ends after which a statement might begin.
_STOP = re.compile(
    r"[;{}):eoA-Z0-9_](?:(?<=[;{}]) *+\n|(?= *+\n\s*+[\w{}~*(\[])(?:(?<![eo])|(?<=\belse)|(?<=\bdo)) *+\n)",
    re.ASCII,
)
_HOLDS_STATEMENT = re.compile(r"(?:if|else|for|while|do|case|default|try)\b|\w+\s*:(?!:)")
_LABEL = re.compile(r"case\b|\w+(?: \w+)?\s*:(?!:)")


def statement_lines(code: str, unit: Span, changed: list[Span]) -> list[Span]:
    """Extend changed lines, all in one unit, to the lines that surely belong to their statements."""
    reached = []
    stops = (match.end() for match in _STOP.finditer(code, *unit))
    start, end = unit[0], next(stops, unit[1])
    for first, last in changed:
        while end <= first:
            start, end = end, next(stops, unit[1])
        token = skip_space(code, start)
        if token >= last:  # a comment between two statements reaches neither
            reached.append((first, last))
        else:
            begins_inside = token < first and _is_compound(code[token:first], code[first:end])
            reached.append((first if begins_inside else line_start(code, token), end))
    return reached


def _is_compound(before: str, rest: str) -> bool:
    """Whether a statement of its own may begin within `before`, as in `if (x) f(`."""
    if ";" in before or before.count("{") > before.count("}"):
        return True
    return bool(_HOLDS_STATEMENT.match(before)) and not rest.rstrip().endswith("{")


def has_label(code: str, start: int) -> bool:
    return _LABEL.match(code, start) is not None


def is_one_statement(code: str, start: int, end: int) -> bool:
    stop = _STOP.search(code, start, end)
    return not has_label(code, start) and (stop is None or stop.end() == end)
