"""Doubts that would tell a person nothing new."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic


class Rewritten:
    """Holds the doubts whose word another rule's change replaces. `origin` takes its offsets to theirs."""

    def __init__(
        self,
        changes: Iterable[Change],
        diagnostics: Iterable[Diagnostic],
        origin: Callable[[str, int], int] = lambda path, offset: offset,
    ) -> None:
        self._edits: dict[str, list[tuple[int, int, str]]] = {d.path: [] for d in diagnostics if d.fix}
        for change in changes if self._edits else ():
            if (edits := self._edits.get(change.path)) is not None:
                edits += (
                    (origin(change.path, end), origin(change.path, start), change.rule)
                    for edit in change.edits
                    for start, end in edit.altered()
                )
        for edits in self._edits.values():
            edits.sort()

    def __contains__(self, diagnostic: Diagnostic) -> bool:
        if not diagnostic.fix:
            return False
        edits, word_end = self._edits.get(diagnostic.path, []), diagnostic.fix[0].end
        first = bisect_left(edits, (word_end,))
        return any(
            start < word_end and rule != diagnostic.rule for _, start, rule in edits[first : first + 1]
        )


def folded(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """The first doubt of each cause, which counts the others."""
    alike: dict[object, list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        alike[
            (diagnostic.rule, diagnostic.code, diagnostic.cause) if diagnostic.cause else diagnostic[:5]
        ].append(diagnostic)
    return [_counting(group) for group in alike.values()]


def _counting(group: list[Diagnostic]) -> Diagnostic:
    first, others = group[0], len({diagnostic[1:3] for diagnostic in group}) - 1
    if not others:
        return first
    files = len({diagnostic.path for diagnostic in group})
    sites = "1 more site" if others == 1 else f"{others:,} more sites"
    where = "in this file" if files == 1 else f"({files:,} files in all)"
    return first._replace(message=f"{first.message} The same goes for {sites} {where}.")
