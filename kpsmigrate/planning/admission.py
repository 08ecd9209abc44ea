"""Files that no rule can be run on, each named with the cause."""

from __future__ import annotations

import errno
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.changes import Doubt, Outcome
from kpsmigrate.cpp.directives import OPENERS
from kpsmigrate.disk import Question
from kpsmigrate.tree import Tree
from kpsmigrate.words import AnchoredPattern

if TYPE_CHECKING:
    from kpsmigrate.planning.context import Context

MAX_NESTING = 256  # clang's own limit for brackets
MAY_BE_OPAQUE = Question(lambda data: 0 in data or 10 not in data, "opaque")  # a NUL, or no line feed

_WIDE_TEXT = re.compile(rb"\xff\xfe|(?:\0\0)?\xfe\xff|(?:[\s -~]\0){4}|(?:\0[\s -~]){4}")
_CONFLICT_START = AnchoredPattern(b"<<<<<<<", rb"(?<![^\n\xbf]<{7})[ \r\n]")  # a BOM may stand before it
_CONFLICT_END = re.compile(rb"\n>>>>>>>(?!\S)")
_STEPS = bytes.maketrans(b"([{)]}#", b"\1\1\1\xff\xff\xff\0")
_NO_STEP = bytes(sorted(set(range(256)) - set(b"([{)]}#")))
_TOO_DEEP = "This file nests too deeply (the limit is {} levels), so it is left alone. Migrate it by hand."


class Opaque(NamedTuple):
    """A source that cannot be read as text."""

    path: str
    code: str
    cause: str
    advice: str

    @property
    def doubt(self) -> Doubt:
        return Doubt("", self.path, 0, self.code, f"This file is left alone: {self.cause}. {self.advice}")

    @property
    def note(self) -> str:
        return f"{self.path} is left out: {self.cause}. No rule seems to match in it."

    def may_hold(self, tree: Tree, find_words: Callable[[bytes], set[str]]) -> bool:
        return self.path in tree.disk.errors or bool(find_words(tree.read(self.path).replace(b"\0", b"")))


def objective_cpp(tree: Tree) -> list[str]:
    """The files that use C++ in a grammar of their own."""
    return [path for path in tree.ending_in((".mm",)) if not tree.is_source(path)]


def opaque_files(tree: Tree, paths: Sequence[str]) -> Iterator[Opaque]:
    for path in set(objective_cpp(tree)).intersection(paths):
        advice = 'To have it read as C++, set suffixes = [".mm"] in kpsmigrate.toml and check its diff.'
        yield Opaque(path, code="objective-c", cause="it is Objective-C++", advice=advice)
    for path in tree.gather(MAY_BE_OPAQUE, paths):
        data = tree.read(path)
        if not data and (error := tree.disk.errors.get(path)):
            if error.errno == errno.EFBIG:
                yield Opaque(path, code="too-large", cause=str(error.strerror), advice="Exclude or split it.")
            else:
                cause = f"it cannot be read ({error.strerror})"
                yield Opaque(path, code="unreadable", cause=cause, advice="Make it readable, or exclude it.")
        elif 0 in data:
            if _WIDE_TEXT.match(data):
                yield Opaque(path, code="utf-16", cause="it is UTF-16 or UTF-32", advice="Save it as UTF-8.")
            else:
                yield Opaque(
                    path, code="binary", cause="it is binary (it holds NUL bytes)", advice="Exclude it."
                )
        elif b"\r" in data.rstrip():
            cause = "its lines end in CR alone"
            yield Opaque(path, code="line-ends", cause=cause, advice="Save it with LF or CRLF.")


def admitted(context: Context, path: str, scan: Callable[[], list[Outcome]]) -> list[Outcome]:
    """The outcomes of scanning a file, or else the one that says why it is refused."""
    data = context.tree.read(path)
    start = next(_CONFLICT_START.matches(data), None)
    if start and _CONFLICT_END.search(data, start.end()):
        message = "This file holds merge conflict markers, so it is left alone. Resolve them and run again."
        refusal = Doubt("", path, start.start(), "merge-conflict", message)
    else:
        try:
            if not (context.tree.is_source(path) and _nests_too_deeply(context, path)):
                return scan()
        except RecursionError:  # through templates, aliases or macros, which no bracket shows
            pass
        refusal = Doubt("", path, 0, "too-deep", _TOO_DEEP.format(MAX_NESTING))
    return [refusal] if any(rule.applies_to(path) for rule in context.rules) else []


def _nests_too_deeply(context: Context, path: str) -> bool:
    """The raw bytes clear nearly every file, so that few are lexed for this."""
    steps = context.tree.read(path).translate(_STEPS, _NO_STEP)
    if len(steps) <= MAX_NESTING or (steps.count(0) <= MAX_NESTING and _depth(steps) <= MAX_NESTING):
        return False
    source = context.code.outline(path)
    codes = (source.code, *(macro.body.code for macro in source.macros))
    arms = accumulate((d.keyword in OPENERS) - (d.keyword == "endif") for d in source.directives)
    depths = (_depth(code.encode("latin-1").translate(_STEPS, _NO_STEP)) for code in codes)
    return max(*depths, *arms, 0) > MAX_NESTING


def _depth(steps: bytes) -> int:
    # Taking the innermost pairs out first leaves a third of the work.
    return 1 + max(accumulate(array("b", steps.replace(b"\1\xff", b""))), default=0)
