"""The nodes of a variant's syntax tree. Their types and fields are those of tree-sitter-cpp."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter

from kpsmigrate.cpp.preprocess.variant import Variant

if TYPE_CHECKING:
    from kpsmigrate.cpp.syntax.tree import Run


class Node:
    """`start` and `end` are positions in the variant. Walking up or down parses what it comes to."""

    __slots__ = ("_parent", "_raw", "end", "run", "start", "type")

    def __init__(self, run: Run, raw: tree_sitter.Node, parent: Node | None = None) -> None:
        self.run = run
        self._raw = raw
        self._parent = parent
        self.start, self.end = run.parse.offsets.span_backward(*raw.byte_range)
        self.type = raw.type
        if self.type == "return_statement" and run.variant.next_token(self.start)[0] != "return":
            self.type = "expression_statement"  # the keyword stands in, to rule out a declaration

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._raw == other._raw

    def __hash__(self) -> int:
        return hash(self._raw)

    def __repr__(self) -> str:
        return f"{self.type}({' '.join(map(repr, self.children)) or self.text})"

    @property
    def variant(self) -> Variant:
        return self.run.variant

    @property
    def text(self) -> str:
        """Its code, in which comments and the insides of literals are blank."""
        return self.run.variant.code[self.start : self.end]

    @property
    def is_named(self) -> bool:
        """False for punctuation and most keywords."""
        return self._raw.is_named

    @property
    def is_top(self) -> bool:
        """Whether it stands directly in the block, list or macro argument that was parsed."""
        return self._parent is None and self.run.is_surrounding(self._raw.parent)

    @property
    def parent(self) -> Node | None:
        """None at the top of a file or macro body, and in the arguments of a macro that was blanked."""
        if self._parent is None:
            raw = self._raw.parent
            if raw is None or self.run.is_surrounding(raw):
                return self.run.outer
            self._parent = Node(self.run, raw)
        return self._parent

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    @property
    def children(self) -> list[Node]:
        """The named ones."""
        if self.start in self.run.parse.hidden and self._raw.child_count and self._is_brackets():
            return [node for run in self.run.inside(self.start) for node in run.nodes]
        return self._shown(self._raw.named_children)

    @property
    def parts(self) -> list[Node]:
        """Its children with the punctuation and keywords between them."""
        marks = self._shown([raw for raw in self._raw.children if not raw.is_named])
        return sorted(marks + self.children, key=lambda node: node.start)

    def field(self, name: str) -> Node | None:
        raw = self._raw.child_by_field_name(name)
        node = Node(self.run, raw, self) if raw else None
        return node if node and node.start < node.end else None

    def fields(self, name: str) -> list[Node]:
        return self._shown(self._raw.children_by_field_name(name))

    def has(self, name: str, child: Node) -> bool:
        """Whether a child is in one of its fields."""
        return child._raw in self._raw.children_by_field_name(name)

    def child(self, *types: str) -> Node | None:
        """The first child of one of these types."""
        return next((child for child in self.children if child.type in types), None)

    def descendants(self) -> Iterator[Node]:
        """Itself and all named nodes below it, in the order of the code."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def token_nearby(self, byte: int) -> Node | None:
        """The token at a byte of the tree, if it is below this node or below a parent that it has met."""
        node: Node | None = self
        while node and not node._raw.start_byte <= byte < node._raw.end_byte:
            node = node._parent
        while node and node._raw.child_count:
            raw = node._raw.first_child_for_byte(byte)
            node = Node(self.run, raw, node) if raw and raw.start_byte <= byte else None
        return node

    def _is_brackets(self) -> bool:
        first = self._raw.child(0)
        return first is not None and first.type in ("(", "{")

    def _shown(self, raws: list[tree_sitter.Node]) -> list[Node]:
        """Nodes that only stand-ins make up have no width."""
        nodes = (Node(self.run, raw, self) for raw in raws)
        return [node for node in nodes if node.start < node.end]
