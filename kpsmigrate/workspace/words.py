"""Searching text for many words at once."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from string import ascii_letters, digits

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from kpsmigrate.workspace.disk import FileQuery

_WORD_BYTES = frozenset(f"{ascii_letters}{digits}_$".encode() + bytes(range(128, 256)))
_SPACED = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
# Where words share few letters, the library looks for those letters, which in code is six times slower than
# its vectorised search. Words that never occur steer it away from that.
_DECOYS = [bytes([first]) + os.urandom(24) for first in range(1, 5)]
_MAX_TABLE_STATES = 20_000
VECTORISED_WORDS = 48  # a search for more is slower than several for fewer


def disjoint_search(words: list[bytes]) -> Callable[[bytes], list[tuple[int, int, int]]]:
    """Gives the index, start and end of each longest match, from the left."""
    if not words:
        return lambda data: []
    patterns = words + _DECOYS if len(words) > 1 else words
    # The library's own choice gives up on a table at 100 words, where it is still twice as quick.
    implementation = Implementation.DFA if sum(map(len, words)) < _MAX_TABLE_STATES else None
    return BytesAhoCorasick(patterns, MatchKind.LeftmostLongest, implementation).find_matches_as_indexes


class WordFinder:
    """Finds which of some words occur, also inside longer ones. The cost hardly grows with their number."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        self._always = {""} & set(self._words)
        self._words = self._words[len(self._always) :]
        self._encoded = [word.encode("latin-1") for word in self._words]
        self._longest = max(map(len, self._encoded), default=0)
        # Only a search for matches that do not overlap is vectorised, so it rules texts out first.
        self._disjoint = disjoint_search(self._encoded)

    @cached_property
    def _overlapping(self) -> BytesAhoCorasick:
        return BytesAhoCorasick(self._encoded)

    def __call__(self, data: bytes) -> set[str]:
        matches = self._disjoint(data)
        if not matches:
            return self._always.copy()
        if len(self._words) > 1:
            around = b"\0".join({data[start : end + self._longest] for _, start, end in matches})
            matches = self._overlapping.find_matches_as_indexes(around, overlapping=True)
        return {self._words[index] for index, _, _ in matches} | self._always

    @cached_property
    def query(self) -> FileQuery[set[str]]:
        return FileQuery(self.__call__, "holds", *self._always, *self._words)

    @cached_property
    def naming(self) -> FileQuery[set[str]]:
        """Which of the words stand by themselves."""
        return FileQuery(lambda data: {word for _, word in self.whole_words(data)}, "names", *self._words)

    def any(self, data: bytes) -> bool:
        return bool(self._always or self._disjoint(data))

    def whole_words(self, data: bytes) -> list[tuple[int, str]]:
        """Where each word stands by itself, in order."""
        if not (matches := self._disjoint(data)):
            return []
        first = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
        return [
            (start, self._words[index])
            for index, start, end in matches
            if not (start > first and data[start - 1] in _WORD_BYTES)
            and not (end < len(data) and data[end] in _WORD_BYTES)
        ]


def vocabulary(data: bytes) -> set[bytes]:
    """The words that stand by themselves."""
    return set(data.removeprefix(BOM_UTF8).translate(_SPACED).split())


class AnchoredPattern:
    """A regex that starts with a literal, which is found several times more quickly than `re` finds it."""

    def __init__(self, anchor: bytes, rest: bytes) -> None:
        self._anchors = disjoint_search([anchor])
        self._match = re.compile(re.escape(anchor) + rest).match

    def matches(self, data: bytes) -> Iterator[re.Match[bytes]]:
        end = 0
        for _, start, _ in self._anchors(data):
            if start >= end and (match := self._match(data, start)):
                end = match.end()
                yield match


def holds_word(data: bytes, word: str) -> bool:
    # The word comes first in the pattern, which lets the search skip ahead to it.
    return bool(re.search(rb"%b(?<!\w%b)(?!\w)" % (2 * (word.encode(),)), data))
