"""Which variable a comment speaks of."""

import re
from bisect import bisect_left
from collections import defaultdict

from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import Span
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.variable.variables import Variable

_BREAK = re.compile(r"\n[ \t\r]*(?:(?=\n)|#\s*(?:include|define|pragma|endif)\b.*)")
_TRAILING_COMMENT = re.compile(r"[ \t;]*(?:/[/*].*)?")


def mentions_in_comments(source: Outline, word: str) -> list[int]:
    return [at for at in source.offsets_of(word) if source.code[at] == " " and source.comment_at(at)]


def assign_mentions(mentions: list[int], variables: list[Variable]) -> dict[Variable, list[int]]:
    """A mention goes to the innermost variable in scope, else to the first one of its function."""
    declared = [(d, variable) for variable in variables for d in variable.written if d.kind is Kind.VARIABLE]
    declared.sort(key=lambda pair: pair[0].start)
    spans = [(_function_span(d), variable) for d, variable in reversed(declared)]
    spans += (((d.view.base + d.start, d.view.base + d.end), variable) for d, variable in declared)
    owners: dict[int, Variable] = {}
    for (start, end), variable in spans:
        owners |= dict.fromkeys(mentions[bisect_left(mentions, start) : bisect_left(mentions, end)], variable)
    assigned = defaultdict(list)
    for mention, variable in owners.items():
        assigned[variable].append(mention)
    return assigned


def _function_span(declaration: Declaration) -> Span:
    """The function that holds a declaration, with the comments directly above it and after its last line."""
    view, source = declaration.view, declaration.view.source
    anchor, end = declaration.position, declaration.end
    block = view.block_at(anchor)
    while block.parent and head_of(view, block).kind is BlockKind.CODE:
        anchor, end, block = block.open, block.close, block.parent
    while (opening := view.enclosing(anchor)) > block.open:
        anchor = opening
    start = view.base + view.statement_start(anchor)
    start = _after_trailing_comment(source, start) if start > view.base else start
    for gap in _BREAK.finditer(source.text, start, view.base + anchor):
        if not source.comment_at(gap.start()):
            start = gap.end()
    return start, _after_trailing_comment(source, view.base + end + 1)


def _after_trailing_comment(source: Outline, offset: int) -> int:
    match = _TRAILING_COMMENT.match(source.text, offset)
    assert match
    return match.end()
