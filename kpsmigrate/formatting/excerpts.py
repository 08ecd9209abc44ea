"""Excerpts: a file's changed statements and what shapes them.

`clang-format --lines` takes one file a process, and costs its tokens times its ranges. Excerpts of many
files are laid out whole in one process instead. That gives the same result provided that everything but
the changed statements comes back as it was, which is checked here.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.formatting.pointers import attached_pointers
from kpsmigrate.formatting.spans import line_start, skip_space

# Two statements, so that no block is short enough to be joined into one line.
_GAP = "\nkpsmigrate_gap;\nkpsmigrate_gap;\n"
_FORMATTED_GAP = re.compile(r"kpsmigrate_gap;\s+kpsmigrate_gap;")


class Passage(NamedTuple):
    """Lines of the file between two gaps."""

    span: Span
    text: str  # with a stand-in for the statement on either side
    margins: tuple[int, int] = (0, 0)  # the lengths of the stand-ins
    fixed: tuple[str, ...] = ()  # the text around and between changed statements; empty if it holds none


class Excerpt(NamedTuple):
    passages: list[Passage]
    pointer_side: str  # empty where the style settles it

    def restore(self, data: bytes, outputs: list[str]) -> bytes | None:
        """The file with its passages as formatted, or None if more moved than `--lines` would let."""
        pieces: list[bytes] = []
        position = 0
        for ((start, end), text, (before, after), fixed), padded in zip(self.passages, outputs, strict=True):
            output = padded[line_start(padded, skip_space(padded, 0)) :].rstrip(" \t\n") + "\n"
            if output == text:
                continue
            # Settings that rewrite tokens, such as `QualifierAlignment`, reach less far than layout does.
            if not fixed or not _holds_in_order(output, fixed) or _tokens(output) != _tokens(text):
                return None
            if self.pointer_side and attached_pointers(output) != attached_pointers(text):
                return None
            pieces += (data[position:start], output[before : len(output) - after].encode("latin-1"))
            position = end
        return b"".join((*pieces, data[position:]))


def join_excerpts(excerpts: Iterable[Excerpt]) -> bytes:
    texts = (passage.text for excerpt in excerpts for passage in excerpt.passages)
    return "".join(text + _GAP for text in texts).encode("latin-1")


def split_output(excerpts: list[Excerpt], output: bytes) -> list[list[str]] | None:
    """For each excerpt, its formatted passages. None if a gap did not come back."""
    texts = _FORMATTED_GAP.split(output.decode("latin-1"))[:-1]
    if len(texts) != sum(len(excerpt.passages) for excerpt in excerpts):
        return None
    remaining = iter(texts)
    return [[next(remaining) for _ in excerpt.passages] for excerpt in excerpts]


def _tokens(text: str) -> bytes:
    """Without what wrapping adds to a macro, a string or a comment."""
    return text.encode("latin-1").translate(None, b' \t\n\\"/*')


def _holds_in_order(output: str, fixed: tuple[str, ...]) -> bool:
    position = len(fixed[0])
    for part in fixed[1:-1]:
        position = output.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return output.startswith(fixed[0]) and output.endswith(fixed[-1], position)
