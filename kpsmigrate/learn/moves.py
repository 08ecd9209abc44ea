"""The full names that the examples put in each other's place."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rapidfuzz.fuzz import ratio

from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.syntax.names import FullName, common_depth
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.guessing import ScopeGuesser
from kpsmigrate.learn.naming import Mention
from kpsmigrate.learn.relocations import relocations
from kpsmigrate.learn.swaps import Swap, Swaps, by_last_words, is_thorough, reopenings, spread
from kpsmigrate.learn.tokens import last_word
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

_LEAST_LIKENESS = 60  # percent, of two words of which only one swap is seen


@dataclass
class Move:
    old: FullName
    new: FullName
    seen: list[tuple[Swap, Mention, Mention]] = field(default_factory=list)

    @property
    def shared_ending(self) -> int:
        """How many trailing words can go, so that both names keep one."""
        return common_depth(self.old[:0:-1], self.new[:0:-1])


def find_moves(examples: Examples, swaps: Swaps) -> list[Move]:
    moves: dict[tuple[FullName, FullName], Move] = {}
    reopened = (found for example in examples.files.values() for found in reopenings(example))
    for old, new, swap in (*_swapped_names(examples, swaps), *reopened, *relocations(examples)):
        if old != new and (before := swap.old) and (after := swap.new):
            moves.setdefault((old, new), Move(old, new)).seen.append((swap, before, after))
    return list(moves.values())


def _swapped_names(examples: Examples, swaps: Swaps) -> Iterator[tuple[FullName, FullName, Swap]]:
    guesser = ScopeGuesser(examples)
    for found in _promising(examples, swaps):
        for swap in spread(found):
            old, new = swap.old, swap.new
            if old and new and _may_be_global(old) and _may_be_global(new) and (names := _names(old, new)):
                yield guesser.complete(old, names[0]), names[1], swap


def _promising(examples: Examples, swaps: Swaps) -> Iterator[list[Swap]]:
    """Lookup is spared for one word in another's place, if no rule could get enough support from that."""
    by_words = by_last_words(swaps)
    scarce = {
        words
        for words, found in by_words.items()
        if words[0] != words[1]
        and not examples.is_repeated([swap.example.path for swap in found])
        and not is_thorough(examples, found)
    }
    finder = WordFinder(old for old, _ in scarce)
    tree = examples.new.tree
    alive = {word for path in examples.new.headers for _, word in finder.whole_words(tree.read(path))}
    for (old, new), found in swaps.items():
        words = last_word(old), last_word(new)
        is_stray = len(by_words[words]) == 1 and "::" not in old + new and ratio(old, new) < _LEAST_LIKENESS
        if words not in scarce or not (is_stray or (words[0] in alive and "::" not in old + new)):
            yield found


def _may_be_global(mention: Mention) -> bool:
    """An undeclared `count` is some variable, while `count(`, `Count` and `a::count` are names for a rule."""
    name, variant = mention.name, mention.variant
    if name.is_member_access or name.is_dependent or mention.local:
        return False
    if is_head(mention):
        return False  # its blocks may have changed in depth too
    word = name.parts[-1].text
    if variant.macro and variant.macro.has_parameter(word):
        return False
    is_plain = (
        len(name.parts) == 1 and word.islower() and variant.next_token(name.end)[0] not in ("(", "<", "{")
    )
    return not is_plain or bool(mention.declares) or any(m.declaration for m in mention.bindings())


def is_head(mention: Mention) -> bool:
    return mention.declares is not None and mention.declares.kind is Kind.NAMESPACE


def _files_declaring(mention: Mention) -> set[str]:
    return {each.declaration.variant.source.path for each in mention.bindings() if each.declaration}


def _names(old: Mention, new: Mention) -> tuple[FullName, FullName] | None:
    """None where only the spelling changed, as from `a::B` to `B` inside `a`."""
    before, after = old.full_names(), new.full_names()
    if not before or not after or before[0] == after[0] or bool(old.declares) != bool(new.declares):
        return None
    homes = _files_declaring(new)
    if homes and not any(map(is_header, homes)) and any(map(is_header, _files_declaring(old))):
        return None  # no other file could follow
    is_unknown = not any(binding.declaration for binding in (*old.bindings(), *new.bindings()))
    shorter, longer = sorted((before[0], after[0]), key=len)
    if is_unknown and len(shorter) == 1 and longer[-1:] == shorter:
        return None
    return before[0], after[0]
