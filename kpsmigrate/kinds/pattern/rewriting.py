"""The edit for one match, fitted to the code around it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.syntax.precedence import NO_EXPRESSION
from kpsmigrate.kinds.pattern.braces import needs_braces
from kpsmigrate.kinds.pattern.declining import copied_span, misfit, split_by_directive
from kpsmigrate.kinds.pattern.filling import Filler
from kpsmigrate.kinds.pattern.fitting import (
    PARENTHESISED,
    Fitter,
    changes_decltype,
    has_open_operand,
    has_regrouped_argument,
    is_regrouped,
    shape_of,
)
from kpsmigrate.kinds.pattern.landing import becomes_enumerator
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.output import would_join
from kpsmigrate.kinds.pattern.type_places import check_type
from kpsmigrate.kinds.pattern.vexing import would_declare

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.rule import PatternRule

_REST_OF_LINE = re.compile(r"[ \t]*\r?\n")


class Rewrite:
    """Offsets are the file's. `rooted` holds the places in `to` that take a leading `::`."""

    def __init__(self, rule: PatternRule, match: Match, rooted: list[int]) -> None:
        assert rule.new
        self.rule, self.new, self.match, self.rooted = rule, rule.new, match, rooted
        self._place, self._variant = match.term, match.term.variant
        self.start, self.end = self._variant.base + match.term.start, self._variant.base + match.term.end
        self.captures = match.captures
        self.spans = [copied_span(capture) for capture in self.captures]
        self.outer: Rewrite | None = None
        self.inner: list[Rewrite] = []  # these lie in its captures, and get their edits first
        self.former = self.shape = shape_of(self._place)
        self.edges = ("", "")  # the first and last characters that it writes

    @property
    def fills_capture(self) -> bool:
        """If so, the outer match decides on its parentheses."""
        return self.outer is not None and (self.start, self.end) in self.outer.spans

    def drops(self, offset: int) -> bool:
        kept = (
            span for each, span in zip(self.captures, self.spans, strict=True) if self.new.uses[each.name]
        )
        return self.start <= offset < self.end and not any(start <= offset < end for start, end in kept)

    def edit(self) -> Edit:
        if self.rule.old.is_base:
            return Edit(*self._with_separator(), ())
        if has_regrouped_argument(self.match):
            raise misfit(
                "The macro puts an operator next to an argument, which does not group as it seems to."
            )
        if has_open_operand(self.match):
            raise misfit("A call of this macro passes an expression that the operator here takes apart.")
        if self._place.type == "assignment_expression" and becomes_enumerator(self._place, self._place):
            raise misfit("A macro may put this in an enum, where it assigns nothing.")
        fitter = Fitter(self.match, self.new)
        output, self.shape = Filler(self, fitter).fill()
        opening, closing = self._braces() if self.rule.old.is_statement else self._parentheses(fitter)
        self.edges = opening[:1] or output.first, closing[-1:] or output.last
        if not self.edges[0]:
            return Edit(*self._with_line(), ())
        before, after = self._spaces()
        parts = ((before + opening).encode(), *output.parts, (closing + after).encode())
        return Edit(self.start, self.end, tuple(filter(None, parts)))

    def _parentheses(self, fitter: Fitter) -> tuple[str, str]:
        place, shape, former = self._place, self.shape, self.former
        if self.fills_capture or former.precedence == NO_EXPRESSION:
            return "", ""
        if is_regrouped(place):
            raise misfit("A macro puts an operator next to this, so it does not group as it seems to.")
        if changes_decltype(place, former, shape):
            raise misfit("`decltype` treats a name or a member otherwise than other expressions.")
        check_type(shape, place, place, former)
        is_vexing = would_declare(self.new.root, place, place, self.match.captured)
        if not fitter.needs_parentheses(shape, place, former) and not is_vexing:
            return "", ""
        self.shape = PARENTHESISED
        return "(", ")"

    def _braces(self) -> tuple[str, str]:
        if not needs_braces(self.new.root, self._place):
            return "", ""
        return ("{ ", " }") if self.new.root.parts else ("{", "}")

    def _spaces(self) -> tuple[str, str]:
        """Those that keep tokens apart. At the edge of a capture, the outer match sees to that."""
        text = self._variant.source.text
        edges = {offset for span in self.outer.spans for offset in span} if self.outer else set()
        before = self.start not in edges and would_join(text[self.start - 1 : self.start], self.edges[0])
        after = self.end not in edges and would_join(self.edges[1], text[self.end : self.end + 1])
        return " " if before else "", " " if after else ""

    def _with_line(self) -> Span:
        """A statement that goes takes its line along, if it has one to itself."""
        text, start = self._variant.source.text, self.start
        while start and text[start - 1] in " \t":
            start -= 1
        rest = _REST_OF_LINE.match(text, self.end)
        is_alone = text[start - 1 : start] in ("", "\n") and not self._variant.macro and not self.outer
        return (start, rest.end()) if rest and is_alone else (self.start, self.end)

    def _with_separator(self) -> Span:
        """A base class goes with its access and the comma or colon before it, or else with the next comma."""
        variant, base = self._variant, self._place
        assert base.parent and base.parent.following
        body, word = base.parent.following, self.rule.old.words[0]
        if word in word_set(variant.code[body.start : body.end]):
            raise misfit(f"The class still names its base {word}.")
        separator = next(part for part in reversed(base.before) if part.text in (":", ","))
        before, at = variant.previous_token(separator.start)
        start, end = at + len(before), base.end
        if separator.text == ":" and base.following:
            start, end = separator.after[0].start, base.after[1].start
        if "/" in variant.source.text[variant.base + start : self.start]:
            start = max(start, separator.start)  # a comment before the separator stays
        if not variant.macro and variant.source.has_directive(start, end):
            raise split_by_directive()
        return variant.base + start, variant.base + end
