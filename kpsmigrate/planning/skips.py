"""Skip comments: `// kpsmigrate: skip` or `skip[ID, ...]`, on a line or above it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kpsmigrate.changes import Change, Copy, Doubt, Locator, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.lexer import Span
from kpsmigrate.planning.ids import shown_id
from kpsmigrate.planning.ledger import Ledger
from kpsmigrate.tree import Tree
from kpsmigrate.words import WordFinder

MAY_SKIP = WordFinder(["kpsmigrate"]).question
_SKIP = re.compile(rb"kpsmigrate:[ \t]*skip(?![\w-])(?:[ \t]*\[((?:[^][\n]|\[[^][\n]*\])*)\]?)?")
_COMMENT_OPENER = re.compile(rb"//|/\*|#")
_CPP_COMMENT = rb"//.*+|(?:/\*|\*(?=[\s/]))(?:(?!\*/).)*+(?:\*/)?"
_CPP_COMMENT_LINE, _OTHER_COMMENT_LINE = (
    re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*+(?:%s)[ \t\\\r]*+\n" % comment)
    for comment in (_CPP_COMMENT, rb"\{?#(?![a-z]+\b(?<!kpsmigrate)).*+|" + _CPP_COMMENT)
)


class Skip(NamedTuple):
    offset: int
    lines: Span  # its own, and for a comment that stands alone, on through the next line of code
    listed: str  # between the brackets

    def names(self, rule: str) -> bool:
        """An id may hold commas itself, since it defaults to the rule's `from`."""
        return bool(re.search(rf"(?:^|,)\s*{re.escape(shown_id(rule))}\s*(?:,|$)", self.listed))

    def exempts(self, rule: str) -> bool:
        return not self.listed or self.names(rule)


def read_skips(tree: Tree, path: str) -> list[Skip]:
    data = tree.read(path)
    source = Codebase(tree).outline(path) if tree.is_source(path) else None
    return [
        Skip(match.start(), lines, (match[1] or b"").decode(errors="replace").strip())
        for match, lines in _marks(data, _CPP_COMMENT_LINE if source else _OTHER_COMMENT_LINE)
        if (source.comment_at(match.start()) if source else _follows_opener(data, match.start()))
    ]


def exempt_text(data: bytes) -> list[bytes]:
    """What the skip comments of a C++ source may exempt, without its layout."""
    spans = dict.fromkeys(lines for _, lines in _marks(data, _CPP_COMMENT_LINE))
    return [data[start:end].translate(None, b" \t\r\n\\/") for start, end in spans]


def _marks(data: bytes, comment_line: re.Pattern[bytes]) -> Iterator[tuple[re.Match[bytes], Span]]:
    start = end = 0
    for match in _SKIP.finditer(data):
        if match.start() >= end:
            start = end = data.rfind(b"\n", 0, match.start()) + 1
            while line := comment_line.match(data, end):
                end = line.end()
            end = data.find(b"\n", end) + 1 or len(data)
        yield match, (start, end)


def _follows_opener(data: bytes, offset: int) -> bool:
    return bool(_COMMENT_OPENER.search(data, data.rfind(b"\n", 0, offset) + 1, offset))


class Skips:
    """Applies the skip comments in each step of a run, and keeps track of which had an effect."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._used: set[tuple[str, int]] = set()  # placed in the original files

    def exempt(self, outcomes: Sequence[Outcome]) -> set[Outcome]:
        tree = self._ledger.tree
        paths = tree.gather(MAY_SKIP, list({outcome.path for outcome in outcomes}))
        by_path = {path: skips for path in paths if (skips := read_skips(tree, path))}

        @cache
        def exempts(path: str, rule: str, first: int, last: int) -> bool:
            used = [skip for skip in by_path[path][first:last] if skip.exempts(rule)]
            self._used.update((path, self._ledger.origin(path, skip.offset)) for skip in used)
            return bool(used)

        return {
            outcome
            for outcome in outcomes
            if outcome.path in by_path and outcome.rule
            for span in _touched(outcome)
            if exempts(outcome.path, outcome.rule, *_covering(by_path[outcome.path], *span))
        }

    def idle(self, paths: Sequence[str]) -> Iterator[tuple[str, Skip]]:
        for path in self._ledger.original.gather(MAY_SKIP, paths):
            for skip in read_skips(self._ledger.original, path):
                if (path, skip.offset) not in self._used:
                    yield path, skip


def _covering(skips: list[Skip], start: int, end: int) -> tuple[int, int]:
    """The range of those skips whose lines reach into a span."""
    first = bisect_right(skips, start, key=lambda skip: skip.lines[1])
    return first, bisect_left(skips, end, key=lambda skip: skip.lines[0])


def _touched(outcome: Outcome) -> Iterator[Span]:
    """Where an outcome points, and the text that it alters. What it only carries along does not count."""
    yield outcome.offset, outcome.offset + 1
    for start, end, parts in outcome.edits if isinstance(outcome, Change) else ():
        if start == end:
            yield start, end
        for copy in sorted(part for part in (*parts, Copy(end, end)) if isinstance(part, Copy)):
            if start < min(copy.start, end):
                yield start, min(copy.start, end)
            start = max(start, min(copy.end, end))


def judge_idle(
    idle: Iterable[tuple[str, Skip]], tree: Tree, rules: Collection[str], has_other_rules: bool
) -> tuple[list[Doubt], list[str]]:
    """Findings for stale comments. One that may be meant for rules outside this run gets a note at most."""
    stale, foreign = [], []
    for path, skip in idle:
        if any(map(skip.names, rules)) or not (skip.listed or has_other_rules):
            message = "This comment exempts nothing. Remove it, or name the rule that it is for: skip[ID]."
            stale.append(Doubt("", path, skip.offset, "stale-skip", message))
        elif skip.listed and not has_other_rules:
            line, _ = Locator(tree.read(path))(skip.offset)
            foreign.append(f"{path}:{line}: skip[{skip.listed}] names no rule of this run")
    more = f", and so do {len(foreign) - 1:,} more" if len(foreign) > 1 else ""
    return stale, [f"{first}{more}." for first in foreign[:1]]
