"""Which units may hold some symbols, by their text alone.

A unit cannot define or use `phi::Add` unless it spells both words, or pastes them together with `##`.
"""

import os
import re
from collections.abc import Collection, Set
from enum import Enum, auto
from functools import cache

from kpsmigrate.core.edits import Replacement, splice
from kpsmigrate.cpp.preprocess.lexer import lex
from kpsmigrate.verify.closure import Source, without_splices
from kpsmigrate.verify.code.graph import source_words
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.units.reach import Candidate
from kpsmigrate.workspace.words import vocabulary

_PASTING_LINE = re.compile(rb"^[ \t]*(?:#|%:)[ \t]*define\b.*(?:##|%:%:).*", re.M)
_PASTED = re.compile(rb"(\w+)\s*(?=##|%:%:)|(?:##|%:%:)\s*(\w+)")


class Mention(Enum):
    NONE = auto()
    PASTED = auto()  # perhaps: only the preprocessor can tell
    SPELLED = auto()


class Mentions:
    def __init__(self, symbols: Collection[str], changes: Changes) -> None:
        # Mangling adds words of its own, so only those of the changed files are sure to be in any text.
        written = set().union(
            *(_words_in(text) for versions in changes.values() for text in versions if text)
        )
        self._needs = {frozenset(map(os.fsencode, source_words(symbol))) & written for symbol in symbols}
        self._words = frozenset().union(*self._needs)
        self._labels = frozenset(map(os.fsencode, symbols))  # as in `asm("_Z3Addv")`
        self._parts = {
            word[start:end]
            for word in self._words
            for start in range(len(word))
            for end in range(start + 1, len(word) + 1)
        }
        self._read = cache(self._read_source)

    def of(self, candidate: Candidate) -> Mention:
        sides = [self._read(source) for source in candidate.closure.files.values()]
        flags = os.fsencode(" ".join(flag for _, command in candidate.recipes for flag in command.flags))
        flags = re.sub(rb"(?<!\S)-D", b"", flags)
        found = [*sides, self._read_text(flags, is_own=True)]
        words = set().union(*(words for words, _ in found))
        if self.are_among(words):
            return Mention.SPELLED
        if all(pasted is None for _, pasted in found):
            return Mention.NONE
        pieces = words.union(*(pasted or () for _, pasted in found))
        possible = {word for word in self._words if _is_made_of(word, pieces)}
        return Mention.PASTED if self.are_among(possible) else Mention.NONE

    def are_in(self, text: bytes) -> bool:
        return self.are_among(_words_in(text))

    def are_among(self, words: Set[bytes]) -> bool:
        return not self._labels.isdisjoint(words) or any(need <= words for need in self._needs)

    def _read_source(self, source: Source) -> tuple[set[bytes], set[bytes] | None]:
        text = b"\n".join({source.text(side) for side in (Side if source.is_changed else [Side.AFTER])})
        return self._read_text(text, is_own=bool(source.versions))

    def _read_text(self, text: bytes, is_own: bool) -> tuple[set[bytes], set[bytes] | None]:
        """Its words that matter, and what its macros paste. Any word of the user's may be an argument."""
        text = without_splices(text)
        words = vocabulary(text)
        if not words.isdisjoint(self._words):
            words = vocabulary(_without_comments(text))
        kept = (words & (self._parts if is_own else self._words)) | (words & self._labels)
        lines = _PASTING_LINE.findall(text) if b"##" in text or b"%:%:" in text else []
        return kept, {left or right for line in lines for left, right in _PASTED.findall(line)} or None


def _without_comments(text: bytes) -> bytes:
    comments = lex(text.decode("latin-1")).comments
    return splice(text, [Replacement(start, end, b" ") for start, end in comments])


def _words_in(text: bytes) -> set[bytes]:
    return vocabulary(without_splices(text))


def _is_made_of(word: bytes, pieces: Set[bytes]) -> bool:
    """Digits may come from `__LINE__` or `__COUNTER__`."""
    ends = [0]
    for end in range(1, len(word) + 1):
        if any(word[start:end] in pieces or word[start:end].isdigit() for start in ends):
            ends.append(end)
    return ends[-1] == len(word)
