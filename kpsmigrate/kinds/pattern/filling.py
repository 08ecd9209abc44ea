"""Filling a rule's `to` with what one match captured."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.syntax.precedence import (
    ASSIGNMENT,
    CAST,
    NAME,
    NO_EXPRESSION,
    demand_on,
    node_type,
    precedence_of,
)
from kpsmigrate.cpp.syntax.terms import Form, Term, may_be_macro
from kpsmigrate.kinds.pattern.comments import comments_in
from kpsmigrate.kinds.pattern.declining import Declined, misfit
from kpsmigrate.kinds.pattern.dependence import is_dependent
from kpsmigrate.kinds.pattern.fitting import Fitter, Shape, is_statement_head, shape_of
from kpsmigrate.kinds.pattern.landing import BEFORE_STATEMENT
from kpsmigrate.kinds.pattern.line_breaks import line_breaks
from kpsmigrate.kinds.pattern.matching import Capture
from kpsmigrate.kinds.pattern.meanings import is_qualified_field
from kpsmigrate.kinds.pattern.output import Output
from kpsmigrate.kinds.pattern.pattern import is_capture, split_family
from kpsmigrate.kinds.pattern.type_places import check_type, is_qualified
from kpsmigrate.kinds.pattern.uses import is_called
from kpsmigrate.kinds.pattern.vexing import initialises, would_declare

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.rewriting import Rewrite

Filling = tuple[Span, Callable[[], None]]  # a part of the text of `to`, and what writes in its place


class Filler:
    def __init__(self, rewrite: Rewrite, fitter: Fitter) -> None:
        variant = rewrite.match.term.variant
        self._rewrite = rewrite
        self._new = rewrite.new
        self._fitter = fitter
        self._numbers = {capture.name: number for number, capture in [*enumerate(rewrite.captures)][::-1]}
        self._captured = rewrite.match.captured
        self._comments = comments_in(variant, (rewrite.start, rewrite.end), rewrite.spans)
        self._output = Output(variant, rewrite.start)
        self._shape = rewrite.rule.new_shape

    def fill(self) -> tuple[Output, Shape]:
        text, output = self._new.text, self._output
        for span in self._comments.loose:
            output.comments([span], "")
            output.write(" ")
        empty = [self._with_comma(term) for term in self._new.terms if self._is_empty_list(term)]
        fillings: list[Filling] = [
            *self._line_breaks(empty),
            *((span, partial(output.write, "")) for span in empty),
        ]
        done = 0
        for (start, end), write in sorted([*fillings, *self._fillings()], key=lambda filling: filling[0]):
            output.write(text[done:start])
            write()
            done = max(done, end)
        output.write(text[done:])
        output.finish()
        return output, self._shape

    def _fillings(self) -> Iterator[Filling]:
        write, (site, bindings) = self._output.write, self._rewrite.match
        if self._needs_typename():
            yield (0, 0), partial(write, "typename ")
        yield from (((position, position), partial(write, "::")) for position in self._rewrite.rooted)
        for term in self._new.terms:
            if term is not self._new.root and (
                would_declare(term, term, site, self._captured) or self._fitter.is_taken_apart(term)
            ):
                yield (term.start, term.start), partial(write, "(")
                yield (term.end, term.end), partial(write, ")")
            if term in self._new.member_templates and self._needs_template_keyword(term):
                yield (term.start, term.start), partial(write, "template ")
            if term.form is Form.WORD:
                prefix, suffix = split_family(term.text)
                if term.text in self._numbers:
                    yield (term.start, term.end), partial(self._write_capture, term)
                elif suffix:
                    yield (term.start, term.end), partial(write, prefix + dict(bindings.suffixes)[suffix])

    def _line_breaks(self, dropped: list[Span]) -> Iterator[Filling]:
        text, rewrite = self._new.text, self._rewrite
        written = [
            each for each in self._new.tokens if not any(start <= each.start < end for start, end in dropped)
        ]
        for index, line_break in dict(line_breaks(rewrite.match.term, rewrite.spans, written)).items():
            end = written[index].start
            start = len(text[:end].rstrip())
            if "\n" not in text[start:end]:
                yield (start, end), partial(self._output.keep_line_break, line_break)

    def _needs_template_keyword(self, name: Term) -> bool:
        """`p->New<T>()` needs it as `p->Old<T>()` did. After `Old<T>(p)`, the type of `p` tells."""
        if name.token_before == "template":
            return False
        owner, marks = name.before[-2], dict(self._rewrite.match.bindings.template_keywords)
        return marks[owner.text] if owner.text in marks else self._is_dependent(owner)

    def _needs_typename(self) -> bool:
        root, site = self._new.root, self._rewrite.match.term
        is_member = root.form is Form.NAME and root.parts[-2].text == "::" and len(root.parts) == 3
        is_declaring = site.parent is not None and site.parent.form is Form.DECLARATION
        return is_member and is_declaring and demand_on(site) == NAME and self._is_dependent(root.parts[0])

    def _is_dependent(self, written: Term) -> bool:
        captured = (self._captured[term.text] for term in written.descendants() if is_capture(term))
        return any(is_dependent(each.variant, each.start, each.end) for each in captured)

    def _is_empty_list(self, term: Term) -> bool:
        return is_capture(term) and term.text not in self._numbers

    def _with_comma(self, empty: Term) -> Span:
        """An empty list goes with the comma before it, or with the next if no argument is before it."""
        if not all(map(self._is_empty_list, empty.before)):
            return empty.before[-1].end, empty.end
        if not empty.following and initialises(empty):
            raise misfit("With no arguments, the replacement would declare a function.")
        return empty.start, empty.following.start if empty.following else empty.end

    def _write_capture(self, place: Term) -> None:
        number = self._numbers[place.text]
        start, end = span = self._rewrite.spans[number]
        output, comments = self._output, self._comments
        inner = [each for each in self._rewrite.inner if start <= each.start and each.end <= end]
        is_wrapped = self._fit(self._rewrite.captures[number], inner, place)
        if before := comments.before.pop(number, None):
            output.copy((before[0][0], start))
        output.write("(" if is_wrapped else "")
        first = next((each.edges[0] for each in inner if each.start == start), "")
        last = next((each.edges[1] for each in inner if each.end == end), "")
        output.copy(span, first, last)
        output.write(")" if is_wrapped else "")
        output.comments(comments.after.pop(number, []), " ")
        output.comments_after_comma(comments.after_comma.pop(number, []))

    def _fit(self, capture: Capture, inner: list[Rewrite], place: Term) -> bool:
        """Whether a capture needs parentheses in a place. Without them, its shape shows in the whole."""
        origin = capture.term
        if origin.text.startswith("##") and place.token_before != ",":
            raise Declined("pattern-pasted", "The ## here would lose the comma before it. Edit this by hand.")
        if capture.is_list:
            return False
        shape = self._shape_in(place, origin, inner)
        if place is self._new.root:
            self._shape = shape
            return False
        check_type(shape, place, origin, shape if is_qualified(origin) else Shape(NAME))
        if place.token_before not in BEFORE_STATEMENT and is_statement_head(origin):
            raise misfit("This starts with a macro for a statement, which cannot be an operand.")
        if self._fitter.is_regrouped_operand(origin):
            raise misfit(
                "A macro in an operand has a looser operator, so this does not group as it seems to."
            )
        is_addressed = place.token_before == "&" and node_type(place.parent) == "pointer_expression"
        if is_addressed and origin.token_before != "&" and is_qualified_field(origin):
            raise misfit("After `&`, this name would give a pointer to a member.")
        # A type that was a macro's argument with its commas can be another's.
        callee = origin.brackets.token_before if origin.brackets and origin.brackets.opener == "(" else ""
        was_argument = may_be_macro(origin.variant, callee)
        if self._fitter.needs_parentheses(
            shape, place, Shape(NAME, shape.precedence == NAME and was_argument)
        ):
            if shape.type_tokens and place.parent is self._new.root:
                self._shape = self._shape._replace(precedence=CAST)
            return True
        if shape.starts_with_lambda and not place.token_before:
            self._shape = self._shape._replace(starts_with_lambda=True)
        if not place.brackets or place.brackets.opener != "(":
            self._shape = self._shape.showing(
                shape._replace(has_greater=shape.has_greater and not place.brackets)
            )
        return False

    def _shape_in(self, place: Term, origin: Term, inner: list[Rewrite]) -> Shape:
        """That of a capture once the matches in it are rewritten and its macros are expanded."""
        if len(inner) == 1 and inner[0].fills_capture:
            return inner[0].shape
        shape, demand = shape_of(origin), demand_on(place)
        for each in inner:
            if each.match.term.brackets is origin.brackets:
                shape = shape.showing(each.shape)
        may_be_name = (
            demand == NAME
            or is_called(place)
            or (precedence_of(self._new.root) == NO_EXPRESSION and demand <= ASSIGNMENT)
        )
        if may_be_name or demand_on(origin) >= max(demand, ASSIGNMENT + 1):
            return shape
        return shape._replace(precedence=min(shape.precedence, self._fitter.expanded_precedence(origin)))
