"""Doubts that would tell a person nothing new."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from kpsmigrate.changes import Change, Copy, Doubt


class Rewritten:
    """Holds the doubts whose word another rule's change replaces. `origin` takes its offsets to theirs."""

    def __init__(
        self,
        changes: Iterable[Change],
        doubts: Iterable[Doubt],
        origin: Callable[[str, int], int] = lambda path, offset: offset,
    ) -> None:
        self._edits: dict[str, list[tuple[int, int, str]]] = {d.path: [] for d in doubts if d.fix}
        for change in changes if self._edits else ():
            if (edits := self._edits.get(change.path)) is not None:
                edits += (
                    (origin(change.path, end), origin(change.path, start), change.rule)
                    for start, end, parts in change.edits
                    if start < end and Copy not in map(type, parts)
                )
        for edits in self._edits.values():
            edits.sort()

    def __contains__(self, doubt: Doubt) -> bool:
        if not doubt.fix:
            return False
        edits, word_end = self._edits.get(doubt.path, []), doubt.fix[0].end
        first = bisect_left(edits, (word_end,))
        return any(start < word_end and rule != doubt.rule for _, start, rule in edits[first : first + 1])


def folded(doubts: Sequence[Doubt]) -> list[Doubt]:
    """The first doubt of each cause, which counts the others."""
    alike: dict[object, list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        alike[(doubt.rule, doubt.code, doubt.cause) if doubt.cause else doubt[:5]].append(doubt)
    return [_counting(group) for group in alike.values()]


def _counting(group: list[Doubt]) -> Doubt:
    first, others = group[0], len({doubt[1:3] for doubt in group}) - 1
    if not others:
        return first
    files = len({doubt.path for doubt in group})
    sites = "1 more site" if others == 1 else f"{others:,} more sites"
    where = "in this file" if files == 1 else f"({files:,} files in all)"
    return first._replace(message=f"{first.message} The same goes for {sites} {where}.")
