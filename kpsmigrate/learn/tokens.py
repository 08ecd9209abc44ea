"""Code as a list of tokens, without its layout, its comments and its `#include` lines."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Self

from rapidfuzz.fuzz import ratio

from kpsmigrate.cpp.preprocess.lexer import BOM, Span, is_identifier, is_word, lex_directive, tokens
from kpsmigrate.cpp.preprocess.source_file import SourceFile

STATEMENT_ENDS = frozenset(";{}")
_LEAST_LIKENESS = 75  # percent, of a word and its correction


class Tokens:
    """A qualified name is one token, and so is a string that is split over lines. `return ::a` is two."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.texts: list[str] = []
        last = ""
        for start, token in tokens(lex_directive(text).code):
            end = start + len(token)
            token = text[start:end] if token[0] == '"' else token
            if joined := _joined(last, token):
                self.ends[-1] = end
                self.texts[-1] = last = joined
            else:
                self.starts.append(start)
                self.ends.append(end)
                self.texts.append(last := token)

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
        return "".join(
            (self.gap_before(at) if at > first else "") + self.texts[at] for at in range(first, end)
        )

    def gap_before(self, index: int) -> str:
        """What would stand before a token if the code were on one line."""
        previous, gap = self.texts[index - 1], self.text[self.ends[index - 1] : self.starts[index]]
        if previous in (".", "->"):
            return "template " if self.text.endswith("template", 0, self.ends[index - 1]) else ""
        hugs = (
            self.texts[index] in (".", "->", ")", ",") or previous == "(" or (previous == "<" and "\n" in gap)
        )
        return " " if gap and not hugs else ""


def _joined(last: str, token: str) -> str:
    """The one token that two make, or nothing. The keyword of `a.template f<T>()` counts as layout."""
    if token == "::":
        return last + token if is_name(last) else ""
    if token == "template" and last in (".", "->"):
        return last
    if last.endswith("::"):
        return last + token if is_word(token) else ""
    return last[:-1] + token[1:] if token[0] == '"' == last[:1] else ""


def is_name(token: str) -> bool:
    return token[:1] != '"' and is_identifier(last_word(token))


def last_word(name: str) -> str:
    return name.rpartition("::")[2]


def is_respelling(old: str, new: str) -> bool:
    return old != new and ratio(old.lower(), new.lower()) >= _LEAST_LIKENESS


def is_alike(one: str, other: str) -> bool:
    """Whether two tokens differ at most in how fully they qualify a name."""
    one, other = (f"::{token.removeprefix('::')}" for token in (one, other))
    return one.endswith(other) or other.endswith(one)
