"""Ranges of offsets and of lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter

from kpsmigrate.cpp.preprocess.lexer import Span

_SPACE = re.compile(r"\s*+", re.ASCII)
_END = itemgetter(1)


def changed_lines(data: bytes, changed: Iterable[Span]) -> list[Span]:
    """Each line that holds new text, with its line feed, in order."""
    lines: list[Span] = []
    done = 0
    for first, last in sorted(_touched(data, changed)):
        start = done if first < done else data.rfind(b"\n", 0, first) + 1
        while start <= last and start < len(data):
            done = data.find(b"\n", start) + 1 or len(data)
            lines.append((start, done))
            start = done
    return lines


def _touched(data: bytes, changed: Iterable[Span]) -> Iterator[tuple[int, int]]:
    """The first and last byte of each span. Where whole lines went, only blank lines beside the gap."""
    for start, end in changed:
        if start < end:
            yield start, end - 1
            continue
        if start and data[data.rfind(b"\n", 0, start - 1) + 1 : start].isspace():
            yield start - 1, start - 1
        if data.startswith((b"\n", b"\r\n"), start):
            yield start, start


def numbered(data: bytes, lines: list[Span]) -> Iterator[tuple[int, int]]:
    """The first and last line number of each run of lines."""
    position, number = 0, 1
    for start, end in merged(lines):
        number += data.count(b"\n", position, start)
        position = start
        yield number, number + data.count(b"\n", start, end - 1)


def merged(spans: Iterable[Span], text: str = "") -> list[Span]:
    """Join spans that touch, or that only white space of `text` parts."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and (start <= joined[-1][1] or start <= skip_space(text, joined[-1][1])):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def overlapping(spans: list[Span], start: int, end: int) -> list[Span]:
    """Those of some ordered, separate spans that reach into a range."""
    return spans[bisect_right(spans, start, key=_END) : bisect_left(spans, (end,))]


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


def skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset
