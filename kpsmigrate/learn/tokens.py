"""Code as a list of tokens, without its layout, its comments and its `#include` lines."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Self

from kpsmigrate.cpp.preprocess.lexer import BOM, KEYWORDS, WORD, Span, lex_directive
from kpsmigrate.cpp.preprocess.source_file import SourceFile

# A qualified name is one token, and so is a string that is split over lines. `return ::a` is two.
_NAME = rf"(?:::\s*)?{WORD}(?:(?:::|\s+::(?=\s))\s*{WORD})*+"
_TOKEN = re.compile(
    rf"""{_NAME}|"[ ]*"(?:\s*"[ ]*")*+|\.?\d(?:[eEpP][+-]|'?\w|\.)*+
    |(?:\.|->)\s*template\b|\.\.\.|->|\+\+|--|&&|\|\||[-+*/%&|^!=<>]=|\S""",
    re.ASCII | re.VERBOSE,
)
STATEMENT_ENDS = frozenset(";{}")
_IS_NAME = re.compile(_NAME)
_STRING = re.compile('" *"')


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        matches = list(_TOKEN.finditer(lex_directive(text).code))
        self.starts = [match.start() for match in matches]
        self.ends = [match.end() for match in matches]
        self.texts = [
            found if (found := match[0]).isidentifier() or len(found) == 1 else _plain(match, text)
            for match in matches
        ]

    @classmethod
    def of_file(cls, source: SourceFile) -> Self:
        pieces: list[str] = []
        position = 0
        for line in source.includes:
            pieces += (
                source.text[position : line.directive.start],
                " " * (line.directive.end - line.directive.start),
            )
            position = line.directive.end
        text = "".join((*pieces, source.text[position:]))
        return cls(text.replace(BOM, "   ", 1) if text.startswith(BOM) else text)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def unqualified(self) -> list[str]:
        return [last_word(text) if "::" in text and text[0] != '"' else text for text in self.texts]

    def touching(self, start: int, end: int) -> Span:
        """The indexes of the tokens that overlap some text."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def statement_around(self, index: int) -> Span:
        texts = self.texts
        first = next((at + 1 for at in range(index, -1, -1) if texts[at] in STATEMENT_ENDS), 0)
        return first, next(
            (at + 1 for at in range(index, len(texts)) if texts[at] in STATEMENT_ENDS), len(texts)
        )

    def spelled(self, first: int, end: int) -> str:
        """Some tokens on one line."""
        return "".join(self.gap_before(at) * (at > first) + self.texts[at] for at in range(first, end))

    def gap_before(self, index: int) -> str:
        """What would stand before a token if the code were on one line."""
        previous, gap = self.texts[index - 1], self.text[self.ends[index - 1] : self.starts[index]]
        if previous in (".", "->"):
            return "template " * self.text.endswith("template", 0, self.ends[index - 1])
        hugs = (
            self.texts[index] in (".", "->", ")", ",") or previous == "(" or (previous == "<" and "\n" in gap)
        )
        return " " if gap and not hugs else ""


def _plain(match: re.Match[str], text: str) -> str:
    token = match[0]
    if text[match.start()] == "'":
        return text[slice(*match.span())]
    if token[0] == '"':
        pieces = _STRING.finditer(match.string, *match.span())
        return f'"{"".join(text[piece.start() + 1 : piece.end() - 1] for piece in pieces)}"'
    if token[0] in ".-":
        return token.removesuffix("template").rstrip()
    return "".join(token.split())


def is_name(token: str) -> bool:
    return token not in KEYWORDS and _IS_NAME.fullmatch(token) is not None


def last_word(name: str) -> str:
    return name.rpartition("::")[2]


def is_alike(one: str, other: str) -> bool:
    """Whether two tokens differ at most in how fully they qualify a name."""
    one, other = (f"::{token.removeprefix('::')}" for token in (one, other))
    return one.endswith(other) or other.endswith(one)
