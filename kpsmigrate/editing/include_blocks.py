"""Blocks of `#include` lines, and the order that they keep."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.directives import Include, operand_of
from kpsmigrate.cpp.preprocess.lexer import BOM
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.headers import Header
from kpsmigrate.workspace.tree import is_header

Order = Callable[[Header], tuple[int, str]]

_FORMATTING_SWITCH = re.compile(r"clang-format (on|off)")
_GUARDED_BY_CUSTOM = re.compile(r"(?!cassert$|assert\.h$)(?:.*/)?(?:[^./]*|.*\.(?:h|hh|hpp|hxx|cuh))")
_ORDERS: tuple[Order, ...] = (
    lambda header: (2 if header.quoted else not header.name.endswith(".h"), header.name),  # Google's
    lambda header: (not header.quoted, header.name),  # LLVM's, and `sort`'s
    lambda header: (header.quoted, header.name),
    lambda header: (0, header.name),
    lambda header: (header.quoted, header.name.lower()),
    lambda header: (not header.quoted, header.name.lower()),
)


class Line(NamedTuple):
    include: Include
    start: int
    end: int  # after the line ending, if there is one

    @property
    def header(self) -> Header:
        return Header(self.include.name, self.include.quoted)

    @property
    def offset(self) -> int:
        return self.include.directive.start

    @property
    def header_span(self) -> tuple[int, int]:
        start = self.include.directive.operand
        return start, start + len(self.include.name) + 2


def blocks_of(source: SourceFile) -> list[list[Line]]:
    """Runs of lines that hold one include each."""
    blocks: list[list[Line]] = []
    text = source.text
    for include in source.includes:
        start = include.directive.start
        while start and text[start - 1] in " \t":
            start -= 1
        line = Line(include, start, min(include.directive.end + 1, len(text)))
        if blocks and blocks[-1][-1].end == start:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def order_of(source: SourceFile, block: Sequence[Line]) -> tuple[Order, int] | None:
    """How a sorted block is sorted, and from which line on: a file's own header may lead it."""
    if _FORMATTING_SWITCH.findall(source.text, 0, block[0].start)[-1:] == ["off"]:
        return None
    for first in (0, 1) if is_own_header(source, block[0].header) else (0,):
        for order in _ORDERS:
            keys = [order(line.header) for line in block[first:]]
            if keys == sorted(keys):
                return order, first
    return None


def is_own_header(source: SourceFile, header: Header) -> bool:
    stem, own = (path.rpartition("/")[2].partition(".")[0] for path in (header.name, source.path))
    return header.quoted and not is_header(source.path) and own in (stem, f"{stem}_test")


def is_guarded(source: SourceFile, header: Header) -> bool:
    file = source.codebase.includes.resolve(source.path, *header)
    if file is None:
        return bool(_GUARDED_BY_CUSTOM.fullmatch(header.name))
    included = source.codebase.source_file(file)
    return bool(included.guard) or any(
        operand_of(included.text, pragma) == "once" and not included.conditionals.at(pragma.start)
        for pragma in included.pragmas
    )


def is_pasted_code(source: SourceFile, header: Header) -> bool:
    """A list of X-macro calls, say, whose place among its neighbours matters."""
    return not _GUARDED_BY_CUSTOM.fullmatch(header.name) and not is_guarded(source, header)


def line_ending(text: str, offset: int) -> str:
    """That of the line at an offset, or of the one before a last line that has none."""
    feed = text.find("\n", offset)
    feed = text.rfind("\n") if feed < 0 else feed
    return "\r\n" if feed > 0 and text[feed - 1] == "\r" else "\n"


def text_start(text: str) -> int:
    return len(BOM) if text.startswith(BOM) else 0
