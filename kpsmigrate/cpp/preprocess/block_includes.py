"""Namespaces that one included file opens and another closes."""

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.source_file import SourceFile

_SPANS: Memo[None, list[Span]] = Memo()


def is_in_included_namespace(source: SourceFile, offset: int) -> bool:
    """As between `#include "begin_namespace.h"` and `#include "end_namespace.h"`."""
    known = source.memos[_SPANS]
    if None not in known:
        # Most files include nothing below their code, and so no header needs to be read.
        if source.last_include < offset:
            return False
        known[None] = _namespace_spans(source)
    return any(start < offset < end for start, end in known[None])


def _namespace_spans(source: SourceFile) -> list[Span]:
    spans: list[Span] = []
    openings: list[tuple[int, SourceFile]] = []
    for position, path in zip(*source.included, strict=True):
        header = source.codebase.source_file(path)
        surplus = _blocks_left_open(header)
        openings += [(position, header)] * surplus
        for _ in range(min(-surplus, len(openings))):
            start, opener = openings.pop()
            if "namespace" in opener.code:
                spans.append((start, position))
    return spans


def _blocks_left_open(header: SourceFile) -> int:
    """Negative if it closes more than it opens."""
    if not header.variants or any(variant.balanced for variant in header.variants):
        return 0
    code = header.variants[0].code
    return code.count("{") - code.count("}")
