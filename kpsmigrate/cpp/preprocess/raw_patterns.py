"""Patterns for text that has not been lexed, where comments and line splices may stand between tokens."""

import re

from kpsmigrate.cpp.preprocess.lexer import REST_OF_DIRECTIVE
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import AnchoredPattern, disjoint_search

_GAP = r"\s*+(?:(?:\\(?=\s)|//.*|/\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/)\s*+)*+"
_REST_OF_DIRECTIVE = re.compile(REST_OF_DIRECTIVE.encode("latin-1"))
_INCLUDE_KEYWORDS = disjoint_search([b"include", b"import"])
_LONGEST_GAP = 200


def spaced(pattern: str) -> str:
    """Each space in a regex comes to stand for all that can separate two tokens, or for nothing."""
    return pattern.replace(" ", _GAP)


def anchored(token: str, rest: str) -> AnchoredPattern:
    """For a token and a `spaced` regex after it."""
    return AnchoredPattern(token.encode("latin-1"), spaced(rest).encode("latin-1"))


def holding(token: str, rest: str) -> FileQuery[bool]:
    """Whether a file has a match, be it in a comment."""
    pattern = anchored(token, rest)
    return FileQuery(lambda data: any(pattern.matches(data)), "matches", token, rest)


def directive_end(data: bytes, start: int) -> int:
    """Where the directive around a place ends. Splices and block comments carry it over lines."""
    rest = _REST_OF_DIRECTIVE.match(data, start)
    assert rest
    return rest.end()


def may_follow_hash(data: bytes, start: int) -> bool:
    """Whether a word may be the keyword of a directive, unlike that of "define the" in a comment."""
    lead = data[max(0, start - _LONGEST_GAP) : start].rstrip(b" \t\\\r\n")
    return not lead or lead.endswith((b"#", b"*/"))


def last_include(data: bytes) -> int:
    """Where the last word stands that may be the keyword of an `#include` or `#import`, or 0."""
    starts = (start for _, start, _ in reversed(_INCLUDE_KEYWORDS(data)))
    return next((start for start in starts if may_follow_hash(data, start)), 0)
