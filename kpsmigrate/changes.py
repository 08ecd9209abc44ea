"""What rules return: edits and findings, as data. Offsets count bytes."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from enum import IntEnum
from operator import itemgetter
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


class Ending(IntEnum):
    """Where the old name is gone, or would have to be, once a definition has followed its rule."""

    NOWHERE = 0
    IN_FILE = 1  # as for a static function
    IN_ROOT = 2
    IN_EVERY_FILE = 3  # for a string or a flag, which may mean any private definition too


class Need(NamedTuple):
    """A name that a change writes, and that must be declared where it is written."""

    words: tuple[str, ...]
    rooted: bool
    replaces: tuple[tuple[str, ...], ...]  # the full names that it stands in for
    is_assumed: bool  # whether the rule has no declaration of those in sight


class Change(NamedTuple):
    """Edits to one file that land whole or not at all."""

    rule: str
    path: str
    offset: int  # where a finding points if the change cannot land
    edits: tuple[Edit, ...]
    ties: tuple[str, ...] = ()  # changes that share a tie, in any files, land together
    ends: Ending = Ending.NOWHERE
    needs: tuple[Need, ...] = ()


class Remark(Change):
    """A change to a comment. It waits for its rule's other changes, and never holds them back."""


class Doubt(NamedTuple):
    """A site that a rule leaves alone. It holds back every change that shares one of its ties."""

    rule: str
    path: str
    offset: int
    code: str
    message: str
    ties: tuple[str, ...] = ()
    quiet: bool = False  # only holds changes back, and is not reported itself
    ends: Ending = Ending.NOWHERE
    fix: tuple[Edit, ...] = ()  # what to write if a person says that the rule means this site
    cause: str = ""  # a rule's doubts with one code and cause are one finding


Outcome = Change | Doubt


class Finding(NamedTuple):
    """A doubt as users see it. Lines and columns count from 1 in the file before the migration."""

    path: str
    line: int
    column: int
    rule: str
    code: str
    message: str


class Replacement(NamedTuple):
    """An edit with its copies filled in."""

    start: int
    end: int
    text: bytes


def replace(start: int, end: int, text: str) -> Edit:
    """An edit from source text, which holds one character for each byte."""
    return Edit(start, end, (text.encode("latin-1"),))


def as_source_text(text: str) -> str:
    """A rule's text in the form that outlines use: one character for each byte of its UTF-8."""
    return text.encode().decode("latin-1")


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

    def forward(self, offset: int) -> int:
        return _translate(offset, self.old, self.new)

    def backward(self, offset: int) -> int:
        return _translate(offset, self.new, self.old)

    def touches(self, offset: int) -> bool:
        """Whether a replacement holds an old offset, or ends at it."""
        index = bisect_right(self.old, offset, key=itemgetter(0)) - 1
        return index >= 0 and offset <= self.old[index][1]


def _translate(offset: int, source: list[Span], target: list[Span]) -> int:
    index = bisect_right(source, offset, key=itemgetter(0)) - 1
    if index < 0:
        return offset
    return target[index][0] if offset < source[index][1] else offset - source[index][1] + target[index][1]


def cite(path: str, data: bytes, offset: int) -> str:
    """A place as messages name it."""
    line = data.count(b"\n", 0, offset) + 1
    return f"{path}:{line}"


def readable(source_text: str) -> str:
    """The opposite of `as_source_text`."""
    return source_text.encode("latin-1").decode(errors="replace")


class Locator:
    """Turns offsets into lines and columns. Offsets in rising order cost one pass in all."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset, self._line, self._column = 0, 1, 1

    def __call__(self, offset: int) -> tuple[int, int]:
        if offset < self._offset:
            self._offset, self._line, self._column = 0, 1, 1
        passed = self._data[self._offset : offset]
        if b"\n" in passed:
            self._line += passed.count(b"\n")
            self._column = 1
        self._column += len(passed.rpartition(b"\n")[2].decode("utf-8-sig", "replace"))
        self._offset = offset
        return self._line, self._column
