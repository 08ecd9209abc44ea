"""Hiding what is nested in a piece of code, so that a regex sees only its top level."""

import re
from functools import lru_cache

from kpsmigrate.cpp.preprocess.lexer import WORD

_MARK = re.compile(rf"operator\s*(?:[<>=-]+|\(\s*\))|{WORD}\s*<(?![<=])|->|[(){{}}\[\]>]", re.ASCII)


@lru_cache(maxsize=4096)
def flatten(code: str) -> str:
    """The same length of code with spaces inside brackets: `f<A>(b) < c` gives `f< >( ) < c`."""
    opened: list[int] = []
    hidden: list[tuple[int, int]] = []
    for mark in _MARK.finditer(code):
        text, position = mark[0], mark.end() - 1
        if text.startswith("operator") and len(text) > 8 and not text[8].isalnum() and text[8] != "_":
            continue
        if text[-1] in "({[<":
            opened.append(position)
            continue
        if text in ")}]":
            while opened and code[opened[-1]] == "<":  # it was a comparison
                opened.pop()
        elif text == "->" or not opened or code[opened[-1]] != "<":
            continue
        if opened:
            start = opened.pop() + 1
            while hidden and hidden[-1][0] >= start:
                hidden.pop()
            hidden.append((start, position))
    pieces: list[str] = []
    position = 0
    for start, end in hidden:
        pieces += (code[position:start], " " * (end - start))
        position = end
    return "".join((*pieces, code[position:]))
