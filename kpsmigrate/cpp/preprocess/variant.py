"""Code with nothing but code in it, and ways to move about by its brackets."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import accumulate
from operator import add
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memos
from kpsmigrate.cpp.preprocess.lexer import WORD, WORD_CHARACTERS

if TYPE_CHECKING:
    from kpsmigrate.cpp.preprocess.macros import Macro
    from kpsmigrate.cpp.preprocess.source_file import SourceFile

_BRACKET = re.compile(r"[(){}\[\]]")
_BOUNDARY = re.compile(r"[(){}\[\];]")
_NEXT = re.compile(rf"\s*+({WORD}|::|->|\.\.\.|##|&&|==|\S|)", re.ASCII)
_PREVIOUS = re.compile(rf"\s*+([{WORD_CHARACTERS}]++|::|>-(?!-)|\.\.\.|##|&&|\S|)", re.ASCII)
_AFTER_INITIALISER = re.compile(r"\s*+(?:[,.)>?]|:(?!:)|\(\s*\))", re.ASCII)


class Block:
    """A pair of braces. The root block stands for the whole variant."""

    __slots__ = ("close", "namespace", "open", "parent")

    def __init__(self, open_: int, close: int, parent: Block | None) -> None:
        self.open = open_
        self.close = close
        self.parent = parent
        self.namespace: Block | None = None  # the innermost one at or around it, found on demand


class Variant:
    """One variant of a file, or one macro body. Positions in `code` plus `base` are offsets in the file."""

    def __init__(self, source: SourceFile, code: str, macro: Macro | None = None) -> None:
        self.source = source
        self.code = code
        self.macro = macro
        self.base = macro.body_start if macro else 0
        self.macro_heads: dict[int, str] = {}  # for each brace that a macro opens, the text before it
        self.memos = Memos()
        # What walks found at the brackets that they passed. This keeps many queries in one huge list linear.
        self._enclosing: dict[int, int] = {}
        self._statement_starts: dict[int, int] = {}
        self._closers: dict[int, int] = {}

    @cached_property
    def backward(self) -> str:
        """The code reversed, since regexes search only forward."""
        return self.code[::-1]

    @cached_property
    def word_index(self) -> dict[str, list[int]]:
        """Where each word stands."""
        positions = defaultdict(list)
        for match in re.finditer(f"[{WORD_CHARACTERS}]+", self.code):
            positions[match[0]].append(match.start())
        return positions

    @cached_property
    def _blocks(self) -> tuple[list[int], list[Block], bool]:
        code = self.code
        block = Block(-1, len(code), None)
        # Splitting is several times quicker than a regex that looks for either brace.
        lengths = map(len, code.replace("}", "{").split("{"))
        positions = list(map(add, accumulate(lengths), range(len(code) + 1)))[:-1]
        after = [block]
        balanced = True
        for position in positions:
            if code[position] == "{":
                block = Block(position, len(code), block)
            elif block.parent:
                block.close = position
                block = block.parent
            else:
                balanced = False
            after.append(block)
        return positions, after, balanced and not block.parent

    @property
    def balanced(self) -> bool:
        return self._blocks[2]

    def block_at(self, position: int) -> Block:
        """The innermost block around a position. A `{` is outside its block and a `}` inside."""
        positions, after, _ = self._blocks
        return after[bisect_left(positions, position)]

    def next_token(self, position: int) -> tuple[str, int]:
        """The first token from `position` on, and where it starts. Empty at the end."""
        match = _NEXT.match(self.code, position)
        assert match
        return match[1], match.start(1)

    def previous_token(self, position: int) -> tuple[str, int]:
        """The last token before `position`, and where it starts. Empty at the start."""
        size = len(self.code)
        match = _PREVIOUS.match(self.backward, size - position)
        assert match
        return match[1][::-1], size - match.end()

    def closing(self, position: int) -> int:
        """The partner of the opening bracket at `position`, or where the search had to stop."""
        if self.code[position] == "{":
            return self.block_at(position + 1).close
        if position not in self._closers:
            self._closers[position] = self._scan_forward(position)
        return self._closers[position]

    def _scan_forward(self, position: int) -> int:
        code = self.code
        depth = 0
        while match := _BRACKET.search(code, position):
            position = match.end()
            if match[0] == "{":
                position = self.block_at(position).close + 1
            elif match[0] in "([":
                depth += 1
            elif (depth := depth - 1) == 0 or match[0] == "}":
                return position - 1
        return len(code)

    def enclosing(self, position: int) -> int:
        """The innermost bracket of any sort that is open at `position`, or -1. For a closer, its partner."""
        backward, size = self.backward, len(self.code)
        passed = []
        found = -1
        depth = 0
        while match := _BRACKET.search(backward, size - position):
            position = size - match.end()
            if match[0] == "{" or (match[0] in "([" and not depth):
                found = position
                break
            if not depth and position in self._enclosing:
                found = self._enclosing[position]
                break
            if not depth:
                passed.append(position)
            if match[0] == "}":
                position = max(self.block_at(position).open, 0)
            else:
                depth += 1 if match[0] in ")]" else -1
        self._enclosing.update(dict.fromkeys(passed, found))
        return found

    def opening(self, position: int) -> int:
        """The partner of the closing bracket at `position`, or -1."""
        return self.block_at(position).open if self.code[position] == "}" else self.enclosing(position)

    def statement_start(self, position: int) -> int:
        """Just after the `;`, block or open bracket that comes last before `position`, at its depth."""
        backward, size = self.backward, len(self.code)
        passed = []
        found = 0
        while match := _BOUNDARY.search(backward, size - position):
            position = size - match.end()
            if match[0] in ";{([" or (match[0] == "}" and not self._closes_initialiser(position)):
                found = position + 1
                break
            if position in self._statement_starts:
                found = self._statement_starts[position]
                break
            passed.append(position)
            position = max(self.opening(position), 0)
        self._statement_starts.update(dict.fromkeys(passed, found))
        return found

    def _closes_initialiser(self, position: int) -> bool:
        """Whether a statement goes on after this `}`, as in `A() : x{1}, y{2} {`."""
        if _AFTER_INITIALISER.match(self.code, position + 1):
            return True
        if self.next_token(position + 1)[0] != "{":
            return False
        member, start = self.previous_token(max(self.opening(position), 0))
        return member.isidentifier() and self.previous_token(start)[0] in (",", ":")
