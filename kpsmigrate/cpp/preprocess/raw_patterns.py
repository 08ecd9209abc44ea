"""Patterns for text that has not been lexed, where comments and line splices may stand between tokens."""

import re

from kpsmigrate.cpp.preprocess.lexer import REST_OF_DIRECTIVE
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import AnchoredPattern

_GAP = r"\s*+(?:(?:\\(?=\s)|//.*|/\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/)\s*+)*+"
_REST_OF_DIRECTIVE = re.compile(REST_OF_DIRECTIVE.encode("latin-1"))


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
