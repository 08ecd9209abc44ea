"""Grouping things that are linked, directly or through others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def connected(items: Sequence[Item], keys_of: Callable[[Item], Iterable[Hashable]]) -> Iterator[list[Item]]:
    """Items that share a key fall in one group. Groups and their items keep the given order."""
    keys = list(map(keys_of, items))
    holders = defaultdict(list)
    for index, held in enumerate(keys):
        for key in held:
            holders[key].append(index)
    grouped: set[int] = set()
    for first, held in enumerate(keys):
        if not held:
            yield [items[first]]
        elif first not in grouped:
            group = {first}
            pending = [first]
            while pending:
                linked = {index for key in keys[pending.pop()] for index in holders.pop(key, ())} - group
                group |= linked
                pending += linked
            grouped |= group
            yield [items[index] for index in sorted(group)]
