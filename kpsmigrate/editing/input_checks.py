"""Files that no rule can be run on, each named with the cause."""

from __future__ import annotations

import errno
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.core.reasons import Reason
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.tree import SourceTree

if TYPE_CHECKING:
    pass

MAY_BE_OPAQUE = FileQuery(lambda data: 0 in data or 10 not in data, "opaque")  # a NUL, or no line feed

_WIDE_TEXT = re.compile(rb"\xff\xfe|(?:\0\0)?\xfe\xff|(?:[\s -~]\0){4}|(?:\0[\s -~]){4}")


class Opaque(NamedTuple):
    """A source that cannot be read as text."""

    path: str
    code: Reason
    cause: str
    advice: str

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(
            "", self.path, 0, self.code, f"This file is left alone: {self.cause}. {self.advice}"
        )

    @property
    def note(self) -> str:
        return f"{self.path} is left out: {self.cause}. No rule seems to match in it."

    def may_hold(self, tree: SourceTree, find_words: Callable[[bytes], set[str]]) -> bool:
        return self.path in tree.disk.errors or bool(find_words(tree.read(self.path).replace(b"\0", b"")))


def objective_cpp(tree: SourceTree) -> list[str]:
    """The files that use C++ in a grammar of their own."""
    return [path for path in tree.ending_in((".mm",)) if not tree.is_source(path)]


def opaque_files(tree: SourceTree, paths: Sequence[str]) -> Iterator[Opaque]:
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
