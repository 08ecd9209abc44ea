"""Drafting `name` rules for fields and methods, from the accesses that show their new names."""

import re
from collections.abc import Iterator, Sequence

from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.swaps import Swap, Swaps, spread
from kpsmigrate.learn.tokens import is_respelling, last_word


def member_drafts(examples: Examples, swaps: Swaps) -> Iterator[Draft]:
    for (old, new), found in swaps.items():
        if "::" in old + new or examples.is_bare:
            continue
        accesses = list(filter(_keeps_its_object, found))
        for name in dict.fromkeys(name for swap in spread(accesses) for name in _members_at(examples, swap)):
            if draft := _draft(examples, topmost(examples, name, new), new):
                draft.origins = [swap.example.path for swap in found]
                yield draft


def _keeps_its_object(swap: Swap) -> bool:
    """`x.Fill(pool)` to `pool->Alloc(&x)` renames no member."""
    alignment, index = swap.example.alignment, swap.old_index
    old, new = (
        alignment.old.texts[index - 2 : index],
        alignment.new.texts[swap.new_index - 2 : swap.new_index],
    )
    return old[1:] in (["."], ["->"]) and old[1:] == new[1:] and (old == new or is_respelling(old[0], new[0]))


def _members_at(examples: Examples, swap: Swap) -> Iterator[FullName]:
    from kpsmigrate.cpp.types.inference import types_of  # types are slow to load

    mention = swap.old
    word = mention and node_at(mention.variant, mention.name.parts[-1].start)
    for entity, *_ in types_of(examples.old).members.at(word)[0] if word and word.run.is_readable else ():
        if entity.declaration and entity.declaration.variant.source.path in examples.old.tree:
            yield from entity.names[-1:]


def topmost(examples: Examples, member: FullName, new_word: str) -> FullName:
    """The virtual function that a member overrides, which takes all its overrides along."""
    from kpsmigrate.kinds.name.typed.family import family_of

    rule = Draft("name", written(member), written((*member[:-1], new_word))).rule("member")
    assert isinstance(rule, NameRule)
    family = family_of(examples.old, rule)
    bases = [
        base.names[-1]
        for each in family.members
        for base in family.overridden_by(each)
        if base and base.names
    ]
    return topmost(examples, bases[-1], new_word) if bases and bases[-1] != member else member


def _draft(examples: Examples, old: FullName, new_word: str) -> Draft | None:
    """None where the class had both words, since then the calls have only switched from one to the other."""
    new = (*old[:-1], new_word)
    if examples.old.declares(new) or (examples.new.declares(old) and examples.new.declares(new)):
        return None
    is_renamed = examples.new.declares(new)
    return Draft(
        "name",
        written(old),
        written(new),
        Backing.FIRM if is_renamed else Backing.NONE,
        [f"Use(&{written(old)});"],
    )


def renames_member(pattern: Draft, members: Sequence[Draft]) -> bool:
    """Such a pattern would leave the declaration behind, and take the calls of other classes too."""
    words = ((last_word(each.old), last_word(str(each.new))) for each in members)
    return any(
        re.sub(rf"(\.|->){re.escape(old)}\b", rf"\g<1>{new}", pattern.old) == pattern.new
        for old, new in words
    )
