"""The places where one name took another's."""

from collections import defaultdict
from typing import NamedTuple

from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.naming import Mention, mention_at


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

    def statement(self, name: str) -> str:
        """The old statement on one line, with `name` in the place of the one that was swapped."""
        tokens, index = self.example.alignment.old, self.old_index
        texts = tokens.texts
        first = next((at + 1 for at in range(index, -1, -1) if texts[at] in (";", "{", "}")), 0)
        end = next((at + 1 for at in range(index, len(texts)) if texts[at] in (";", "{", "}")), len(texts))
        whole, head = tokens.spelled(first, end), tokens.spelled(first, index + 1)
        return head.removesuffix(texts[index]) + name + whole[len(head) :] + "}" * whole.endswith("{")


Swaps = dict[tuple[str, str], list[Swap]]  # by the old and the new spelling


def find_swaps(examples: Examples) -> Swaps:
    swaps = defaultdict(list)
    for example in examples.files.values():
        alignment = example.alignment
        for old, new in alignment.swaps():
            swaps[alignment.old.texts[old], alignment.new.texts[new]].append(Swap(example, old, new))
    return swaps
