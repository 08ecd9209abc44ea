"""The places where one name took another's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.naming import Mention, mention_at
from kpsmigrate.learn.tokens import Tokens, is_respelling, last_word

_MOST_LOOKUPS = 16  # for one pair of spellings
_MOST_KEPT = 3  # for each that is swapped


class Swap(NamedTuple):
    example: Example
    old_index: int
    new_index: int

    @property
    def old(self) -> Mention | None:
        tokens = self.example.alignment.old
        return mention_at(self.example.old, tokens.ends[self.old_index], tokens.texts[self.old_index])

    @property
    def new(self) -> Mention | None:
        tokens = self.example.alignment.new
        return mention_at(self.example.new, tokens.ends[self.new_index], tokens.texts[self.new_index])

    @property
    def is_in_directive(self) -> bool:
        return self.example.old.directive_at(self.example.alignment.old.starts[self.old_index]) is not None

    @property
    def is_last_change(self) -> bool:
        """Whether the rest of its statement stayed, such as the parameters after a function's name."""
        alignment = self.example.alignment
        return alignment.is_intact(self.old_index + 1, alignment.old.statement_around(self.old_index)[1])

    def statement(self, name: str) -> str:
        """The old statement on one line, with `name` in the place of the one that was swapped."""
        tokens, index = self.example.alignment.old, self.old_index
        first, end = tokens.statement_around(index)
        whole, head = tokens.spelled(first, end), tokens.spelled(first, index + 1)
        return (
            head.removesuffix(tokens.texts[index])
            + name
            + whole[len(head) :]
            + ("}" if whole.endswith("{") else "")
        )


Swaps = dict[tuple[str, str], list[Swap]]  # by the old and the new spelling


def find_swaps(examples: Examples) -> Swaps:
    swaps = defaultdict(list)
    for example in examples.files.values():
        alignment = example.alignment
        for old, new in alignment.swaps():
            swaps[alignment.old.texts[old], alignment.new.texts[new]].append(Swap(example, old, new))
    return _without_rare(examples, swaps) if examples.are_many else swaps


def _without_rare(examples: Examples, swaps: Swaps) -> Swaps:
    """A qualified name that is far more often kept than swapped gives no rule, and is slow to try."""
    spelled = Counter(
        text for example in examples.files.values() for text in example.alignment.new.texts if "::" in text
    )
    swapped: Counter[str] = Counter()
    for (old, _), found in swaps.items():
        swapped[old] += len(found)
    return {pair: found for pair, found in swaps.items() if spelled[pair[0]] <= _MOST_KEPT * swapped[pair[0]]}


def by_last_words(swaps: Swaps) -> Swaps:
    grouped: Swaps = defaultdict(list)
    for (old, new), found in swaps.items():
        grouped[last_word(old), last_word(new)] += found
    return grouped


def is_thorough(examples: Examples, swaps: list[Swap]) -> bool:
    """Whether a word is respelled, or replaced several times, until the code of these files lacks it."""
    alignment = swaps[0].example.alignment
    old, new = alignment.old.unqualified[swaps[0].old_index], alignment.new.unqualified[swaps[0].new_index]
    sides = [each.alignment for each in {swap.example for swap in swaps}]
    if examples.are_very_many or examples.is_bare or any(old in each.new.unqualified for each in sides):
        return False
    return is_respelling(old, new) or (
        len(swaps) > 1 and all(new not in each.old.unqualified for each in sides)
    )


def spread(swaps: list[Swap]) -> list[Swap]:
    """One of each file, where a spelling mostly means one thing. Lookup is slow inside macros."""
    firsts: dict[Example, Swap] = {}
    for swap in sorted(swaps, key=lambda swap: swap.is_in_directive):
        firsts.setdefault(swap.example, swap)
    plain = [swap for swap in firsts.values() if not swap.is_in_directive]
    chosen = plain if len(plain) > _MOST_LOOKUPS // 4 else list(firsts.values())
    return chosen[:: len(chosen) // _MOST_LOOKUPS + 1]


def has_other_namespaces(example: Example) -> bool:
    return _namespace_names(example.alignment.old) != _namespace_names(example.alignment.new)


def reopenings(example: Example) -> Iterator[tuple[FullName, FullName, Swap]]:
    """The namespaces that code left and entered, at whatever depth, with the swap of their heads."""
    alignment = example.alignment
    old, new = alignment.old, alignment.new
    if not has_other_namespaces(example):
        return
    seen = set()
    for index, text in enumerate(old.texts[2:], 2):
        if text in ("{", ";") and alignment.is_intact(index - 2, index + 1):
            before = _namespace_at(example.old, old.starts[index])
            if before and before not in seen and old.texts[index - 2] != "namespace":
                seen.add(before)
                after = _namespace_at(example.new, new.starts[alignment.partners[index]])
                if after and before.scope != after.scope:
                    heads = (
                        tokens.touching(at, at + 1)[0]
                        for tokens, at in ((old, before.offset), (new, after.offset))
                    )
                    yield before.scope, after.scope, Swap(example, *heads)


class _Namespace(NamedTuple):
    scope: FullName
    offset: int  # of the name in the head of one of its blocks


def _namespace_names(tokens: Tokens) -> list[str]:
    return [name for keyword, name in pairwise(tokens.texts) if keyword == "namespace"]


def _namespace_at(source: SourceFile, offset: int) -> _Namespace | None:
    """The one whose block holds an offset directly."""
    for variant in source.variants[:1]:
        head = head_of(variant, variant.block_at(offset))
        if head.kind is BlockKind.NAMESPACE and head.names and head.scope and head.names[-1].start >= 0:
            return _Namespace(head.scope, head.names[-1].start)
    return None
