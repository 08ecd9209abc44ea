"""Which token of a new file each token of the old one became."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.learn.tokens import STATEMENT_ENDS, Tokens, is_name

_MOST_CELLS = 3_000_000_000  # of the table that aligns two stretches; larger ones count as one difference
_SURROUNDINGS = 4  # tokens on each side
_LEAST_ANCHOR = 3  # tokens; a lone `}` matches anywhere


class Difference(NamedTuple):
    """Token indexes."""

    old_first: int
    old_end: int
    new_first: int
    new_end: int


class Alignment:
    """Names are matched by their last word, so that one which moves keeps its place."""

    def __init__(self, old: Tokens, new: Tokens) -> None:
        self.old = old
        self.new = new
        self.partners = [-1] * len(old)  # the new index of each old token that is matched
        self.differences: list[Difference] = []
        done = (0, 0)
        for old_first, new_first, size in (*self._matches(), (len(old), len(new), 0)):
            if done != (old_first, new_first):
                self.differences.append(Difference(done[0], old_first, done[1], new_first))
            self._match(old_first, new_first, size)
            done = (old_first + size, new_first + size)

    def _match(self, old_first: int, new_first: int, size: int) -> None:
        self.partners[old_first : old_first + size] = range(new_first, new_first + size)
        old, new = self.old.texts[old_first : old_first + size], self.new.texts[new_first : new_first + size]
        for step in range(size) if old != new else ():
            if old[step] != new[step]:
                at, new_at = old_first + step, new_first + step
                self.differences.append(Difference(at, at + 1, new_at, new_at + 1))

    def _matches(self) -> Iterator[tuple[int, int, int]]:
        """Whole statements first, since that is quick, and then the tokens between them."""
        numbers: dict[tuple[str, ...], int] = {}
        (old_bounds, old), (new_bounds, new) = (_statements(side, numbers) for side in (self.old, self.new))
        blocks = Indel.editops(old, new).as_matching_blocks() if len(old) * len(new) < _MOST_CELLS else []
        old_done = new_done = 0
        for block in blocks:
            old_first, new_first = old_bounds[block.a], new_bounds[block.b]
            size = old_bounds[block.a + block.size] - old_first
            if size >= _LEAST_ANCHOR:
                yield from self._token_matches((old_done, old_first), (new_done, new_first))
                yield old_first, new_first, size
                old_done, new_done = old_first + size, new_first + size
        yield from self._token_matches((old_done, len(self.old)), (new_done, len(self.new)))

    def _token_matches(self, old_span: Span, new_span: Span) -> Iterator[tuple[int, int, int]]:
        old, new = self.old.unqualified[slice(*old_span)], self.new.unqualified[slice(*new_span)]
        if old and new and len(old) * len(new) < _MOST_CELLS:
            for block in Levenshtein.editops(old, new).as_matching_blocks():
                if block.size:
                    yield old_span[0] + block.a, new_span[0] + block.b, block.size

    def swaps(self) -> Iterator[tuple[int, int]]:
        """The indexes of names that took each other's place in code that otherwise stayed."""
        old, new = self.old.texts, self.new.texts
        for old_first, old_end, new_first, new_end in self.differences:
            if old_end - old_first == new_end - new_first <= 2 and self.is_settled(old_first, old_end):
                pairs = list(zip(range(old_first, old_end), range(new_first, new_end), strict=True))
                if all(is_name(old[at]) and is_name(new[new_at]) for at, new_at in pairs):
                    yield from pairs

    def is_settled(self, first: int, end: int) -> bool:
        """Whether the code around some old tokens stayed. In rewritten code, tokens match by chance."""
        around = (
            self.partners[max(first - _SURROUNDINGS, 0) : first] + self.partners[end : end + _SURROUNDINGS]
        )
        matched = [partner for partner in around if partner >= 0]
        return len(matched) >= len(around) - 2 and (
            not matched or matched[-1] - matched[0] <= 2 * (end - first) + 6 * _SURROUNDINGS
        )

    def is_intact(self, first: int, end: int) -> bool:
        partners = self.partners[first:end]
        start = partners[0] if partners else -1
        return (
            start >= 0
            and partners == list(range(start, start + len(partners)))
            and self.old.texts[first:end] == self.new.texts[start : start + len(partners)]
        )

    def window(self, first: int, end: int) -> Span:
        """The new tokens between the partners of the nearest matched tokens around some old ones."""
        partners = self.partners
        before = next((partners[at] for at in range(first - 1, -1, -1) if partners[at] >= 0), -1)
        after = next((partners[at] for at in range(end, len(partners)) if partners[at] >= 0), len(self.new))
        return before + 1, after


def _statements(tokens: Tokens, numbers: dict[tuple[str, ...], int]) -> tuple[list[int], list[int]]:
    """Where each starts, and a number that equal ones share."""
    texts = tokens.unqualified
    bounds = [0, *(index for index, text in enumerate(texts[:-1], 1) if text in STATEMENT_ENDS), len(texts)]
    return bounds, [numbers.setdefault(tuple(texts[a:b]), len(numbers)) for a, b in pairwise(bounds)]
