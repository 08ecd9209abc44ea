"""Skip comments: `// kpsmigrate: skip` or `skip[ID, ...]`, on a line or above it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kpsmigrate.changes import Change, Copy, Doubt, Locator, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.lexer import Span
from kpsmigrate.planning.ledger import Ledger
from kpsmigrate.tree import Tree
from kpsmigrate.words import WordFinder

_MARKS = WordFinder(["kpsmigrate"])  # several times faster than `in`, and every file is searched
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
        return bool(re.search(rf"(?:^|,)\s*{re.escape(rule)}\s*(?:,|$)", self.listed))

    def exempts(self, rule: str) -> bool:
        return not self.listed or self.names(rule)


def read_skips(tree: Tree, path: str) -> list[Skip]:
    data = tree.read(path)
    if not _MARKS.whole_words(data):
        return []
    source = Codebase(tree).outline(path) if tree.is_source(path) else None
    comment_line = _CPP_COMMENT_LINE if source else _OTHER_COMMENT_LINE
    skips: list[Skip] = []
    start = end = line_end = 0
    for match in _SKIP.finditer(data):
        offset = match.start()
        if offset >= line_end:
            start, line_end = data.rfind(b"\n", 0, offset) + 1, _line_end(data, offset)
            end = end if offset < end else _end_of_reach(data, start, comment_line)
        if source.comment_at(offset) if source else _COMMENT_OPENER.search(data, start, offset):
            skips.append(Skip(offset, (start, end), (match[1] or b"").decode(errors="replace").strip()))
    return skips


def exempt_text(data: bytes) -> list[bytes]:
    """What the skip comments of a C++ source may exempt, without its layout."""
    starts = {data.rfind(b"\n", 0, match.start()) + 1 for match in _SKIP.finditer(data)}
    ends = {start: _end_of_reach(data, start, _CPP_COMMENT_LINE) for start in sorted(starts)}
    return [data[start:end].translate(None, b" \t\r\n\\/") for start, end in ends.items()]


def _line_end(data: bytes, offset: int) -> int:
    return data.find(b"\n", offset) + 1 or len(data)


def _end_of_reach(data: bytes, start: int, comment_line: re.Pattern[bytes]) -> int:
    while line := comment_line.match(data, start):
        start = line.end()
    return _line_end(data, start)


class Skips:
    """Applies the skip comments in each step of a run, and keeps track of which had an effect."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._used: set[tuple[str, int]] = set()  # placed in the original files

    def exempt(self, outcomes: Sequence[Outcome]) -> set[Outcome]:
        tree = self._ledger.tree
        paths = {outcome.path for outcome in outcomes}
        by_path = {path: skips for path in paths if (skips := read_skips(tree, path))}
        exempt = set()
        for outcome in outcomes if by_path else ():
            for skip in _covering(by_path.get(outcome.path, []), outcome):
                exempt.add(outcome)
                self._used.add((outcome.path, self._ledger.origin(outcome.path, skip.offset)))
        return exempt

    def idle(self, paths: Iterable[str]) -> Iterator[tuple[str, Skip]]:
        for path in paths:
            for skip in read_skips(self._ledger.original, path):
                if (path, skip.offset) not in self._used:
                    yield path, skip


def _covering(skips: list[Skip], outcome: Outcome) -> Iterator[Skip]:
    for start, end in _touched(outcome) if skips and outcome.rule else ():
        index = bisect_right(skips, start, key=lambda skip: skip.lines[1])
        while index < len(skips) and skips[index].lines[0] < end:
            if skips[index].exempts(outcome.rule):
                yield skips[index]
            index += 1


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
    idle: Iterable[tuple[str, Skip]], tree: Tree, rules: Collection[str], partial: bool
) -> tuple[list[Doubt], list[str]]:
    """Findings for stale comments. One that may be meant for rules outside this run gets a note at most."""
    stale, foreign = [], []
    for path, skip in idle:
        if any(map(skip.names, rules)) or not (skip.listed or partial):
            message = "This comment exempts nothing. Remove it, or name the rule that it is for: skip[ID]."
            stale.append(Doubt("", path, skip.offset, "stale-skip", message))
        elif skip.listed and not partial:
            line, _ = Locator(tree.read(path))(skip.offset)
            foreign.append(f"{path}:{line}: skip[{skip.listed}] names no rule of this run")
    more = f", and so do {len(foreign) - 1:,} more" if len(foreign) > 1 else ""
    return stale, [f"{first}{more}." for first in foreign[:1]]
