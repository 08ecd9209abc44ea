"""Filling a rule's `to` with what one match captured."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.kinds.pattern.comments import comments_in
from kpsmigrate.kinds.pattern.declining import Declined
from kpsmigrate.kinds.pattern.fitting import Fitter, Shape, Slot, shape_of
from kpsmigrate.kinds.pattern.levels import Level
from kpsmigrate.kinds.pattern.matching import Capture
from kpsmigrate.kinds.pattern.output import Output
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, NAME, NO_EXPRESSION, TAIL

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.rewriting import Rewrite


class Filler:
    def __init__(self, rewrite: Rewrite, fitter: Fitter) -> None:
        variant = rewrite.match.level.variant
        self._rewrite = rewrite
        self._new = rewrite.new
        self._fitter = fitter
        self._numbers = {capture.name: number for number, capture in [*enumerate(rewrite.captures)][::-1]}
        self._comments = comments_in(variant, (rewrite.start, rewrite.end), rewrite.spans)
        self._output = Output(variant, rewrite.start)
        self._shape = shape_of(self._new.level, 0, len(self._new.items))

    def fill(self) -> tuple[Output, Shape]:
        text, output = self._new.text, self._output
        for span in self._comments.loose:
            output.comments([span], "")
            output.write(" ")
        done = 0
        for (start, end), filling in sorted(self._fillings(), key=lambda pair: pair[0]):
            output.write(text[done:start])
            if isinstance(filling, str):
                output.write(filling)
            else:
                self._write_capture(filling)
            done = max(done, end)
        output.write(text[done:])
        output.finish()
        return output, self._shape

    def _fillings(self) -> Iterator[tuple[Span, Slot | str]]:
        """What takes the place of parts of the replacement's text."""
        yield from (((position, position), "::") for position in self._rewrite.rooted)
        for level, index in self._new.places:
            item = level.items[index]
            if self._needs_template_keyword(level, index):
                yield (item.start, item.start), "template "
            if item.text in self._numbers:
                yield (item.start, item.end), Slot(level, index, index + 1)
            elif item.is_capture:
                yield self._with_comma(level, index), ""

    def _needs_template_keyword(self, level: Level, index: int) -> bool:
        """If `p->template Old<T>()` needed it, so does `p->New<T>()`."""
        item = level.items[index]
        is_bare = item.role is TAIL and level.text_at(index + 1) == "<" and not item.after_template
        return is_bare and level.text_at(index - 2) in self._rewrite.match.bindings.dependent

    def _with_comma(self, level: Level, index: int) -> Span:
        """An empty list goes with the comma before it, or with the next if no argument is before it."""
        items = level.items
        earlier = (item for item in items[:index] if item.text != ",")
        if any(not item.is_capture or item.text in self._numbers for item in earlier):
            return items[index - 2].end, items[index].end
        return items[index].start, items[index + 2].start if level.text_at(index + 2) else items[index].end

    def _write_capture(self, place: Slot) -> None:
        number = self._numbers[place.level.items[place.first].text]
        start, end = span = self._rewrite.spans[number]
        output, comments = self._output, self._comments
        inner = [each for each in self._rewrite.inner if start <= each.start and each.end <= end]
        is_wrapped = self._fit(self._rewrite.captures[number], inner, place)
        if before := comments.before.pop(number, None):
            output.copy((before[0][0], start))
        output.write("(" * is_wrapped)
        first = next((each.edges[0] for each in inner if each.start == start), "")
        last = next((each.edges[1] for each in inner if each.end == end), "")
        output.copy(span, first, last)
        output.write(")" * is_wrapped)
        output.comments(comments.after.pop(number, []), " ")
        output.comments_after_comma(comments.after_comma.pop(number, []))

    def _fit(self, capture: Capture, inner: list[Rewrite], place: Slot) -> bool:
        """Whether a capture needs parentheses in a place. Without them, its shape shows in the whole."""
        if capture.level.text_at(capture.first) == "##" and place.level.text_at(place.first - 1) != ",":
            raise Declined("pattern-pasted", "The ## here would lose the comma before it. Edit this by hand.")
        if capture.name.startswith("$$$"):
            return False
        shape = self._shape_in(place, capture, inner)
        is_at_top = place.level is self._new.level
        if is_at_top and len(self._new.items) == 1:
            self._shape = shape
            return False
        # A type that was a macro's argument with its commas can be another's.
        former = Shape(NAME, has_comma=shape.precedence == NAME and capture.level.opener == "(")
        if self._fitter.needs_parentheses(shape, place, former):
            return True
        if place.level.opener != "(":
            self._shape = self._shape.showing(shape._replace(has_greater=shape.has_greater and is_at_top))
        return False

    def _shape_in(self, place: Slot, capture: Capture, inner: list[Rewrite]) -> Shape:
        """That of a capture once the matches in it are rewritten and its macros are expanded."""
        if len(inner) == 1 and inner[0].fills_capture:
            return inner[0].shape
        origin = Slot(capture.level, capture.first, capture.end)
        shape = shape_of(*origin)
        for each in inner:
            if each.match.level is capture.level:
                shape = shape.showing(each.shape)
        may_be_name = place.demand >= NAME or place.is_called or self._new.precedence == NO_EXPRESSION
        if may_be_name or origin.demand >= max(place.demand, ASSIGNMENT + 1):
            return shape
        return shape._replace(precedence=min(shape.precedence, self._fitter.expanded_precedence(origin)))
