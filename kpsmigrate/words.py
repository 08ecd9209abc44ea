"""Searching text for many words at once."""

from collections.abc import Iterable
from functools import cached_property
from string import ascii_letters, digits

from ahocorasick_rs import BytesAhoCorasick, MatchKind

_WORD_BYTES = frozenset(f"{ascii_letters}{digits}_$".encode() + bytes(range(128, 256)))


class WordFinder:
    """Finds which of some words occur, also inside longer ones. The cost hardly grows with their number."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        self._always = {""} & set(self._words)
        self._words = self._words[len(self._always) :]
        self._encoded = [word.encode("latin-1") for word in self._words]
        # Only a search for matches that do not overlap is vectorised, so it rules texts out first.
        self._disjoint = BytesAhoCorasick(self._encoded, MatchKind.LeftmostLongest).find_matches_as_indexes

    @cached_property
    def _overlapping(self) -> BytesAhoCorasick:
        return BytesAhoCorasick(self._encoded)

    def __call__(self, data: bytes) -> set[str]:
        matches = self._disjoint(data)
        if not matches:
            return self._always.copy()
        if len(self._words) > 1:
            around = data[matches[0][1] :]
            matches = self._overlapping.find_matches_as_indexes(around, overlapping=True)
        return {self._words[index] for index, _, _ in matches} | self._always

    def any(self, data: bytes) -> bool:
        return bool(self._always or self._disjoint(data))

    def whole_words(self, data: bytes) -> list[tuple[int, str]]:
        """Where each word stands by itself, in order."""
        if not (matches := self._disjoint(data)):
            return []
        return [
            (start, self._words[index])
            for index, start, end in matches
            if not (start and data[start - 1] in _WORD_BYTES)
            and not (end < len(data) and data[end] in _WORD_BYTES)
        ]
