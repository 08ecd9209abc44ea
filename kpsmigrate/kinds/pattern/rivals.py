"""Choosing among patterns that match the same code: of `F($X, 0)` and `F($X, $Y)`, the first wins."""

from collections import defaultdict
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.rule import PatternRule


class Found(NamedTuple):
    rule: PatternRule
    match: Match

    @property
    def span(self) -> Span:
        return self.match.term.start, self.match.term.end

    @property
    def captured(self) -> list[Span]:
        return [(capture.term.start, capture.term.end) for capture in self.match.captures]

    @property
    def exactness(self) -> tuple[int, bool, int, bool]:
        rule, has_list = self.rule, any(name.startswith("$$$") for name in self.rule.old.uses)
        size = sum(end - start for start, end in self.captured)
        size += sum(len(suffix) for _, suffix in self.match.bindings.suffixes)
        return -size, not has_list, len(rule.types), rule.new is not None

    def is_narrower_than(self, other: "Found") -> bool:
        captures_less = all(is_within(span, other.captured) for span in self.captured)
        return captures_less and self.exactness > other.exactness

    def is_fixed_part_of(self, other: "Found") -> bool:
        is_inside = self.span != other.span and is_within(self.span, [other.span])
        return is_inside and not is_within(self.span, other.captured)


def text_order(span: Span) -> tuple[int, int]:
    """Of two spans that start together, the outer one is first."""
    return span[0], -span[1]


def is_within(span: Span, spans: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in spans)


def narrowest(found: list[Found]) -> list[Found]:
    """In the order of the text, outer ones first. Rivals of which neither is narrower both stay."""
    by_span: dict[Span, dict[PatternRule, Found]] = defaultdict(dict)
    for one in found:
        by_span[one.span].setdefault(one.rule, one)
    return [
        one
        for span in sorted(by_span, key=text_order)
        for one in by_span[span].values()
        if not any(other is not one and other.is_narrower_than(one) for other in by_span[span].values())
    ]
