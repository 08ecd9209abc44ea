"""Comparing the two sides of a changed block word by word, whatever their layout."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from kpsmigrate.reports.hunks import Block, differing_blocks, follow_index
from kpsmigrate.reports.text import decode

_WORD = re.compile(r"\w+|::|->|\S")
_MOST_WORDS_FOR_DIFFLIB = 400


class Word(NamedTuple):
    line: int  # from 0, within the block
    start: int
    end: int
    text: str


class WordComparison:
    def __init__(self, old_lines: Sequence[bytes], new_lines: Sequence[bytes]) -> None:
        self.old, self.new = _words(old_lines), _words(new_lines)
        self.blocks = _blocks([word.text for word in self.old], [word.text for word in self.new])

    def removed(self) -> list[Word]:
        return [word for block in self.blocks for word in self.old[block.old_start : block.old_end]]

    def added(self) -> list[Word]:
        return [word for block in self.blocks for word in self.new[block.new_start : block.new_end]]

    def follow(self, line: int, column: int) -> tuple[int, int]:
        """Where the word at or after an old position stands now, or what took its place."""
        if not self.old or not self.new:
            return 0, 0
        index = bisect_right(self.old, (line, column), key=lambda word: (word.line, word.end))
        index, _ = follow_index(self.blocks, index)
        word = self.new[min(index, len(self.new) - 1)]
        return word.line, word.start


def _blocks(old: list[str], new: list[str]) -> list[Block]:
    """difflib is not misled by punctuation that repeats, but its cost grows with the square."""
    if len(old) + len(new) > _MOST_WORDS_FOR_DIFFLIB:
        return list(differing_blocks(old, new))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Block(*step[1:]) for step in steps if step[0] != "equal"]


def _words(lines: Sequence[bytes]) -> list[Word]:
    return [
        Word(number, *match.span(), match[0])
        for number, line in enumerate(lines)
        for match in _WORD.finditer(decode(line))
    ]
