"""Cutting a block into runs of whole statements, by its semicolons and braces alone.

A cut is made only where a statement surely ends. Two statements in one run cost nothing but time.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_word, word_set
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Block, Variant

CLASS_KEYS = frozenset(("class", "struct", "union", "enum"))
_STOP = re.compile("[;{]")
_BRACKET_OR_END = re.compile(r"[(){}\[\];]")
_CUTS: Memo[Block, list[int]] = Memo()
_HAS_STATEMENTS: Memo[Block, bool] = Memo()


def has_statements(variant: Variant, block: Block) -> bool:
    """Such a block is parsed apart from its head. Lists and empty bodies are parsed with it."""
    known = variant.memos[_HAS_STATEMENTS]
    if block not in known:
        is_bare = variant.code.find(";", block.open + 1, block.close) < 0 and not _is_namespace(
            variant, block
        )
        known[block] = not is_bare or block.close == len(variant.code) or block.open in variant.macro_heads
    return known[block]


def _is_namespace(variant: Variant, block: Block) -> bool:
    """One that holds only macros must not pass for an initialiser."""
    head = text_before(variant, block)
    return "namespace" in head and "namespace" in word_set(head)


def text_before(variant: Variant, block: Block) -> str:
    """The code of its statement up to its `{`. The root block has none."""
    return variant.code[variant.statement_start(block.open) : block.open] if block.parent else ""


def statement_block(variant: Variant, position: int) -> Block:
    """The innermost block with statements around a position. Its braces are outside it."""
    block = variant.block_at(position)
    while block.parent and (position == block.close or not has_statements(variant, block)):
        block = block.parent
    return block


def inner_blocks(variant: Variant, start: int, end: int) -> Iterator[Block]:
    """The outermost blocks with statements in a span."""
    while (start := variant.code.find("{", start, end)) >= 0:
        block = variant.block_at(start + 1)
        if has_statements(variant, block):
            yield block
        start = block.close


def run_at(variant: Variant, block: Block, position: int) -> Span:
    cuts = variant.memos[_CUTS].setdefault(block, [block.open + 1])
    while len(cuts) == 1 or cuts[-1] <= position < block.close:
        cuts.append(_next_cut(variant, cuts[-1], block.close))
    index = min(bisect_right(cuts, position, 1), len(cuts) - 1)
    return cuts[index - 1], cuts[index]


def runs_in(variant: Variant, block: Block) -> Iterator[Span]:
    position = block.open + 1
    while variant.next_token(position)[1] < block.close:
        start, position = run_at(variant, block, position)
        yield start, position


def list_items(variant: Variant, opening: int) -> Iterator[Span]:
    """The arguments of a macro, with those together that may share template brackets or braces."""
    spans = argument_spans(variant, opening)
    depths = list(accumulate((_depth_change(variant.code[start:end]) for start, end in spans), initial=0))
    first = 0
    while first < len(spans):
        closers = (last for last in range(first, len(spans)) if depths[last + 1] <= depths[first])
        last = next(closers, first) if depths[-1] <= depths[first] else first
        if variant.code[spans[first][0] : spans[last][1]].strip():
            yield spans[first][0], spans[last][1]
        first = last + 1


def _depth_change(code: str) -> int:
    marks = code.replace("->", "").replace("<<", "").replace("<=", "").replace(">=", "")
    return sum(map(marks.count, "<{")) - sum(map(marks.count, ">}"))


def _next_cut(variant: Variant, start: int, limit: int) -> int:
    code, position, depth = variant.code, start, 0
    while stop := _STOP.search(code, position, limit):
        head = code[position : stop.start()]
        depth += head.count("(") - head.count(")")
        is_block = stop[0] == "{"
        position = min(variant.closing(stop.start()) + 1, limit) if is_block else stop.end()
        if depth > 0:
            continue
        if not is_block and (body := _old_style_body(variant, head, position, limit)) >= 0:
            return min(variant.closing(body) + 1, limit)
        following = variant.next_token(position)[0]
        if following in ("else", "catch", "noexcept") or (
            following == "while" and "do" in word_set(code[start:position])
        ):
            continue
        if not is_block or ((is_word(following) or following == "~") and not _may_go_on(head)):
            return position
    return limit


def _old_style_body(variant: Variant, head: str, position: int, limit: int) -> int:
    """The `{` of `int f(a) int a; {`, from the text before its first `;`. Else -1."""
    if (
        limit < len(variant.code)
        or not variant.source.path.endswith(".c")
        or not head.partition(")")[2].strip()
    ):
        return -1
    body = variant.code.find("{", position)
    return body if body >= 0 and variant.previous_token(body)[0] == ";" else -1


def _may_go_on(head: str) -> bool:
    """Whether a word after the block may belong to its statement, as in `struct S {} s;`."""
    words = word_set(head.partition("(")[0])
    if "->" not in (last := head.rpartition(")")[2]):  # macros may come first, as in `F(a) struct S {} s;`
        words |= word_set(last)
    is_function_template = "template" in words and head.rstrip().endswith((")", "const"))
    return "requires" in head or not (is_function_template or words.isdisjoint(CLASS_KEYS))


def simple_statement_end(variant: Variant, position: int) -> int:
    """The next `;` at this depth, else the bracket that closes around `position`."""
    while (stop := _BRACKET_OR_END.search(variant.code, position)) and stop[0] in "([{":
        position = variant.closing(stop.start()) + 1
    return stop.start() if stop else len(variant.code)
