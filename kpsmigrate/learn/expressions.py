"""Statements as trees, grouped the way that the pattern kind reads them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.skeleton import simple_statement_end
from kpsmigrate.kinds.pattern import precedence as roles
from kpsmigrate.kinds.pattern.items import Item
from kpsmigrate.kinds.pattern.levels import Level, Reader
from kpsmigrate.learn.tokens import Tokens

LEAF, SEQUENCE, CALL, TEMPLATE, NEW = "leaf", "sequence", "call (", "call <", "prefix new"
CALLS = (CALL, TEMPLATE, "call <<<")
_MOST_TOKENS = 400  # in a statement; a longer one is a table, or holds a whole function


@dataclass(eq=False)
class Node:
    """A group's label is its opening bracket, and its children are its arguments."""

    label: str
    start: int  # offsets in the file
    end: int
    children: tuple[Node, ...]
    reader: StatementReader

    @cached_property
    def key(self) -> tuple[str, ...]:
        """Equal for the same code, however its names are qualified: that is no matter for a pattern."""
        return self.reader.key(self.start, self.end)

    @property
    def is_group(self) -> bool:
        return self.label in ("(", "<", "[", "{", "<<<")

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


class StatementReader:
    """`renamed` holds, by index, what other rules make of tokens."""

    def __init__(self, source: SourceFile, tokens: Tokens, renamed: Mapping[int, str]) -> None:
        self.source = source
        self.tokens = tokens
        self._renamed = renamed
        self._read: dict[tuple[int, int], Node | None] = {}

    def key(self, start: int, end: int) -> tuple[str, ...]:
        texts = self.tokens.unqualified
        return tuple(self._renamed.get(at, texts[at]) for at in range(*self.tokens.touching(start, end)))

    def around(self, index: int) -> Node | None:
        """The statement that holds a token, without the block that it may head."""
        offset = self.tokens.starts[min(index, len(self.tokens) - 1)]
        variant = next(iter(self.source.variants_at(offset)), None)
        if variant is None:
            return None
        position = offset - variant.base
        while (opening := variant.enclosing(position)) >= 0 and variant.code[opening] != "{":
            position = opening
        start = variant.statement_start(position)
        if (variant.base, start) not in self._read:
            level = Reader(variant).level("{", (start, simple_statement_end(variant, position)))
            blocks = (
                at for at, item in enumerate(level.items) if item.text == "{" and item.role is roles.BREAK
            )
            end = next(blocks, len(level.items))
            span = (
                self.tokens.touching(*(variant.base + at for at in level.extent(0, end))) if end else (0, 0)
            )
            is_readable = 0 < span[1] - span[0] <= _MOST_TOKENS
            self._read[variant.base, start] = self._run(level, 0, end) if is_readable else None
        return self._read[variant.base, start]

    def _node(self, label: str, level: Level, first: int, end: int, *children: Node) -> Node:
        start, stop = level.extent(first, end)
        return Node(label, level.variant.base + start, level.variant.base + stop, children, self)

    def _run(self, level: Level, first: int, end: int) -> Node:
        items = level.items
        if end - first == 1:
            return self._group(level, first) if items[first].inner else self._node(LEAF, level, first, end)
        cuts = [at for at in range(first + 1, end) if _is_cut(items[at - 1], items[at])]
        if cuts:
            parts = (self._run(level, *run) for run in zip([first, *cuts], [*cuts, end], strict=True))
            return self._node(SEQUENCE, level, first, end, *parts)
        operators = [
            at for at in range(first + 1, end - 1) if roles.BINARY.get(items[at].text) is items[at].role
        ]
        if operators:
            return self._binary(level, first, end, operators)
        if items[first].role.starts and not items[first].role.ends and items[first].role is not roles.ROOT:
            head = [self._group(level, first)] if items[first].inner else []
            return self._node(
                f"prefix {items[first].text}", level, first, end, *head, self._run(level, first + 1, end)
            )
        return self._postfix(level, first, end)

    def _binary(self, level: Level, first: int, end: int, operators: list[int]) -> Node:
        items = level.items
        least = min(items[at].role.precedence for at in operators)
        loosest = [at for at in operators if items[at].role.precedence == least]
        at = loosest[0 if least == roles.ASSIGNMENT else -1]
        middle = [self._group(level, at)] if items[at].inner else []
        sides = self._run(level, first, at), *middle, self._run(level, at + 1, end)
        return self._node(f"binary {items[at].text}", level, first, end, *sides)

    def _postfix(self, level: Level, first: int, end: int) -> Node:
        items, last = level.items, level.items[end - 1]
        if last.inner:
            parts = self._run(level, first, end - 1), self._group(level, end - 1)
            return self._node(f"call {last.text}", level, first, end, *parts)
        is_plain = all(not item.inner and item.text not in (".", "->") for item in items[first:end])
        if (is_plain and last.role is roles.TAIL) or (last.role is roles.OPERAND and is_plain):
            return self._node(LEAF, level, first, end)
        size = 2 if last.role is roles.TAIL and end - first > 2 else 1
        label = "member " + "".join(item.text for item in items[end - size : end])
        return self._node(label, level, first, end, self._run(level, first, end - size))

    def _group(self, level: Level, index: int) -> Node:
        inner = level.inside(level.items[index])
        runs = [(0, len(inner.items))] if inner.has_statements else inner.arguments
        children = (self._run(inner, *run) for run in runs if run[0] < run[1])
        return self._node(level.items[index].text, level, index, index + 1, *children)


def _is_cut(left: Item, right: Item) -> bool:
    """Between the parts of something that is no expression, such as `return x` and `int x`."""
    return right.apart or roles.NO_EXPRESSION in (left.role.precedence, right.role.precedence)
