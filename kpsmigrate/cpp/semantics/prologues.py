"""Ruling out, without lexing, the thousands of files that only reopen a namespace."""

import re
from functools import cache

from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES
from kpsmigrate.cpp.semantics.declaring import candidate_pattern
from kpsmigrate.cpp.syntax.names import FullName

_MAX_LINE = 400
# The start of a line, up to a word that cannot be code whatever came before the line.
_NOT_CODE = re.compile(rb"""[^"'/]*//(?!.*(?:\*/|"))|#include ["<][^"]*$""")
_ENDS_USING_OR_HEAD = re.compile(rb"\s*(?:[;,{/\\]|::|\Z)")
_TYPE_USE = re.compile(rb" ?[&*]")
# As in `int (f)(int)` and `int (a) = 1;`.
_MAY_END_DECLARATOR = re.compile(spaced(r" \) (?:[(\[]|=(?!=))").encode())
_PROLOGUE = re.compile(rb"(?:\s*+namespace \w++(?:::\w++)*+ \{)++")
_OPENED = re.compile(rb"(?:namespace |::)(\w+)")


def opened_in(data: bytes, name: str) -> list[FullName] | None:
    """The scopes in which a file's first braces open the namespace `name`.

    None if the file may declare the name in any other way.
    """
    scopes = []
    for match in _candidates(name).finditer(data):
        start = match.start()
        if name != DIRECTIVES and _is_plain_use(data, start, match.end()):
            continue
        line_start = data.rfind(b"\n", max(0, start - _MAX_LINE), start) + 1
        if start - line_start > _MAX_LINE:
            return None
        if not _NOT_CODE.match(data[line_start:start]):
            prologue = _PROLOGUE.match(data, data.rfind(b"\n", 0, data.find(b"{")) + 1)
            if not prologue or not prologue.start() < start < prologue.end():
                return None
            scopes.append(tuple(word.decode() for word in _OPENED.findall(data, prologue.start(), start)))
    return scopes


def _is_plain_use(data: bytes, start: int, end: int) -> bool:
    if data.endswith(b"::", 0, start):
        return not _ENDS_USING_OR_HEAD.match(data, end)
    if _MAY_END_DECLARATOR.match(data, end):
        return False
    return data.endswith((b"(", b"<", b".", b"->", b"!"), 0, start) or _TYPE_USE.match(data, end) is not None


@cache
def _candidates(name: str) -> re.Pattern[bytes]:
    return re.compile(candidate_pattern(name).encode("latin-1"))
