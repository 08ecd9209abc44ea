"""The items directly inside one group, and which runs of them are expressions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from kpsmigrate.cpp.preprocess.lexer import Span, is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.skeleton import simple_statement_end
from kpsmigrate.kinds.pattern.angles import AngleReader
from kpsmigrate.kinds.pattern.items import CLOSERS, LAMBDA_HEAD, Item, bracketed_items, with_conditionals
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, COMMA, NAME, NO_EXPRESSION
from kpsmigrate.kinds.pattern.roles import RoleReader


class Reader:
    """Reads the levels of one variant, each once."""

    def __init__(self, variant: Variant, templates: Collection[str] = ()) -> None:
        self.variant = variant
        self.templates = templates
        self._levels: dict[tuple[str, Span], Level] = {}
        self._statements: dict[int, Span] = {}  # the last that was read in each block
        self._closing = cache(variant.closing)

    def level(self, opener: str, span: Span) -> Level:
        if (opener, span) not in self._levels:
            self._levels[opener, span] = Level(self, opener, span)
        return self._levels[opener, span]

    @cached_property
    def top(self) -> Level:
        return self.level("", (0, len(self.variant.code)))

    def locate(self, position: int, whole_blocks: bool = False) -> tuple[Level, int] | None:
        """The level and the index of the item that starts at a position."""
        level = self._around(position, whole_blocks)
        while (index := bisect_right(level.starts, position) - 1) >= 0:
            item = level.items[index]
            if item.start == position and item.text != LAMBDA_HEAD:
                return level, index
            if not item.inner or position >= item.end:
                break
            level = level.inside(item)
        return None

    def _around(self, position: int, whole_blocks: bool) -> Level:
        variant = self.variant
        opening = variant.enclosing(position)
        opener = variant.code[opening] if opening >= 0 else ""
        if whole_blocks or opener in ("(", "[") or (variant.macro and not opener):
            return self.level(opener, (opening + 1, self._closing(opening))) if opener else self.top
        start, end = self._statements.get(opening, (0, 0))
        if not start <= position < end:
            self._statements[opening] = _between_semicolons(variant, position, opening + 1)
        return self.level(opener, self._statements[opening])


def _between_semicolons(variant: Variant, position: int, first: int) -> Span:
    """No expression reaches past these, so the rest of a block need not be read."""
    start = variant.statement_start(position)
    while start > first and variant.code[start - 1] == "}":
        start = variant.statement_start(max(variant.opening(start - 1), 0))
    end = simple_statement_end(variant, position)
    return start, end + variant.code.startswith(";", end)


class Level:
    def __init__(self, reader: Reader, opener: str, span: Span) -> None:
        self.reader = reader
        self.variant = variant = reader.variant
        self.opener = opener
        self.span = span
        items = AngleReader(variant, reader.templates).group(bracketed_items(variant, *span))
        self.items = with_conditionals(items)
        RoleReader(variant, self.items, opener == LAMBDA_HEAD).assign()

    def inside(self, group: Item) -> Level:
        assert group.inner
        return self.reader.level(group.text, group.inner)

    def descendants(self) -> Iterator[Level]:
        """This level and all inside it."""
        yield self
        for item in self.items:
            if item.inner:
                yield from self.inside(item).descendants()

    @cached_property
    def starts(self) -> list[int]:
        return [item.start for item in self.items]

    @cached_property
    def arguments(self) -> list[Span]:
        """The runs of items between commas."""
        commas = [index for index, item in enumerate(self.items) if item.text == ","]
        bounds = zip([-1, *commas], [*commas, len(self.items)], strict=True)
        return [(comma + 1, end) for comma, end in bounds] if self.items else []

    @cached_property
    def has_statements(self) -> bool:
        return any(item.text in (";", "return") for item in self.items)

    @property
    def is_closed(self) -> bool:
        return self.opener not in CLOSERS or self.variant.code.startswith(CLOSERS[self.opener], self.span[1])

    @cached_property
    def callee(self) -> str:
        """The token before the bracket."""
        return self.variant.previous_token(self.span[0] - 1)[0] if self.opener == "(" else ""

    @cached_property
    def _edge(self) -> int:
        """In a list, a comma operator needs parentheses."""
        if self.opener == "(":
            is_list = is_identifier(self.callee) or self.callee in (">", ")", "]", "}")
        else:
            is_list = self.opener not in ("", "?") and not self.has_statements
        return ASSIGNMENT if is_list else COMMA

    def text_at(self, index: int) -> str:
        return self.items[index].text if 0 <= index < len(self.items) else ""

    def demand(self, first: int, end: int) -> int:
        """The least precedence that can stand in the place of some items."""
        left = self.items[first - 1].role.right if first else self._edge
        right = self.items[end].role.left if end < len(self.items) else self._edge
        return max(left, right)

    def precedence(self, first: int, end: int) -> int:
        items = self.items[first:end]
        if not items or not items[0].role.starts or not items[-1].role.ends:
            return NO_EXPRESSION
        if any(item.apart for item in items[1:]):
            return NO_EXPRESSION
        return min(NAME, *(item.role.precedence for item in items))

    def is_operand(self, first: int, end: int) -> bool:
        """Whether some items are an expression or a type of their own: `b * c` is, in `a + b * c`."""
        return self.precedence(first, end) >= max(self.demand(first, end), COMMA)

    def extent(self, first: int, end: int) -> Span:
        """Where some items are in the variant."""
        return self.items[first].start, self.items[end - 1].end
