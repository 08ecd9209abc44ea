"""A variant as units: whole lines that hold statements, the head of a block or its end.

Lambdas and braced lists stay in one piece, since they are part of the statement around them.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import is_word, whole_word
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.skeleton import inner_blocks, runs_in
from kpsmigrate.cpp.syntax.tree import body_of, unrepaired_around

_CASES = ("case", "default")
_BEFORE_STATEMENT = ("if", "else", "for", "while", "do", "try", *_CASES)


class Unit(NamedTuple):
    start: int  # at the first token
    end: int  # after the line feed
    parent: int  # the head or `case` that it depends on, or -1
    closer: int = -1  # for a head, the unit that ends its block


def outline(variant: Variant, wanted: Sequence[int]) -> list[Unit]:
    """The units in order. A statement is one unit, unless it or the next holds a `wanted` position."""
    reader = _Reader(variant, wanted)
    reader.read(variant.block_at(0), -1)
    return reader.units


class _Reader:
    def __init__(self, variant: Variant, wanted: Sequence[int]) -> None:
        self._variant = variant
        self._wanted = wanted
        self._first, self._start = variant.next_token(0)  # of the next unit
        self.units: list[Unit] = []

    def read(self, block: Block, head: int) -> None:
        variant, units, case = self._variant, self.units, head
        runs = list(runs_in(variant, block))
        for number, (start, end) in enumerate(runs):
            parent = case
            if self._first in _CASES:
                parent, case = head, len(units)
            is_wanted = self._is_wanted(start, runs[min(number + 1, len(runs) - 1)][1])
            for body in _bodies(variant, start, end) if is_wanted else ():
                self._add(body.open + 1, parent)
                parent = len(units) - 1
                self.read(body, parent)
                units[parent] = units[parent]._replace(closer=len(units))
            self._add(end if end < block.close else variant.previous_token(end)[1] + 1, parent)

    def _is_wanted(self, start: int, end: int) -> bool:
        return bisect_left(self._wanted, start) < bisect_left(self._wanted, end)

    def _add(self, end: int, parent: int) -> None:
        """Where the line goes on, so does the unit."""
        following = self._variant.next_token(end)
        if line_end := self._variant.code.find("\n", end, following[1]) + 1:
            self.units.append(Unit(self._start, line_end, parent))
            self._first, self._start = following


def _bodies(variant: Variant, start: int, end: int) -> Iterator[Block]:
    """The blocks of a run whose statements have their lines to themselves."""
    code = variant.code
    for block in inner_blocks(variant, start, end):
        last, at = variant.previous_token(block.close)
        opens_lines = "\n" in code[block.open : variant.next_token(block.open + 1)[1]]
        is_apart = opens_lines and last in (";", "}") and "\n" in code[at : block.close]
        if is_apart and code.count("(", start, block.open) == code.count(")", start, block.open):
            yield from [block] if _is_body(variant, block) else ()


def _is_body(variant: Variant, block: Block) -> bool:
    """No expression goes on with a word, so only a class needs a parse to be told from a lambda."""
    following = variant.next_token(block.close + 1)[0]
    if is_word(following) or following in ("", "}", "~"):
        return True
    body = body_of(variant, block)
    return body is not None and body.type == "field_declaration_list"


def may_have_label(variant: Variant, start: int) -> bool:
    """Of the statement that starts here. A label may have two words, as `public slots:` has."""
    first, at = variant.next_token(start)
    second, at = variant.next_token(at + len(first))
    is_before_colon = second == ":" or (is_word(second) and variant.next_token(at + len(second))[0] == ":")
    return first == "case" or (is_word(first) and is_before_colon)


def may_hold_statement(variant: Variant, start: int) -> bool:
    """Whether the statement that starts here may have another inside it without braces."""
    return variant.next_token(start)[0] in _BEFORE_STATEMENT or may_have_label(variant, start)


def may_have_using_declaration(variant: Variant, start: int, end: int) -> bool:
    """Or a using-directive. An alias is neither."""
    for word in whole_word("using").finditer(variant.code, start, end):
        keyword = unrepaired_around(variant, word.start()).node_at(word.start())
        if not (keyword and keyword.parent and keyword.parent.type == "alias_declaration"):
            return True
    return False
