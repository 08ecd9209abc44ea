"""Comparing two versions of a file line by line, at a cost that grows with their size and no faster."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

CONTEXT = 3


class Block(NamedTuple):
    """Old items that give way to new ones."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Comparison:
    def __init__(self, before: bytes, after: bytes | None) -> None:
        self.old = split_lines(before)
        self.new = split_lines(after or b"")
        self.blocks = list(differing_blocks(self.old, self.new))

    def hunks(self) -> list[list[Block]]:
        """The blocks, grouped where their context would touch."""
        groups: list[list[Block]] = []
        for block in self.blocks:
            if groups and block.old_start - groups[-1][-1].old_end <= 2 * CONTEXT:
                groups[-1].append(block)
            else:
                groups.append([block])
        return groups

    def extent(self, hunk: Sequence[Block]) -> Block:
        """A hunk with its context."""
        first, last = hunk[0], hunk[-1]
        above, below = min(CONTEXT, first.old_start), min(CONTEXT, len(self.old) - last.old_end)
        return Block(
            first.old_start - above, last.old_end + below, first.new_start - above, last.new_end + below
        )


def split_lines(data: bytes) -> list[bytes]:
    """With their ends. As for git, a lone carriage return ends no line."""
    return BytesIO(data).readlines()


def differing_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Block]:
    """Migrations make small edits in order, so after each the nearest common item is the right one."""
    i = j = 0
    old_size, new_size = len(old), len(new)
    while True:
        while i < old_size and j < new_size and old[i] == new[j]:
            i += 1
            j += 1
        if i == old_size and j == new_size:
            return
        old_end, new_end = _next_common(old, new, i, j)
        yield Block(i, old_end, j, new_end)
        i, j = old_end, new_end


def _next_common(old: Sequence[Hashable], new: Sequence[Hashable], i: int, j: int) -> tuple[int, int]:
    """Both sides are read in step until one shows an item that the other has shown."""
    old_seen: dict[Hashable, int] = {}
    new_seen: dict[Hashable, int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        if i + step < len(old):
            old_seen.setdefault(item := old[i + step], i + step)
            if item in new_seen:
                return i + step, new_seen[item]
        if j + step < len(new):
            new_seen.setdefault(item := new[j + step], j + step)
            if item in old_seen:
                return old_seen[item], j + step
    return len(old), len(new)


def follow_index(blocks: Sequence[Block], index: int) -> tuple[int, Block | None]:
    """The new index of an old item. For one that gave way, the start of its block, and that block."""
    passed = bisect_right(blocks, index, key=lambda block: block.old_start)
    if not passed:
        return index, None
    block = blocks[passed - 1]
    return (
        (block.new_start, block) if index < block.old_end else (index - block.old_end + block.new_end, None)
    )
