"""Reading skip comments: `// kpsmigrate: skip` or `skip[ID, ...]`, on a line or above it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.workspace.tree import SourceTree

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


def read_skips(tree: SourceTree, path: str) -> list[Skip]:
    data = tree.read(path)
    source = Codebase(tree).source_file(path) if tree.is_source(path) else None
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
