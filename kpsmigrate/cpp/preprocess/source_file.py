"""One file's lexical structure: its code, comments, directives and `#if` arms."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memos
from kpsmigrate.cpp.preprocess.arms import dropped_spans
from kpsmigrate.cpp.preprocess.block_macros import with_macro_braces
from kpsmigrate.cpp.preprocess.directives import (
    Conditionals,
    Directive,
    Include,
    find_guard,
    read_directives,
    read_includes,
)
from kpsmigrate.cpp.preprocess.lexer import Lexed, Span, lex, lex_directive, whole_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_IN_CPP = (("defined __cplusplus", True), ("__cplusplus", True))


class SourceFile:
    """`text` has one character for each byte. A `fragment` is C++ whose surroundings are unknown."""

    def __init__(self, codebase: Codebase, path: str, text: str, fragment: bool = False) -> None:
        self.codebase = codebase
        self.path = path
        self.text = text
        self.fragment = fragment
        self.memos = Memos()

    @cached_property
    def _lexed(self) -> Lexed:
        return lex(self.text)

    @cached_property
    def code(self) -> str:
        return self._lexed.code

    @cached_property
    def directives(self) -> list[Directive]:
        return read_directives(self.text, self._lexed.directives)

    @cached_property
    def includes(self) -> list[Include]:
        return read_includes(self.text, self.directives)

    @cached_property
    def last_include(self) -> int:
        """Where the last directive with that word starts, or -1."""
        starts = (
            start for start, end in reversed(self._lexed.directives) if "include" in self.text[start:end]
        )
        return next(starts, -1)

    @cached_property
    def included(self) -> tuple[list[int], list[str]]:
        """Where each include that can be resolved starts, and the file that it means."""
        resolved = self.codebase.includes.resolved_includes(self)
        return [line.directive.start for line, _ in resolved], [path for _, path in resolved]

    @cached_property
    def pragmas(self) -> list[Directive]:
        return [directive for directive in self.directives if directive.keyword == "pragma"]

    @cached_property
    def guard(self) -> Directive | None:
        return find_guard(self.text, self.code, self.directives)

    @cached_property
    def conditionals(self) -> Conditionals:
        return Conditionals(self.text, self.directives, self.guard)

    @cached_property
    def macros(self) -> list[Macro]:
        return [Macro(self, directive) for directive in self.directives if directive.keyword == "define"]

    @cached_property
    def _macros_by_name(self) -> dict[str, list[Macro]]:
        named = defaultdict(list)
        for macro in self.macros:
            named[macro.name].append(macro)
        return named

    def macros_named(self, name: str) -> list[Macro]:
        return self._macros_by_name.get(name, [])

    def macros_holding(self, text: str) -> list[Macro]:
        """Those in whose definition some text occurs."""
        spans = self._lexed.directives if "define" in self.text else ()
        holding = (self.macro_at(start) for start, end in spans if self.text.find(text, start, end) >= 0)
        return [macro for macro in holding if macro]

    @cached_property
    def variants(self) -> list[Variant]:
        """The file's variants; most files have one. Empty if there would be too many."""
        choices = dropped_spans(self.text, self.code, self.directives if "endif" in self.text else []) or []
        variants = [Variant(self, _without(self.code, dropped)) for dropped in choices]
        block_macros = self.codebase.block_macros_in(self.code)
        return (
            [with_macro_braces(variant, block_macros) for variant in variants] if block_macros else variants
        )

    def forget_variants(self) -> None:
        """Cuts the circles that would keep it alive. Not if it has macros, which others know by identity."""
        if not vars(self).get("macros"):
            for variant in vars(self).pop("variants", ()):
                variant.memos.clear()

    def is_c(self, offset: int) -> bool:
        """Whether a C compiler may read a place."""
        if not self.path.endswith(".h"):
            return self.path.endswith(".c")
        tests = (test for arm in self.conditionals.at(offset) for test in arm.tests)
        if any(test in _IN_CPP for test in tests) or self._has_cpp_only:
            return False
        visibility = self.codebase.visibility
        return bool(visibility.read_by_c & visibility.bit(self.path))

    @cached_property
    def _has_cpp_only(self) -> bool:
        """Whether it has C++ that no condition keeps from a C compiler."""
        return any(
            not self.conditionals.at(match.start()) for match in re.finditer(r"::|\bnamespace\b", self.code)
        )

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self._lexed.directives, (offset, len(self.text)))
        return self.directives[index - 1] if index and offset < self._lexed.directives[index - 1][1] else None

    def has_directive(self, start: int, end: int) -> bool:
        spans = self._lexed.directives
        return bisect_right(spans, (start, 0)) < bisect_right(spans, (end, 0))

    def macro_at(self, offset: int) -> Macro | None:
        index = bisect_right(self.macros, offset, key=lambda macro: macro.directive.start)
        return self.macros[index - 1] if index and offset < self.macros[index - 1].directive.end else None

    def comment_at(self, offset: int) -> Span | None:
        """The comment around an offset, also inside a directive."""
        comments = self._lexed.comments
        if directive := self.directive_at(offset):
            inside = lex_directive(self.text[directive.start : directive.end]).comments
            comments = [(directive.start + start, directive.start + end) for start, end in inside]
        index = bisect_right(comments, (offset, len(self.text)))
        return comments[index - 1] if index and offset < comments[index - 1][1] else None

    def variants_at(self, offset: int) -> list[Variant]:
        """Those with code at an offset: a macro body, or the file's (the balanced ones, if any is)."""
        if self.code[offset] == " ":
            macro = self.macro_at(offset) if self.directive_at(offset) else None
            in_body = (
                macro and offset >= macro.body_start and macro.body.code[offset - macro.body_start] != " "
            )
            return [macro.body] if macro and in_body else []
        if len(self.variants) == 1:
            return self.variants
        holding = [variant for variant in self.variants if variant.code[offset] != " "]
        return [variant for variant in holding if variant.balanced] or holding

    def code_places(self, word: str) -> Iterator[tuple[Variant, int]]:
        """Where a whole word is code, each time in the first variant that has it."""
        for offset in self.offsets_of(word):
            for variant in self.variants_at(offset)[:1]:
                if variant.code.startswith(word, offset - variant.base):
                    yield variant, offset - variant.base

    def offsets_of(self, word: str) -> Iterator[int]:
        """Where a whole word stands, be it in code, a comment, a literal or a directive."""
        return (match.start() for match in whole_word(word).finditer(self.text))


def _without(code: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        pieces += (code[position:start], " " * (end - start))
        position = end
    return "".join((*pieces, code[position:])) if spans else code
