"""What rules return: edits and findings, as data. Offsets count bytes."""

from collections.abc import Iterable
from typing import NamedTuple


class Copy(NamedTuple):
    """Original bytes that an edit carries along. Other edits inside them still apply."""

    start: int
    end: int


class Edit(NamedTuple):
    """Replace the bytes from `start` to `end` with the concatenation of `parts`."""

    start: int
    end: int
    parts: tuple[bytes | Copy, ...]


class Change(NamedTuple):
    """Edits to one file that land whole or not at all."""

    rule: str
    path: str
    offset: int  # where a finding points if the change cannot land
    edits: tuple[Edit, ...]
    ties: tuple[str, ...] = ()  # changes that share a tie, in any files, land together


class Doubt(NamedTuple):
    """A site that a rule leaves alone. It holds back every change that shares one of its ties."""

    rule: str
    path: str
    offset: int
    code: str
    message: str
    ties: tuple[str, ...] = ()
    quiet: bool = False  # only holds changes back, and is not reported itself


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
