"""Statements as trees of labelled nodes, which the two sides of an example are compared by."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.precedence import POSTFIX, is_type, precedence_of
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Form, Term, plain_spelling
from kpsmigrate.learn.tokens import Tokens

LEAF, SEQUENCE, CALL, TEMPLATE, NEW = "leaf", "sequence", "call (", "call <", "prefix new"
DECLARATION = "declaration"  # a whole one, with its `;`
_BLOCKS = ("compound_statement", "field_declaration_list", "declaration_list", "enumerator_list")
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

    @property
    def allocates(self) -> bool:
        return any(node.label == NEW for node in self.walk())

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
        parts = _statement_around(term_at(variant, offset - variant.base))
        if not parts:
            return None
        span = variant.base + parts[0].start, variant.base + parts[-1].end
        if span not in self._read:
            first, end = self.tokens.touching(*span)
            self._read[span] = self._statement(parts) if end - first <= _MOST_TOKENS else None
        return self._read[span]

    def _statement(self, parts: Sequence[Term]) -> Node:
        tree, whole = self._sequence(parts), parts[0].parent
        is_declaration = whole and whole.type == "declaration" and len(whole.parts) == len(parts) + 1
        return self._node(DECLARATION, whole, whole, tree) if whole and is_declaration else tree

    def _node(self, label: str, first: Term, last: Term, *children: Node) -> Node:
        return Node(label, first.variant.base + first.start, last.variant.base + last.end, children, self)

    def _sequence(self, parts: Sequence[Term]) -> Node:
        """An initialiser stays comparable when the words before its `=` change."""
        equals = next((at for at in range(1, len(parts) - 1) if _is_token(parts[at], "=")), None)
        runs = (parts[:equals], parts[equals + 1 :]) if equals else ()
        children = list(map(self._sequence, runs) if runs else map(self._tree, parts))
        return self._node(SEQUENCE, parts[0], parts[-1], *children) if parts[1:] else children[0]

    def _tree(self, term: Term) -> Node:
        parts = term.parts
        if term.opener:
            return self._node(term.opener, term, term, *(self._tree(part) for part in parts if part.text))
        if not parts or plain_spelling(term) or term.type == "sized_type_specifier":
            return self._node(LEAF, term, term)
        if term.form not in (Form.EXPRESSION, Form.NAME) or term.type == "lambda_expression":
            return self._sequence(_without_semicolon(parts) or parts)
        if term.type == "new_expression" and len(parts) > 1:
            return self._node(NEW, term, term, self._postfix(parts[1:]))
        operands = [part for part in parts if part.form is not Form.TOKEN]
        if parts[0].form is Form.TOKEN or term.type == "cast_expression":
            return self._node(
                f"prefix {parts[0].opener or parts[0].text}", term, term, *map(self._tree, operands)
            )
        if precedence_of(term) < POSTFIX:
            operator = "".join(part.text for part in parts if part.form is Form.TOKEN)
            return self._node(f"binary {operator}", term, term, *map(self._tree, operands))
        return self._postfix(parts)

    def _postfix(self, parts: Sequence[Term]) -> Node:
        """`a.f<T>` is the member `a.f` with template arguments."""
        *before, last = parts
        if not before:
            return self._tree(last)
        if last.opener:
            return self._node(f"call {last.opener}", parts[0], last, self._postfix(before), self._tree(last))
        if last.form is Form.NAME and last.parts[-1].opener:
            return self._postfix([*before, *last.parts])
        if is_type(last) or before[0].form is Form.TOKEN:
            return self._sequence(parts)
        label = "member " + "".join(part.text for part in parts[1:])
        return self._node(label, parts[0], last, self._tree(parts[0]))


def _statement_around(term: Term) -> Sequence[Term]:
    """The parts of the statement between the blocks that it may have, and without its `;`."""
    for inner in term.lineage():
        outer = inner.parent
        if outer is None or outer.form is Form.EXPRESSION:
            continue
        blocks = [index for index, part in enumerate(outer.parts) if part.type in _BLOCKS]
        if blocks or outer.parent is None:
            first = max((index + 1 for index in blocks if index <= inner.first), default=0)
            parts = outer.parts[first : min((index for index in blocks if index >= first), default=None)]
            return _without_semicolon(
                parts[0].parts
                if len(parts) == 1 and parts[0].form in (Form.OTHER, Form.DECLARATION)
                else parts
            )
    return ()


def _without_semicolon(parts: Sequence[Term]) -> Sequence[Term]:
    return parts[:-1] if parts and _is_token(parts[-1], ";") else parts


def _is_token(term: Term, text: str) -> bool:
    return term.form is Form.TOKEN and term.text == text
