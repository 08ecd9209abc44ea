"""Matches that are left for a person."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from typing import TYPE_CHECKING

from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.cpp.preprocess.source_file import SourceFile

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.matching import Capture, Match
    from kpsmigrate.kinds.pattern.pattern import Pattern

# Not `==` and its kin, the `[=]` of a lambda, or a designated `{.x = 1}`.
_EFFECT = re.compile(r"[{,]\s*\.\s*\w+\s*=|\[\s*=|(<<=|>>=)|<=>|[=!<>]=|(\+\+|--|=|\b(?:and|x?or)_eq\b)")


class Declined(Exception):
    def __init__(self, code: Reason, message: str) -> None:
        super().__init__(message)
        self.code = code


def check_captures(match: Match, new: Pattern) -> None:
    level = match.level
    if "##" in (level.text_at(match.first - 1), level.text_at(match.end)):
        raise Declined(
            "pattern-pasted", "This is an operand of ##, so it is part of another name. Edit it by hand."
        )
    captures = match.captures
    counts = Counter(capture.name for capture in captures)
    for capture in captures:
        uses = new.uses[capture.name]
        if uses != counts[capture.name] and _has_effect(capture):
            verb = "repeat" if uses > counts[capture.name] else "drop"
            message = (
                f"{capture.name} assigns or increments, and the rule would {verb} that. Edit this by hand."
            )
            raise Declined("pattern-side-effect", message)
        if not capture.name.startswith("$$$") and _is_pack(capture):
            message = (
                f"{capture.name} would take a pack, which may be any number of arguments. Edit this by hand."
            )
            raise Declined("pattern-pack", message)
    _check_directives(match, [copied_span(c) for c in captures if new.uses[c.name] == counts[c.name] == 1])


def _has_effect(capture: Capture) -> bool:
    return any(mark[1] or mark[2] for mark in _EFFECT.finditer(capture.level.variant.code, *capture.span))


def _is_pack(capture: Capture) -> bool:
    macro = capture.level.variant.macro
    rest = macro.parameters[-1] if macro and macro.variadic and macro.parameters else "..."
    items = capture.level.items[capture.first : capture.end]
    return items[-1].text == "..." or any(item.text == rest != "..." for item in items)


def copied_span(capture: Capture) -> Span:
    """In the file. A list takes the `#if` lines around its first and last arguments along."""
    level, variant = capture.level, capture.level.variant
    start, end = capture.span
    if capture.name.startswith("$$$") and not variant.macro:
        before = level.items[capture.first - 1].end if capture.first else level.span[0]
        after = level.items[capture.end].start if capture.end < len(level.items) else level.span[1]
        start = before if directives_in(variant.source, before, start) else start
        end = after if directives_in(variant.source, end, after) else end
    return variant.base + start, variant.base + end


def directives_in(source: SourceFile, start: int, end: int) -> list[int]:
    if source.text.find("#", start, end) < 0:
        return []
    first, last = (bisect_left(source.directives, (offset,)) for offset in (start, end))
    return [directive.start for directive in source.directives[first:last]]


def _check_directives(match: Match, kept: list[Span]) -> None:
    source = match.level.variant.source
    offsets = [] if match.level.variant.macro else directives_in(source, *match.span)
    if offsets:
        arms = source.conditionals.at
        whole = [(start, end) for start, end in kept if arms(start) == arms(end)]
        if not all(any(start <= offset < end for start, end in whole) for offset in offsets):
            raise split_by_directive()


def split_by_directive() -> Declined:
    return Declined("pattern-directive", "A preprocessor directive runs through this code. Edit it by hand.")
