"""Drafting patterns for a built-in type that gives way to a typedef, which no name rule can say."""

from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.swaps import Swap, Swaps
from kpsmigrate.learn.tokens import is_name

_BUILT_IN = ("bool", "char", "int", "long", "short", "float", "double", "wchar_t")


def keyword_drafts(examples: Examples) -> Iterator[Draft]:
    """A type that mostly stays gives no rule, and is slow to try."""
    for (old, new), swaps in _keyword_swaps(examples).items():
        if len(swaps) > sum(example.alignment.new.texts.count(old) for example in examples.files.values()):
            draft = Draft("pattern", old, new, Backing.NONE, [f"{old} Get();"])
            draft.origins = [swap.example.path for swap in swaps]
            yield draft
            for typedef in dict.fromkeys(swap.statement(old) for swap in swaps if _is_declared(swap)):
                renamed = typedef.removesuffix(f"{old};") + f"{new};"
                yield Draft("pattern", typedef, renamed, Backing.FIRM, [typedef])


def _keyword_swaps(examples: Examples) -> Swaps:
    swaps = defaultdict(list)
    for example in examples.files.values():
        alignment = example.alignment
        for old_first, old_end, new_first, new_end in alignment.differences:
            if old_end - old_first == new_end - new_first == 1:
                old, new = alignment.old.texts[old_first], alignment.new.texts[new_first]
                if old in _BUILT_IN and is_name(new) and alignment.is_settled(old_first, old_end):
                    swaps[old, new].append(Swap(example, old_first, new_first))
    return swaps


def _is_declared(swap: Swap) -> bool:
    """As in `typedef int bool;`, which C allows."""
    tokens = swap.example.alignment.old
    first, end = tokens.statement_around(swap.old_index)
    return tokens.texts[first] == "typedef" and swap.old_index == end - 2
