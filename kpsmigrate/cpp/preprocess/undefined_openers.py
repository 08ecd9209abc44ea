"""Macros that no file in sight defines, and whose names say that they open, close or name a namespace."""

import re
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import WORD_END, WORD_START
from kpsmigrate.cpp.preprocess.variant import Variant

_CANDIDATE = re.compile(rf"{WORD_START}(?:[A-Z0-9]*+_)*(?:NAMESPACE|NS)(?:_[A-Z0-9]*+)*+{WORD_END}")
_MARKS = ("NAMESPACE", "NS_", "_NS")
_OPENING = frozenset(("BEGIN", "START", "ENTER", "OPEN", "PUSH"))
_CLOSING = frozenset(("END", "STOP", "EXIT", "LEAVE", "CLOSE", "POP"))


class UndefinedOpener(NamedTuple):
    """As `QT_BEGIN_NAMESPACE` is without Qt's headers. It reaches to its partner or the end of its block."""

    name: str
    start: int
    end: int


_OPENERS: Memo[None, list[UndefinedOpener]] = Memo()


def undefined_opener_at(variant: Variant, position: int) -> UndefinedOpener | None:
    """The outermost one around a position."""
    known = variant.memos[_OPENERS]
    if None not in known:
        known[None] = _openers(variant) if any(map(variant.code.__contains__, _MARKS)) else []
    return next((each for each in known[None] if each.start < position < each.end), None)


def is_placeholder(word: str) -> bool:
    """For the name of a namespace, where a header that the build generates would replace it."""
    return _CANDIDATE.fullmatch(word) is not None and "_" in word


def _openers(variant: Variant) -> list[UndefinedOpener]:
    openers: list[UndefinedOpener] = []
    unclosed: list[int] = []
    for match in _CANDIDATE.finditer(variant.code):
        parts = set() if match[0] in variant.source.codebase.macros else set(match[0].split("_"))
        if parts & _OPENING:
            unclosed.append(len(openers))
            openers.append(UndefinedOpener(match[0], match.start(), variant.block_at(match.start()).close))
        elif parts & _CLOSING and unclosed:
            number = unclosed.pop()
            openers[number] = openers[number]._replace(end=match.start())
    return openers
