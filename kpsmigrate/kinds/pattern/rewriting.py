"""The replacement for one match."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kpsmigrate.changes import Edit
from kpsmigrate.cpp.lexer import Span
from kpsmigrate.kinds.pattern.comments import comments_in
from kpsmigrate.kinds.pattern.declining import Declined, copied_span
from kpsmigrate.kinds.pattern.fitting import PARENTHESISED, Fitter, Place, Shape, shape_of
from kpsmigrate.kinds.pattern.matching import Capture, Match, is_controlled
from kpsmigrate.kinds.pattern.output import Output, would_join
from kpsmigrate.kinds.pattern.pattern import Pattern
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, BREAK, NAME, NO_EXPRESSION, TAIL

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.rule import PatternRule

_REST_OF_LINE = re.compile(r"[ \t]*\r?\n")


@dataclass(eq=False)
class Rewrite:
    """Those in `inner` lie in its captures, and are written first."""

    rule: PatternRule
    new: Pattern
    match: Match
    rooted: list[int]  # where the replacement's names need a leading `::`
    inner: list[Rewrite] = field(default_factory=list)
    outer: Rewrite | None = None

    def __post_init__(self) -> None:
        view = self.match.level.view
        self.start, self.end = (view.base + position for position in self.match.span)
        self.captures = [capture for capture in self.match.bindings.captures if not capture.is_empty]
        self.spans = [copied_span(capture) for capture in self.captures]
        self.former = shape_of(*self.match[:3])
        self.shape = self.former
        self._output = Output(view, self.start)
        self._fitter = Fitter(view, self.match.span[0])
        self._comments = comments_in(view, (self.start, self.end), self.spans)

    @property
    def fills_capture(self) -> bool:
        """If so, the outer match decides on its parentheses."""
        return self.outer is not None and (self.start, self.end) in self.outer.spans

    def edit(self) -> Edit:
        self._write()
        output, text = self._output, self.match.level.view.source.text
        opening, closing = self._brackets()
        if closing == ")":
            self.shape = PARENTHESISED
        output.first, output.last = opening[:1] or output.first, closing[-1:] or output.last
        if not output.first:
            return Edit(*_with_line(text, self.start, self.end), ())
        outer = self.outer.spans if self.outer else []
        if would_join(text[self.start - 1 : self.start], output.first) and self.start not in dict(outer):
            opening = f" {opening}"
        if would_join(output.last, text[self.end : self.end + 1]) and all(
            self.end != end for _, end in outer
        ):
            closing += " "
        return Edit(
            self.start, self.end, tuple(filter(None, (opening.encode(), *output.parts, closing.encode())))
        )

    def _brackets(self) -> tuple[str, str]:
        place = Place(*self.match[:3])
        if self.rule.old.is_statement:
            items = self.new.items
            is_one = sum(item.role is BREAK and item.text in (";", "{", "if") for item in items) == 1
            needs_braces = not is_one and is_controlled(place.level, place.first)
            return (("{ ", " }") if items else ("{", "}")) if needs_braces else ("", "")
        if self.fills_capture or self.former.precedence == NO_EXPRESSION:
            return "", ""
        return ("(", ")") if self._fitter.needs_parentheses(self.shape, place, self.former) else ("", "")

    def _write(self) -> None:
        new, output = self.new, self._output
        self.shape = shape_of(new.level, 0, len(new.items))
        for span in self._comments.loose:
            output.comments([span], "")
            output.write(" ")
        done = 0
        for (start, end), filling in sorted(self._fillings(), key=lambda pair: pair[0]):
            output.write(new.text[done:start])
            if isinstance(filling, str):
                output.write(filling)
            else:
                self._write_capture(filling)
            done = max(done, end)
        output.write(new.text[done:])
        output.finish()

    def _fillings(self) -> Iterator[tuple[Span, Place | str]]:
        """What takes the place of parts of the replacement's text."""
        captured = {capture.name for capture in self.captures}
        yield from (((position, position), "::") for position in self.rooted)
        for level, index in self.new.places:
            item = level.items[index]
            is_bare_template = (
                item.role is TAIL and level.text_at(index + 1) == "<" and not item.after_template
            )
            if is_bare_template and level.text_at(index - 2) in self.match.bindings.dependent:
                yield (item.start, item.start), "template "
            if item.text in captured:
                yield (item.start, item.end), Place(level, index, index + 1)
            elif item.is_capture:  # an empty list takes one comma along
                earlier = (other for other in level.items[:index] if other.text != ",")
                if any(not other.is_capture or other.text in captured for other in earlier):
                    yield (level.items[index - 2].end, item.end), ""
                else:
                    yield (
                        (item.start, level.items[index + 2].start if level.text_at(index + 2) else item.end),
                        "",
                    )

    def _write_capture(self, place: Place) -> None:
        name = place.level.items[place.first].text
        number = next(number for number, capture in enumerate(self.captures) if capture.name == name)
        span, output, comments = self.spans[number], self._output, self._comments
        inner = [rewrite for rewrite in self.inner if span[0] <= rewrite.start and rewrite.end <= span[1]]
        is_wrapped = self._fit(self.captures[number], inner, place)
        if before := comments.before.pop(number, None):
            output.copy((before[0][0], span[0]))
        output.write("(" * is_wrapped)
        first = next((rewrite._output.first for rewrite in inner if rewrite.start == span[0]), "")
        last = next((rewrite._output.last for rewrite in inner if rewrite.end == span[1]), "")
        output.copy(span, first, last)
        output.write(")" * is_wrapped)
        output.comments(comments.after.pop(number, []), " ")
        output.comments_after_comma(comments.after_comma.pop(number, []))

    def _fit(self, capture: Capture, inner: list[Rewrite], place: Place) -> bool:
        """Whether a capture needs parentheses in a place. Without them, its shape shows in the whole."""
        if capture.level.text_at(capture.first) == "##" and place.level.text_at(place.first - 1) != ",":
            raise Declined("pattern-pasted", "The ## here would lose the comma before it. Edit this by hand.")
        if capture.name.startswith("$$$"):
            return False
        shape = self._capture_shape(capture, inner, place)
        if len(self.new.items) == 1 and place.level is self.new.level:
            self.shape = shape
            return False
        # A type that was a macro's argument with its commas can be another's.
        former = Shape(NAME, has_comma=shape.precedence == NAME and capture.level.opener == "(")
        if self._fitter.needs_parentheses(shape, place, former):
            return True
        if place.level.opener != "(":
            self.shape = self.shape._replace(
                has_comma=self.shape.has_comma or shape.has_comma,
                has_greater=self.shape.has_greater or (shape.has_greater and place.level is self.new.level),
            )
        return False

    def _capture_shape(self, capture: Capture, inner: list[Rewrite], place: Place) -> Shape:
        origin = Place(*capture[1:])
        if len(inner) == 1 and inner[0].fills_capture:
            return inner[0].shape
        shape = shape_of(*origin)
        exposed = [rewrite.shape for rewrite in inner if rewrite.match.level is capture.level]
        shape = shape._replace(
            has_comma=shape.has_comma or any(other.has_comma for other in exposed),
            has_greater=shape.has_greater or any(other.has_greater for other in exposed),
        )
        may_be_name = place.demand >= NAME or place.is_called or self.new.precedence == NO_EXPRESSION
        if may_be_name or (origin.demand > ASSIGNMENT and origin.demand >= place.demand):
            return shape
        return shape._replace(precedence=min(shape.precedence, self._fitter.expanded_precedence(origin)))


def _with_line(text: str, start: int, end: int) -> Span:
    """A statement that goes takes its line along, if it has one to itself."""
    line = text.rfind("\n", 0, start) + 1
    rest = _REST_OF_LINE.match(text, end)
    return (line, rest.end()) if rest and not text[line:start].strip() else (start, end)
