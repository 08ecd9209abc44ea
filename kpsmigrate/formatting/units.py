"""Splitting a file at the line ends where statements can be taken out and leave the rest laid out alike."""

import re
from typing import NamedTuple

_PARENTHESES = r"\([^()]*+\)"
for _ in range(15):
    _PARENTHESES = rf"\([^()]*+(?:{_PARENTHESES}[^()]*+)*+\)"
_END = r"(?:\{|[;}](?!\s*+(?:else\b|catch\b|[,.;{?<>=|]|:(?!:))))[ \t]*+\n"
_UNIT = re.compile(rf"(\s*+)(?:[^(){{}};]++|{_PARENTHESES}|(?!{_END})[;{{}}])*+{_END}|(?s:.+)", re.ASCII)
_ENDS_BLOCK = re.compile(r"\}\s*+(?:\w|\Z)")
_CLASS_HEAD = re.compile(r"\b(?:class|struct|union)\s(?:[^=(]|\([^()]*\))*+\Z")
_CASE = re.compile(r"case\b|default\s*:")


class Unit(NamedTuple):
    """Whole lines that hold a statement, the head of a block or its end.

    Lambdas and braced lists stay in one piece, since their insides shape the statement around them.
    """

    start: int  # at the first token
    end: int  # after the line feed
    parent: int  # the head or `case` that it depends on, or -1
    closer: int = -1  # for a head, the unit that ends its block


def split_units(code: str) -> list[Unit] | None:
    """The units in order, and one more past the end of the code. None if brackets do not pair up."""
    code += "\n0;\n"
    units: list[Unit] = []
    heads = [(-1, -1)]  # for each open brace, its unit and the parent of what follows the block
    parent = -1
    for match in _UNIT.finditer(code):
        start, end = match.end(1), match.end()
        if start < 0:
            return None
        statement, above = match[0], parent
        first = code[start]
        deeper = statement.count("{") - statement.count("}")
        closed = -deeper if deeper < 0 else int(first == "}")
        if closed >= len(heads):
            return None
        if closed:
            head, parent = heads[-closed]
            del heads[-closed:]
            if closed == 1 and heads[-1][0] != head and _is_block(code, units[head], start, end):
                units[head], above = Unit(*units[head][:3], len(units)), head
            else:
                start, above = units[head].start, units[head].parent
                del units[head:]
        elif first in "cd" and _CASE.match(code, start):
            above, parent = heads[-1][0], len(units)
        if deeper + closed:
            heads += [(len(units), parent)] * (deeper + closed)
            parent = len(units)
        units.append(Unit(start, end, above))
    return units if len(heads) == 1 else None


def _is_block(code: str, head: Unit, start: int, end: int) -> bool:
    opening = code[head.start : head.end].rstrip()
    if code[start] != "}" or not opening.endswith("{"):
        return False
    return bool(_ENDS_BLOCK.match(code, start, end) or _CLASS_HEAD.search(opening))
