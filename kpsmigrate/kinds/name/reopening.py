"""The edits that open and close a namespace block under another name."""

import re

from kpsmigrate.changes import Edit, replace
from kpsmigrate.cpp.declarations import Declaration
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import Span, whole_word
from kpsmigrate.cpp.names import FullName, common_depth, written
from kpsmigrate.cpp.view import Block, View
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule

_CLOSING = re.compile(r"\};?(?:[ \t]*(?://[^\r\n]*|/\*[^\r\n]*?\*/))?")


def rename_in_place(rule: NameRule, namespace: Declaration) -> list[Edit]:
    view, body, word = namespace.view, namespace.body, namespace.name
    assert body
    in_comment = whole_word(word).finditer(view.source.text, *_closer(view, body))
    starts = [namespace.offset, *[match.start() for match in in_comment][-1:]]
    return [replace(start, start + len(word), rule.new[-1]) for start in starts]


def reopen(moves: Moves, rule: NameRule, namespace: Declaration) -> list[Edit] | None:
    """Enclosing blocks that the new name lacks are closed before the block and opened again after it.

    One that holds nothing else on a side needs neither there. None where they are not plain namespaces.
    """
    view, body = namespace.view, namespace.body
    assert body
    inside = head_of(view, body).scope or ()
    target = (*rule.new, *inside[len(rule.old) :])
    if body.parent and _scope(view, body.parent) == target and _is_plain(view, body):
        spans = [(head_of(view, body).start, body.open + 1), _closer(view, body)]
        return _fill(view, spans, [""], "")  # its members join the block around it
    blocks = [body]  # innermost first
    while (outer := blocks[-1].parent) and len(_scope(view, outer)) > common_depth(inside, target[:-1]):
        blocks.append(outer)
    is_plain = all(_is_plain(view, block) for block in blocks)
    if not outer or not is_plain or moves.renamed(rule.old[:-1]) != rule.old[:-1]:
        return None
    names = target[len(_scope(view, outer)) :]
    is_joined = any(len(head_of(view, block).names) > 1 for block in blocks)
    heads: list[FullName] = [names] if is_joined else [(name,) for name in names]
    style = _Style(view, body)
    return _opening(view, blocks, heads, style) + _closing(view, blocks, heads, style)


class _Style:
    """New lines are written as those of the block itself."""

    def __init__(self, view: View, body: Block) -> None:
        text = view.source.text
        head = head_of(view, body)
        self._before_brace = text[head.names[-1].end : body.open]
        closer = text[slice(*_closer(view, body))]
        named = re.fullmatch(r"(.*?)[\w:]*\b" + re.escape(head.names[-1].text) + r"\b(\W*)", closer)
        self._comment = named.groups() if named else None
        self.has_comment = named is not None
        line_start = text.rfind("\n", 0, head.start) + 1
        indent = text[line_start : head.start]
        newline = "\r\n" if text[line_start:].partition("\n")[0].endswith("\r") else "\n"
        self.break_ = " " if indent.strip() or "\n" not in text[body.open : body.close] else newline + indent
        self.closing_break = newline + indent * indent.isspace() if named else self.break_

    def opener(self, names: FullName) -> str:
        return f"namespace {written(names)}{self._before_brace}{{"

    def closer(self, names: FullName) -> str:
        return written(names).join(self._comment) if self._comment else "}"


def _opening(view: View, blocks: list[Block], heads: list[FullName], style: _Style) -> list[Edit]:
    count = 1
    while count < len(blocks) and _is_blank(
        view, blocks[count].open + 1, head_of(view, blocks[count - 1]).start
    ):
        count += 1
    spans = [(head_of(view, block).start, block.open + 1) for block in reversed(blocks[:count])]
    closed = "".join(style.closer(_names(view, block)) + style.closing_break for block in blocks[count:])
    texts = [style.opener(names) for names in heads]
    return _fill(view, spans, [closed + texts[0], *texts[1:]], style.break_)


def _closing(view: View, blocks: list[Block], heads: list[FullName], style: _Style) -> list[Edit]:
    count = 1
    while count < len(blocks) and _is_blank(view, blocks[count - 1].close + 1, blocks[count].close):
        count += 1
    spans = [_closer(view, block) for block in blocks[:count]]
    reopened = "".join(style.closing_break + style.opener(_names(view, b)) for b in reversed(blocks[count:]))
    texts = [style.closer(names) for names in reversed(heads)]
    renamed = []
    if not style.has_comment:  # a comment that names no namespace stays
        spans[0] = spans[0][0], spans[0][0] + 1
        old = written(tuple(name for block in reversed(blocks) for name in _names(view, block)))
        if count > 1 and (shared := whole_word(old).search(view.source.text, *spans[-1])):  # `}}  // a::b`
            spans[-1] = spans[-1][0], spans[-1][0] + 1
            renamed = [replace(*shared.span(), written(sum(heads, ())))]
    return _fill(view, spans, [*texts[:-1], texts[-1] + reopened], style.closing_break) + renamed


def _fill(view: View, spans: list[Span], texts: list[str], separator: str) -> list[Edit]:
    """One text for each span. Spare texts join the last, and spare spans go with the space before them."""
    last = len(spans) - 1
    texts = [*texts[:last], separator.join(texts[last:])]
    edits = []
    for (start, end), text in zip(spans, texts + [""] * len(spans), strict=False):
        before = view.source.text[max(0, start - 200) : start]
        edits.append(replace(start if text else start - len(before) + len(before.rstrip()), end, text))
    return edits


def _scope(view: View, block: Block) -> FullName:
    return head_of(view, block).scope or ()


def _names(view: View, block: Block) -> FullName:
    return tuple(name.text for name in head_of(view, block).names)


def _is_plain(view: View, block: Block) -> bool:
    head = head_of(view, block)
    if head.kind is not BlockKind.NAMESPACE or view.macro or block.open in view.macro_heads or not head.names:
        return False
    arms = view.source.conditionals.at
    is_bare = view.code[head.start : block.open].replace("::", " ").split() == [
        "namespace",
        *_names(view, block),
    ]
    return (
        is_bare
        and view.code[block.close : block.close + 1] == view.source.code[block.close : block.close + 1] == "}"
        and arms(block.open) == arms(block.close)
    )


def _is_blank(view: View, start: int, end: int) -> bool:
    return not view.code[start:end].strip(" \t\r\n;") and not view.source.has_directive(start, end)


def _closer(view: View, block: Block) -> Span:
    """The `}` with the comment after it."""
    match = _CLOSING.match(view.source.text, view.base + block.close)
    return match.span() if match else (0, 0)
