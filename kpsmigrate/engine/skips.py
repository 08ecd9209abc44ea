"""Skip comments: `// kpsmigrate: skip` or `skip[ID, ...]`, on a line or above it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.core.text import Locator
from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.editing.skip_comments import Skip, read_skips
from kpsmigrate.engine.history import EditHistory
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import WordFinder

MAY_SKIP = WordFinder(["kpsmigrate"]).query


class Skips:
    """Applies the skip comments in each step of a run, and keeps track of which had an effect."""

    def __init__(self, history: EditHistory) -> None:
        self._history = history
        self._used: set[tuple[str, int]] = set()  # placed in the original files

    def exempt(self, outcomes: Sequence[Outcome]) -> set[Outcome]:
        tree = self._history.tree
        paths = tree.gather(MAY_SKIP, list({outcome.path for outcome in outcomes}))
        by_path = {path: skips for path in paths if (skips := read_skips(tree, path))}

        @cache
        def exempts(path: str, rule: str, first: int, last: int) -> bool:
            used = [skip for skip in by_path[path][first:last] if skip.exempts(rule)]
            first_path = self._history.first_path(path)
            self._used.update((first_path, self._history.origin(path, skip.offset)) for skip in used)
            return bool(used)

        return {
            outcome
            for outcome in outcomes
            if outcome.path in by_path and outcome.rule
            for span in _touched(outcome)
            if exempts(outcome.path, outcome.rule, *_covering(by_path[outcome.path], *span))
        }

    def idle(self, paths: Sequence[str]) -> Iterator[tuple[str, Skip]]:
        for path in self._history.original.gather(MAY_SKIP, paths):
            for skip in read_skips(self._history.original, path):
                if (path, skip.offset) not in self._used:
                    yield path, skip


def _covering(skips: list[Skip], start: int, end: int) -> tuple[int, int]:
    """The range of those skips whose lines reach into a span."""
    first = bisect_right(skips, start, key=lambda skip: skip.lines[1])
    return first, bisect_left(skips, end, key=lambda skip: skip.lines[0])


def _touched(outcome: Outcome) -> Iterator[Span]:
    """Where an outcome points, and the text that it alters. What it only carries along does not count."""
    yield outcome.offset, outcome.offset + 1
    for edit in outcome.edits if isinstance(outcome, Change) else ():
        yield from edit.altered() if edit.start < edit.end else [(edit.start, edit.end)]


def judge_idle(
    idle: Iterable[tuple[str, Skip]], tree: SourceTree, rules: Collection[str], has_other_rules: bool
) -> tuple[list[Diagnostic], list[str]]:
    """Findings for stale comments. One that may be meant for rules outside this run gets a note at most."""
    stale, foreign = [], []
    for path, skip in idle:
        if any(map(skip.names, rules)) or not (skip.listed or has_other_rules):
            message = "This comment exempts nothing. Remove it, or name the rule that it is for: skip[ID]."
            stale.append(Diagnostic("", path, skip.offset, "stale-skip", message))
        elif skip.listed and not has_other_rules:
            line, _ = Locator(tree.read(path))(skip.offset)
            foreign.append(f"{path}:{line}: skip[{skip.listed}] names no rule of this run")
    more = f", and so do {len(foreign) - 1:,} more" if len(foreign) > 1 else ""
    return stale, [f"{first}{more}." for first in foreign[:1]]
