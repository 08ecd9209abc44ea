"""Which variable a comment speaks of."""

import re
from bisect import bisect_left
from collections import defaultdict

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.kinds.variable.variables import Variable

_BREAK = re.compile(r"\n[ \t\r]*(?:(?=\n)|#\s*(?:include|define|pragma|endif)\b.*)")
_TRAILING_COMMENT = re.compile(r"[ \t;]*(?:/[/*].*)?")


def mentions_in_comments(source: SourceFile, word: str) -> list[int]:
    return [at for at in source.offsets_of(word) if source.code[at] == " " and source.comment_at(at)]


def assign_mentions(mentions: list[int], variables: list[Variable]) -> dict[Variable, list[int]]:
    """A mention goes to the innermost variable in scope, else to the first one of its function."""
    declared = [(d, variable) for variable in variables for d in variable.written if d.kind is Kind.VARIABLE]
    declared.sort(key=lambda pair: pair[0].start)
    spans = [(_function_span(d), variable) for d, variable in reversed(declared)]
    spans += (((d.variant.base + d.start, d.variant.base + d.end), variable) for d, variable in declared)
    owners: dict[int, Variable] = {}
    for (start, end), variable in spans:
        owners |= dict.fromkeys(mentions[bisect_left(mentions, start) : bisect_left(mentions, end)], variable)
    assigned = defaultdict(list)
    for mention, variable in owners.items():
        assigned[variable].append(mention)
    return assigned


def _function_span(declaration: Declaration) -> Span:
    """The function that holds a declaration, with the comments directly above it and after its last line."""
    variant, source = declaration.variant, declaration.variant.source
    anchor, end = declaration.position, declaration.end
    block = variant.block_at(anchor)
    while block.parent and head_of(variant, block).kind is BlockKind.CODE:
        anchor, end, block = block.open, block.close, block.parent
    while (opening := variant.enclosing(anchor)) > block.open:
        anchor = opening
    start = variant.base + variant.statement_start(anchor)
    start = _after_trailing_comment(source, start) if start > variant.base else start
    for gap in _BREAK.finditer(source.text, start, variant.base + anchor):
        if not source.comment_at(gap.start()):
            start = gap.end()
    return start, _after_trailing_comment(source, variant.base + end + 1)


def _after_trailing_comment(source: SourceFile, offset: int) -> int:
    match = _TRAILING_COMMENT.match(source.text, offset)
    assert match
    return match.end()
