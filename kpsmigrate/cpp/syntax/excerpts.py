"""The part of a run that the parser is shown, and the text that may stand in for pieces of it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import Token, tokens, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.skeleton import inner_blocks

BEFORE_OPERAND = frozenset(
    "return case throw new delete sizeof else do and or not xor co_return co_yield co_await operator".split()  # noqa: SIM905
)
_CONTROL_HEADS = ("if", "for", "while", "switch", "constexpr")
_NONE = Token(-1, "")


class StandIn(NamedTuple):
    """Text in place of a span of code. Where the span is the inside of brackets, that is parsed apart."""

    start: int
    end: int
    text: str = ""
    hides: bool = False


def insertion(position: int, text: str) -> StandIn:
    return StandIn(position, position, text)


def overwriting(start: int, end: int, text: str = "") -> StandIn:
    """One that is padded with spaces, so that no offset moves."""
    return StandIn(start, end, text.ljust(end - start))


class Excerpt:
    """A span of code without the insides of its blocks."""

    def __init__(self, variant: Variant, start: int, end: int) -> None:
        self.variant, self.start, self.end = variant, start, end
        self.blocks: list[Span] = [
            (each.open + 1, min(each.close, end)) for each in inner_blocks(variant, start, end)
        ]
        edges = [start, *(edge for block in self.blocks for edge in block), end]
        self._shown = list(zip(edges[::2], edges[1::2], strict=True))
        self.text = "".join(variant.code[first:last] for first, last in self._shown)
        self.words = word_set(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for span in self._shown for token in tokens(self.variant.code, *span)]

    def neighbours(self) -> Iterator[tuple[Token, Token, Token]]:
        """Each token with the one before and the one after it."""
        padded = [_NONE, *self.tokens, _NONE]
        return zip(padded, padded[1:], padded[2:], strict=False)

    def token_before(self, token: Token) -> str:
        return self.variant.previous_token(token.start)[0]

    def after_brackets(self, opening: int) -> str:
        return self.variant.next_token(self.variant.closing(opening) + 1)[0]

    def is_unbraced_body(self, first: Token) -> bool:
        """Whether a token starts the statement after `if (a)`, `else` or the like."""
        variant = self.variant
        before, at = variant.previous_token(first.start)
        if before == ")":
            return variant.previous_token(max(variant.opening(at), 0))[0] in _CONTROL_HEADS
        return before in ("else", "do")
