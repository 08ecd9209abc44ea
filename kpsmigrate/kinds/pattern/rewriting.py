"""The edit for one match, fitted to the code around it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Edit
from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.kinds.pattern.declining import copied_span
from kpsmigrate.kinds.pattern.filling import Filler
from kpsmigrate.kinds.pattern.fitting import PARENTHESISED, Fitter, Slot, shape_of
from kpsmigrate.kinds.pattern.matching import Match, is_controlled
from kpsmigrate.kinds.pattern.output import would_join
from kpsmigrate.kinds.pattern.precedence import BREAK, NO_EXPRESSION

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.rule import PatternRule

_REST_OF_LINE = re.compile(r"[ \t]*\r?\n")


class Rewrite:
    """Offsets are the file's. `rooted` holds the places in `to` that take a leading `::`."""

    def __init__(self, rule: PatternRule, match: Match, rooted: list[int]) -> None:
        assert rule.new
        self.rule, self.new, self.match, self.rooted = rule, rule.new, match, rooted
        self._variant = match.level.variant
        self._place = Slot(match.level, match.first, match.end)
        self.start, self.end = (self._variant.base + position for position in match.span)
        self.captures = match.captures
        self.spans = [copied_span(capture) for capture in self.captures]
        self.outer: Rewrite | None = None
        self.inner: list[Rewrite] = []  # these lie in its captures, and get their edits first
        self.former = self.shape = shape_of(*self._place)
        self.edges = ("", "")  # the first and last characters that it writes

    @property
    def fills_capture(self) -> bool:
        """If so, the outer match decides on its parentheses."""
        return self.outer is not None and (self.start, self.end) in self.outer.spans

    def edit(self) -> Edit:
        fitter = Fitter(self._variant, self.match.span[0])
        output, self.shape = Filler(self, fitter).fill()
        opening, closing = self._braces() if self.rule.old.is_statement else self._parentheses(fitter)
        self.edges = opening[:1] or output.first, closing[-1:] or output.last
        if not self.edges[0]:
            return Edit(*self._with_line(), ())
        before, after = self._spaces()
        parts = ((before + opening).encode(), *output.parts, (closing + after).encode())
        return Edit(self.start, self.end, tuple(filter(None, parts)))

    def _parentheses(self, fitter: Fitter) -> tuple[str, str]:
        is_free = self.fills_capture or self.former.precedence == NO_EXPRESSION
        if is_free or not fitter.needs_parentheses(self.shape, self._place, self.former):
            return "", ""
        self.shape = PARENTHESISED
        return "(", ")"

    def _braces(self) -> tuple[str, str]:
        """The body of an `if` must stay one statement that takes no `else`, and a label needs a statement."""
        items = self.new.items
        is_one = sum(item.role is BREAK and item.text in (";", "{", "if") for item in items) == 1
        level, first, end, _ = self.match
        ends_label = not items and level.text_at(first - 1) == ":" and end == len(level.items)
        if is_one or not (ends_label or is_controlled(level, first)):
            return "", ""
        return ("{ ", " }") if items else ("{", "}")

    def _spaces(self) -> tuple[str, str]:
        """Those that keep tokens apart. At the edge of a capture, the outer match sees to that."""
        text = self._variant.source.text
        edges = {offset for span in self.outer.spans for offset in span} if self.outer else set()
        before = self.start not in edges and would_join(text[self.start - 1 : self.start], self.edges[0])
        after = self.end not in edges and would_join(self.edges[1], text[self.end : self.end + 1])
        return " " * before, " " * after

    def _with_line(self) -> Span:
        """A statement that goes takes its line along, if it has one to itself."""
        text, start = self._variant.source.text, self.start
        while start and text[start - 1] in " \t":
            start -= 1
        rest = _REST_OF_LINE.match(text, self.end)
        is_alone = text[start - 1 : start] in ("", "\n") and not self._variant.macro and not self.outer
        return (start, rest.end()) if rest and is_alone else (self.start, self.end)
