"""Drafting `name` rules for the words of `#if`, `#define` and their kin, to which no lookup applies."""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.directives import operand_of
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.swaps import Swap, Swaps


def macro_drafts(examples: Examples, swaps: Swaps) -> Iterator[Draft]:
    for (old, new), found in swaps.items():
        may_be_macros = "::" not in old + new and "defined" not in (old, new)
        if may_be_macros and any(_names_macro(swap, old) for swap in found):
            is_renamed = is_renamed_macro(examples, old, new)
            draft = Draft("name", old, new, Backing.LIKELY if is_renamed else Backing.NONE, [f"Use({old});"])
            draft.origins = [swap.example.path for swap in found]
            yield draft


def is_renamed_macro(examples: Examples, old: str, new: str) -> bool:
    before, after = examples.old.macros, examples.new.macros
    return old in before and old not in after and new in after


def _names_macro(swap: Swap, word: str) -> bool:
    """An include guard is no concern of other files."""
    source, offset = swap.example.old, swap.example.alignment.old.starts[swap.old_index]
    directive = source.directive_at(offset)
    if directive is None or (source.guard and word in operand_of(source.text, source.guard)):
        return False
    if directive.keyword == "define":
        return offset == directive.operand
    return directive.keyword.startswith(("if", "elif", "undef"))
