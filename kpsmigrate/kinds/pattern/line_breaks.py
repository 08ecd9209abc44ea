"""Carrying the line breaks of a match over to its replacement, so that no line grows long."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import Token, tokens
from kpsmigrate.cpp.syntax.terms import Term

_LINE_BREAK = re.compile(r"[ \t]*\\?\r?\n\s*")
_CAPTURE = "$"


def line_breaks(site: Term, captures: Sequence[Span], written: Sequence[Token]) -> Iterator[tuple[int, str]]:
    """Each break outside the captures, with the index of the written token that it goes before.

    The two sides are aligned with all captures alike, so a break keeps its place when they are swapped.
    """
    text, base = site.variant.source.text, site.variant.base
    edges = [base + site.start, *(edge for span in sorted(captures) for edge in span), base + site.end]
    fixed = list(zip(edges[::2], edges[1::2], strict=True))
    if not any("\n" in text[start:end] for start, end in fixed):
        return
    old = [(start, end, _CAPTURE) for start, end in captures]
    for start, end in fixed:
        old += (
            (base + each.start, base + each.end, each.text)
            for each in tokens(site.variant.code, start - base, end - base)
        )
    old.sort()
    new = [_CAPTURE if token.text[0] == "$" else token.text for token in written]
    blocks = SequenceMatcher(None, [each[2] for each in old], new, autojunk=False).get_matching_blocks()
    partners = {first + step: other + step for first, other, size in blocks for step in range(size)}
    for index, (left, right) in enumerate(pairwise(old), 1):
        gap = text[left[1] : right[0]]
        target = partners.get(index) or (partners[index - 1] + 1 if index - 1 in partners else 0)
        if 0 < target < len(new) and "//" not in gap and (line_break := _LINE_BREAK.search(gap)):
            yield target, line_break[0]
