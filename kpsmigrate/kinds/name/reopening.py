"""The edits that open and close a namespace block under another name."""

import re

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.cpp.preprocess.lexer import Span, whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName, common_depth, written
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule


def rename_in_place(rule: NameRule, namespace: Declaration) -> list[Edit]:
    variant, body, word = namespace.variant, namespace.body, namespace.name
    assert body
    in_comment = whole_word(word).finditer(variant.source.text, *closer_of(variant, body))
    starts = [namespace.offset, *[match.start() for match in in_comment][-1:]]
    return [replace(start, start + len(word), rule.new[-1]) for start in starts]


def reopen(moves: Moves, rule: NameRule, namespace: Declaration) -> list[Edit] | None:
    """Enclosing blocks that the new name lacks are closed before the block and opened again after it.

    One that holds nothing else on a side needs neither there. None where they are not plain namespaces.
    """
    variant, body = namespace.variant, namespace.body
    assert body
    inside = head_of(variant, body).scope or ()
    target = (*rule.new, *inside[len(rule.old) :])
    if not _can_be_reopened(variant, body):
        return None
    if body.parent and _scope(variant, body.parent) == target and not _has_attributes(variant, body):
        spans = [(head_of(variant, body).start, body.open + 1), closer_of(variant, body)]
        return _fill(variant, spans, [""], "")  # its members join the block around it
    blocks = [body]  # innermost first
    while (outer := blocks[-1].parent) and len(_scope(variant, outer)) > common_depth(inside, target[:-1]):
        blocks.append(outer)
    is_plain = all(_can_be_reopened(variant, block) for block in blocks)
    if not outer or not is_plain or moves.renamed(rule.old[:-1]) != rule.old[:-1]:
        return None
    names = target[len(_scope(variant, outer)) :]
    is_joined = any(len(head_of(variant, block).names) > 1 for block in blocks)
    is_joined = is_joined and not _has_attributes(variant, body)  # `namespace a::b` can have none
    heads: list[FullName] = [names] if is_joined else [(name,) for name in names]
    style = _Style(variant, body)
    return _opening(variant, blocks, heads, style) + _closing(variant, blocks, heads, style)


class Style:
    """New lines are written as those of a block of the file, if it has one."""

    def __init__(self, variant: Variant, body: Block | None) -> None:
        self._before_brace, self._comment = " ", None
        if body is not None:
            text = variant.source.text
            head = text[head_of(variant, body).start : body.open]
            self._before_brace = head[len(head.rstrip()) :]
            name = re.escape(head_of(variant, body).names[-1].text)
            named = re.fullmatch(rf"(.*?)[\w:]*\b{name}\b(\W*)", text[slice(*closer_of(variant, body))])
            self._comment = named.groups() if named else None

    def opener(self, names: FullName) -> str:
        return f"namespace {written(names)}{self._before_brace}{{"

    def closer(self, names: FullName) -> str:
        return written(names).join(self._comment) if self._comment else "}"


class _Style(Style):
    def __init__(self, variant: Variant, body: Block) -> None:
        super().__init__(variant, body)
        text, start = variant.source.text, head_of(variant, body).start
        line_start = text.rfind("\n", 0, start) + 1
        indent = text[line_start:start]
        newline = "\r\n" if text[line_start:].partition("\n")[0].endswith("\r") else "\n"
        self.has_comment = self._comment is not None
        self.break_ = " " if indent.strip() or "\n" not in text[body.open : body.close] else newline + indent
        own_line = newline + indent if indent.isspace() else newline
        self.closing_break = own_line if self.has_comment else self.break_


def _opening(variant: Variant, blocks: list[Block], heads: list[FullName], style: _Style) -> list[Edit]:
    count = 1
    while count < len(blocks) and is_blank(
        variant, blocks[count].open + 1, head_of(variant, blocks[count - 1]).start
    ):
        count += 1
    spans = [(head_of(variant, block).start, block.open + 1) for block in reversed(blocks[:count])]
    closed = "".join(style.closer(_names(variant, block)) + style.closing_break for block in blocks[count:])
    texts = [*map(style.opener, heads[:-1]), _opener_with(variant, blocks[0], heads[-1])]
    return _fill(variant, spans, [closed + texts[0], *texts[1:]], style.break_)


def _closing(variant: Variant, blocks: list[Block], heads: list[FullName], style: _Style) -> list[Edit]:
    count = 1
    while count < len(blocks) and is_blank(variant, blocks[count - 1].close + 1, blocks[count].close):
        count += 1
    spans = [closer_of(variant, block) for block in blocks[:count]]
    reopened = "".join(
        style.closing_break + _opener_with(variant, b, _names(variant, b)) for b in reversed(blocks[count:])
    )
    texts = [style.closer(names) for names in reversed(heads)]
    renamed = []
    if not style.has_comment:  # a comment that names no namespace stays
        spans[0] = spans[0][0], spans[0][0] + 1
        old = written(tuple(name for block in reversed(blocks) for name in _names(variant, block)))
        if count > 1 and (shared := whole_word(old).search(variant.source.text, *spans[-1])):  # `}}  // a::b`
            spans[-1] = spans[-1][0], spans[-1][0] + 1
            renamed = [replace(*shared.span(), written(sum(heads, ())))]
    return _fill(variant, spans, [*texts[:-1], texts[-1] + reopened], style.closing_break) + renamed


def _fill(variant: Variant, spans: list[Span], texts: list[str], separator: str) -> list[Edit]:
    """One text for each span. Spare texts join the last, and spare spans go with the space before them."""
    last = len(spans) - 1
    texts = [*texts[:last], separator.join(texts[last:])]
    edits = []
    for (start, end), text in zip(spans, texts + [""] * len(spans), strict=False):
        before = variant.source.text[max(0, start - 200) : start]
        edits.append(replace(start if text else start - len(before) + len(before.rstrip()), end, text))
    return edits


def _scope(variant: Variant, block: Block) -> FullName:
    return head_of(variant, block).scope or ()


def _names(variant: Variant, block: Block) -> FullName:
    return tuple(name.text for name in head_of(variant, block).names)


def _can_be_reopened(variant: Variant, block: Block) -> bool:
    head, arms = head_of(variant, block), variant.source.conditionals.at
    if head.kind is not BlockKind.NAMESPACE or not head.names or head.inline:
        return False
    is_in_file = not variant.macro and block.open not in variant.macro_heads
    return (
        is_in_file
        and variant.code[block.close : block.close + 1] == "}"
        and variant.source.code[block.close] == "}"
        and arms(head.start) == arms(block.open) == arms(block.close)
    )


def _has_attributes(variant: Variant, block: Block) -> bool:
    head = head_of(variant, block)
    before, after = variant.previous_token(head.names[0].start)[0], variant.next_token(head.names[-1].end)[0]
    return (before, after) != ("namespace", "{")


def _opener_with(variant: Variant, block: Block, names: FullName) -> str:
    """A block's own opener, with its attributes, under another name."""
    text, head = variant.source.text, head_of(variant, block)
    return text[head.start : head.names[0].start] + written(names) + text[head.names[-1].end : block.open + 1]


def is_blank(variant: Variant, start: int, end: int) -> bool:
    return not variant.code[start:end].strip(" \t\r\n;") and not variant.source.has_directive(start, end)


def closer_of(variant: Variant, block: Block) -> Span:
    """The `}` with the comment after it."""
    source, start = variant.source, variant.base + block.close
    if not source.text.startswith("}", start):
        return 0, 0
    return start, end_of_comment(source, start + (2 if source.text.startswith("};", start) else 1))


def end_of_comment(source: SourceFile, end: int) -> int:
    """The end of the comment that follows some code on its line, or else of the code."""
    line_end = source.text.find("\n", end)
    rest = source.text[end : line_end if line_end >= 0 else len(source.text)]
    comment = source.comment_at(end + len(rest) - len(rest.lstrip())) if rest.strip() else None
    return end + len(source.text[end : comment[1]].rstrip("\r")) if comment else end
