"""Edits to a file, as data. Offsets count bytes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Span = tuple[int, int]


class Copy(NamedTuple):
    """Original bytes that an edit carries along. Other edits inside them still apply."""

    start: int
    end: int


class Edit(NamedTuple):
    """Replace the bytes from `start` to `end` with the concatenation of `parts`."""

    start: int
    end: int
    parts: tuple[bytes | Copy, ...]

    def altered(self) -> Iterator[Span]:
        """The parts of its span that it does not carry along."""
        start, parts = self.start, (*self.parts, Copy(self.end, self.end))
        for copy in sorted(part for part in parts if isinstance(part, Copy)):
            if start < min(copy.start, self.end):
                yield start, min(copy.start, self.end)
            start = max(start, min(copy.end, self.end))


class Replacement(NamedTuple):
    """An edit with its copies filled in."""

    start: int
    end: int
    text: bytes


def replace(start: int, end: int, text: str) -> Edit:
    """An edit from source text, which holds one character for each byte."""
    return Edit(start, end, (text.encode("latin-1"),))


def splice(data: bytes, replacements: Iterable[Replacement]) -> bytes:
    """Apply replacements that are in order and do not overlap."""
    pieces: list[bytes] = []
    position = 0
    for start, end, text in replacements:
        pieces += (data[position:start], text)
        position = end
    pieces.append(data[position:])
    return b"".join(pieces)


class OffsetMap:
    """Follows offsets through replacements. One that lies inside a replacement goes to its start."""

    def __init__(self, replacements: Sequence[Replacement]) -> None:
        self.old: list[Span] = [(start, end) for start, end, _ in replacements]
        self.new: list[Span] = []
        shift = 0
        for start, end, text in replacements:
            self.new.append((start + shift, start + shift + len(text)))
            shift += len(text) - (end - start)
        self._old_starts = [start for start, _ in self.old]
        self._new_starts = [start for start, _ in self.new]

    def forward(self, offset: int) -> int:
        return _translate(offset, bisect_right(self._old_starts, offset) - 1, self.old, self.new)

    def backward(self, offset: int) -> int:
        return _translate(offset, bisect_right(self._new_starts, offset) - 1, self.new, self.old)

    def span_backward(self, start: int, end: int) -> Span:
        """Most spans lie between two replacements, and move as a whole."""
        index = bisect_right(self._new_starts, end) - 1
        if index < 0 or start < self.new[index][1]:
            return self.backward(start), self.backward(end)
        shift = self.old[index][1] - self.new[index][1]
        return start + shift, end + shift

    def is_replaced(self, offset: int) -> bool:
        index = bisect_right(self._old_starts, offset) - 1
        return index >= 0 and offset < self.old[index][1]

    def touches(self, offset: int) -> bool:
        """Whether a replacement holds an old offset, or ends at it."""
        index = bisect_right(self._old_starts, offset) - 1
        return index >= 0 and offset <= self.old[index][1]


def _translate(offset: int, index: int, source: list[Span], target: list[Span]) -> int:
    if index < 0:
        return offset
    return target[index][0] if offset < source[index][1] else offset - source[index][1] + target[index][1]
