"""Macro definitions."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.directives import Directive, macro_name
from kpsmigrate.cpp.preprocess.lexer import WORD, WORD_CHARACTERS, Lexed, Span, lex_directive
from kpsmigrate.cpp.preprocess.variant import Variant

if TYPE_CHECKING:
    from kpsmigrate.cpp.preprocess.source_file import SourceFile

_PASTED_WORDS = re.compile(rf"[{WORD_CHARACTERS}]++(?:\s*##\s*[{WORD_CHARACTERS}]++)*+")
_WORD = re.compile(WORD)
_UNNAMED = re.compile(r"[(,]\s*\.\.\.")
_SEPARATOR = re.compile(r"[(),]")


class Macro:
    def __init__(self, source: SourceFile, directive: Directive) -> None:
        self.source = source
        self.directive = directive
        self.name = macro_name(source.text, directive)
        opening = directive.operand + len(self.name)
        close = source.text.find(")", opening, directive.end) if source.text.startswith("(", opening) else -1
        self.body_start = max(opening, close + 1)

    @cached_property
    def _head(self) -> str:
        """Its parameters with their parentheses, and without comments."""
        return lex_directive(self.source.text[self.directive.operand + len(self.name) : self.body_start]).code

    @cached_property
    def parameters(self) -> tuple[str, ...] | None:
        """None for an object-like macro."""
        unnamed = ("__VA_ARGS__",) if _UNNAMED.search(self._head) else ()
        return (*_WORD.findall(self._head), *unnamed) if self._head else None

    @property
    def variadic(self) -> bool:
        return "..." in self._head

    @cached_property
    def _lexed(self) -> Lexed:
        return lex_directive(self.source.text[self.body_start : self.directive.end])

    @cached_property
    def body(self) -> Variant:
        return Variant(self.source, self._lexed.code, self)

    @property
    def comments(self) -> list[Span]:
        return [(self.body_start + start, self.body_start + end) for start, end in self._lexed.comments]

    @cached_property
    def is_private(self) -> bool:
        """Whether its file undefines it again before any other file is read."""
        source = self.source
        arms = source.conditionals.at(self.body_start)
        for later in source.directives[bisect_right(source.directives, self.directive) :]:
            if later.keyword.startswith("include"):
                break
            if later.keyword == "undef" and macro_name(source.text, later) == self.name:
                around = source.conditionals.at(later.start)
                return around == arms[: len(around)]
        return False

    def has_parameter(self, name: str) -> bool:
        return name in (self.parameters or ())

    def may_expand(self, name: str) -> bool:
        """Whether its body has a word by itself, or pasted only to parameters, which may be empty."""
        return any(
            [word for word in words if not self.has_parameter(word)] == [name] for words in self.pastes()
        )

    def pastes(self) -> Iterator[list[str]]:
        """Each chain of words that `##` joins. A word by itself is a chain too."""
        return ("".join(words.split()).split("##") for words in _PASTED_WORDS.findall(self.body.code))

    def parameter_for(self, argument: int) -> str | None:
        """The parameter that receives an argument, counted from 0."""
        parameters = self.parameters or ()
        if argument < len(parameters):
            return parameters[argument]
        return parameters[-1] if self.variadic and parameters else None


def argument_spans(variant: Variant, opening: int) -> list[Span]:
    """As the preprocessor splits them: only parentheses protect a comma."""
    spans = []
    depth = 0
    start = opening + 1
    for mark in _SEPARATOR.finditer(variant.code, start):
        if mark[0] != "(" and not depth:
            spans.append((start, mark.start()))
            start = mark.end()
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0:
            break
    return spans
