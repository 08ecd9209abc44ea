"""Choosing the lines of an excerpt."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from kpsmigrate.core.edits import Replacement, splice
from kpsmigrate.cpp.preprocess.arms import dropped_spans
from kpsmigrate.cpp.preprocess.directives import (
    ALTERNATIVES,
    OPENERS,
    Conditionals,
    Directive,
    read_directives,
)
from kpsmigrate.cpp.preprocess.lexer import Span, lex, whole_word
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.outline import Unit, may_have_label, may_have_using_declaration, outline
from kpsmigrate.editing.snippets import snippet
from kpsmigrate.formatting.excerpts import Excerpt, Passage
from kpsmigrate.formatting.pointers import pointer_side
from kpsmigrate.formatting.reach import is_one_statement, statement_lines
from kpsmigrate.formatting.spans import line_end, line_start, merged, overlapping, skip_space
from kpsmigrate.formatting.styles import ExcerptStyle

_DEFINE = re.compile(r"#\s*define\b")
_DEAD_ARM = re.compile(r"#\s*(?:el)?if(?:n?def)?\s+(?:0|false|SWIG)\b")
_SWITCH = re.compile(r"clang-format (off|on)")
_NAMESPACE = whole_word("namespace")
# `--lines` drops blank lines here even where the brace ends a namespace.
_BLANK_THEN_BRACE = re.compile(r"[ \t]*\n\s*\};?[ \t]*\n")
_OPENER = re.compile(r"#\s*if")
_ALTERNATIVE = re.compile(r"#\s*el")
_COMMENT = re.compile(r"/[/*]")
_BEFORE_CPP11 = re.compile(r">[\s\\]+>|<[\s\\]+::")
_SINCE_CPP11 = re.compile(r">>|<::")
_CLEAN_GAP = re.compile(r"\S(\n\n?)\Z", re.ASCII)


class _InDoubt(Exception):
    """The lines that an excerpt would leave out might matter."""


def cut(data: bytes, lines: list[Span], style: ExcerptStyle) -> Excerpt | None:
    """The excerpt for some changed lines, or None where only the whole file will do."""
    if not lines:
        return Excerpt([], "")
    try:
        return _Cutter(data, lines).excerpt(style)
    except _InDoubt:
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _InDoubt


def _unpaired(directives: list[Directive]) -> list[Directive]:
    """Those whose conditional is not whole among them, in order."""
    stray: list[Directive] = []
    opened: list[list[Directive]] = []
    for directive in directives:
        if directive.keyword in OPENERS:
            opened.append([directive])
        elif directive.keyword == "endif" and opened:
            opened.pop()
        elif directive.keyword in (*ALTERNATIVES, "endif"):
            (opened[-1] if opened else stray).append(directive)
    return [*stray, *chain.from_iterable(opened)]


def _is_balanced(variant: Variant) -> bool:
    return variant.balanced and variant.code.count("(") == variant.code.count(")")


class _Cutter:
    def __init__(self, data: bytes, changed: list[Span]) -> None:
        # clang-format infers the line ending, the encoding and Objective-C from the whole file.
        _require(b"\r" not in data and (data.isascii() or data.decode(errors="replace").encode() == data))
        self.text = data.decode("latin-1")
        lexed = lex(self.text)
        self.code, self.comments, self.directives = lexed.code, lexed.comments, lexed.directives
        _require("@" not in self.code and not _DEAD_ARM.search(self.text))
        self.switches = [(match.start(), match[1]) for match in _SWITCH.finditer(self.text)]
        self.changed = changed
        self.variant = snippet(self.text, self.code)
        self.units = self._units()
        self._ends = [unit.end for unit in self.units]

    def _units(self) -> list[Unit]:
        """With one more past the end of the code, so that every offset has a unit after it."""
        variant = self.variant if _is_balanced(self.variant) else self._first_arms()
        units = outline(variant, [variant.next_token(start)[1] for start, _ in self.changed])
        size = len(self.code)
        return [*units, Unit(min(variant.next_token(units[-1].end if units else 0)[1], size), size + 1, -1)]

    def _first_arms(self) -> Variant:
        variants = dropped_spans(self.text, self.code, read_directives(self.text, self.directives))
        blanks = (
            Replacement(start, end, b" " * (end - start)) for start, end in sorted((variants or [[]])[0])
        )
        variant = snippet(self.text, splice(self.code.encode("latin-1"), blanks).decode("latin-1"))
        _require(_is_balanced(variant))
        return variant

    def excerpt(self, style: ExcerptStyle) -> Excerpt:
        free = merged(self._reach(self.changed))
        # A namespace is given an end comment, and using-declarations are sorted.
        _require(not any(_NAMESPACE.search(self.code, *span) for span in free))
        _require(not any(may_have_using_declaration(self.variant, *span) for span in free))
        _require(not style.derives_standard or self._is_spelled_as_latest(free))
        _require(not self._is_laid_out_askew(free))
        touched = merged([*free, *self._closers_of(free)])
        _require(not any(_BLANK_THEN_BRACE.match(self.text, end) for _, end in touched))
        wanted = [*touched, *(line for span in free for line in self._comments_beside(span))]
        kept = self._with_blocks([index for span in wanted for index in self._needed_units(span)])
        spans = merged([*wanted, *map(self._lines_of, kept)], self.text)
        passages = [
            passage
            for span in spans
            for passage in self._paired(
                self._passage(span, overlapping(free, *span), overlapping(touched, *span))
            )
        ]
        side = self._pointer_side() if style.derives_pointers else ""
        _require(side is not None or not any("*" in p.text or "&" in p.text for p in passages))
        return Excerpt(passages, side or "")

    def _is_spelled_as_latest(self, free: list[Span]) -> bool:
        """`Standard: Auto` spells `>>` as `> >` unless the first `#if` arms of the file hold a `>>`."""
        text = "".join(self.text[start:end] for start, end in free)
        return not (
            _BEFORE_CPP11.search(text) or (_SINCE_CPP11.search(text) and _ALTERNATIVE.search(self.text))
        )

    def _is_laid_out_askew(self, free: list[Span]) -> bool:
        """clang-format reads the file again for a later arm, and may miscount braces if `#if`s nest."""
        if not _ALTERNATIVE.search(self.text):
            return False
        directives = read_directives(self.text, self.directives)
        arms = Conditionals(self.text, directives, None).at
        nested = (around for start, _ in free if len(around := arms(start)) > 1)
        is_later = any(arm.number for around in nested for arm in around)
        return is_later and dropped_spans(self.text, self.code, directives) != [[]]

    def _pointer_side(self) -> str | None:
        return pointer_side("".join([self.code, *(self.text[start:end] for start, end in self.directives)]))

    def _unit_after(self, offset: int) -> int:
        """The unit that holds an offset, or else the next one."""
        return bisect_right(self._ends, offset)

    def _lines_of(self, index: int) -> Span:
        unit = self.units[index]
        return line_start(self.code, unit.start), min(unit.end, len(self.text))

    def _closers_of(self, free: list[Span]) -> Iterator[Span]:
        """`--lines` also lays out the brace that ends a changed head's block."""
        for start, end in free:
            for unit in self.units[self._unit_after(start) : self._unit_after(end - 1) + 1]:
                if unit.closer >= 0 and unit.start < end:
                    yield self._lines_of(unit.closer)

    def _reach(self, changed: list[Span]) -> Iterator[Span]:
        """The lines that `--lines` may move."""
        by_unit = defaultdict(list)
        for start, end in changed:
            index = self._unit_after(start)
            if directives := overlapping(self.directives, start, end):
                directive = self.text[slice(*directives[0])]
                _require(_DEFINE.match(directive) and "namespace" not in directive)
                yield self._whole_lines(directives[0])
            elif end > self.units[index].start:
                by_unit[index].append((start, end))
            else:
                comments = overlapping(self.comments, start, end)
                _require(comments)
                yield self._whole_lines(comments[0])
        for index, lines in by_unit.items():
            yield from self._reach_in_unit(index, lines)

    def _reach_in_unit(self, index: int, changed: list[Span]) -> list[Span]:
        start, end, parent, _ = self.units[index]
        reached = statement_lines(self.variant, self._lines_of(index), changed)
        if any(self.code.count("}", *span) > self.code.count("{", *span) for span in reached):
            head = self.units[parent if self.code[start] == "}" and parent >= 0 else index]
            _require("namespace" not in self.code[head.start : head.end])  # its end comment may be rewritten
        if directives := overlapping(self.directives, start, end):
            # `--lines` lays a statement out once more for a change in an arm other than the first.
            inside = read_directives(self.text, directives)
            arms = Conditionals(self.text, inside, None).at
            _require(not _unpaired(inside) or not any(d.keyword in ALTERNATIVES for d in inside))
            _require(not any(arm.number for first, _ in reached for arm in arms(first)))
            _require(not any(overlapping(directives, *span) for span in reached))
        return reached

    def _whole_lines(self, span: Span) -> Span:
        return line_start(self.text, span[0]), line_end(self.text, span[1] - 1)

    def _comments_beside(self, free: Span) -> Iterator[Span]:
        """Comments on neighbouring lines are aligned and reflowed together."""
        text, (start, end) = self.text, free
        if not overlapping(self.comments, start, end):
            return
        while start and (found := overlapping(self.comments, line_start(text, start - 1), start)):
            start = line_start(text, found[0][0])
        while found := overlapping(self.comments, end, line_end(text, end)):
            end = line_end(text, found[-1][1] - 1)
        for first, last in overlapping(self.directives, start - 2, end + 1):
            is_apart = first >= end or (last <= start and not _COMMENT.search(text, first, last))
            _require(is_apart or (free[0] <= first and last <= free[1]))
        yield start, end

    def _needed_units(self, span: Span) -> Iterator[int]:
        """The units in or just after some lines, and the neighbours for which no stand-in will do."""
        units, variant = self.units, self.variant
        first, last = self._unit_after(span[0]), self._unit_after(span[1] - 1)
        yield from range(first, last + 1)
        if first and not is_one_statement(variant, *units[first - 1][:2]):
            yield first - 1
        joinable = units[last].closer == last + 2
        if last + 1 < len(units) and (joinable or may_have_label(variant, units[last + 1].start)):
            yield last + 1

    def _with_blocks(self, pending: list[int]) -> list[int]:
        """These units, with the heads and ends of the blocks that they are in or open."""
        kept = {-1}
        while pending:
            if (index := pending.pop()) not in kept:
                kept.add(index)
                pending += (self.units[index].parent, self.units[index].closer)
        return [index for index in kept - {-1} if self.units[index].start < len(self.text)]

    def _passage(self, span: Span, free: list[Span], touched: list[Span]) -> Passage:
        text, (start, end) = self.text, span
        self._require_self_contained(start, end)
        after = self._stand_in_after(end) if touched and not self.code[touched[-1][1] : end].strip() else ""
        if not free:
            return Passage(span, text[start:end] + after)
        before = "" if self.code[start : free[0][0]].strip() else self._stand_in_before(start)
        # Each fixed part runs on to the first character of a changed statement, whose indentation must stay.
        starts = [start, *(last - 1 for _, last in free)]
        ends = [*(skip_space(text, first) + 1 for first, _ in free), end]
        fixed = [text[first:last] for first, last in zip(starts, ends, strict=True)]
        fixed[0] = before + fixed[0]
        fixed[-1] += after
        return Passage(span, before + text[start:end] + after, (len(before), len(after)), tuple(fixed))

    def _require_self_contained(self, start: int, end: int) -> None:
        _require(self.text[end - 1] == "\n")
        switches = bisect_right(self.switches, (end,))
        _require(
            not switches
            or (self.switches[switches - 1] < (start,) and self.switches[switches - 1][1] == "on")
        )

    def _paired(self, passage: Passage) -> list[Passage]:
        """With stand-ins for the other ends of its conditionals, as in `}`, `#if A`, `else {`."""
        start, end = passage.span
        inside = overlapping(self.directives, start, end)
        if not inside or not (unpaired := _unpaired(read_directives(self.text, inside))):
            return [passage]
        _require(not _ALTERNATIVE.search(self.text))  # with one, clang-format lays the file out twice
        closing = sum(directive.keyword == "endif" for directive in unpaired)
        before = [Passage((start, start), "#if A\n")] * closing
        after = [Passage((end, end), "#endif\n")] * (len(unpaired) - closing)
        return [*before, passage, *after]

    def _stand_in_before(self, start: int) -> str:
        """A statement indented like the one before, since `--lines` takes its indentation from there."""
        text = self.text
        gap = _CLEAN_GAP.search(text, max(start - 3, 0), start)
        _require(gap or not start)
        index = self._unit_after(start)
        between = self._ends[index - 1] if index else 0, start
        models = [comment for comment, _ in overlapping(self.comments, *between)[:1]]
        if index and self.units[index - 1].closer < 0:
            models = [self.units[index - 1].start]
        lines = [text[line_start(text, model) : model] + "x;" for model in models]
        if index and overlapping(self.directives, *between):  # amid code, it sways how the next line breaks
            lines.append("#undef x")
            if _ALTERNATIVE.search(text, *between):  # where the only code before may be in another arm
                _require(_OPENER.search(text, self.units[0].start, start))
        return "\n".join(lines) + (gap[1] if gap else "\n") if lines else ""

    def _stand_in_after(self, end: int) -> str:
        """A statement placed like the next line, since `--lines` goes on to mend that if it is amiss."""
        following = skip_space(self.text, end)
        if following == len(self.text):
            _require(following == end)
            return ""
        return self.text[end:following] + ("#undef x\n" if self.text[following] == "#" else "x;\n")
