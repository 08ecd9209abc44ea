"""Drafting rules for the arguments that macros declare, paste or make strings of."""

from collections.abc import Iterator, Sequence

from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import written
from kpsmigrate.kinds.word.arguments import Place, places_of
from kpsmigrate.learn.drafts import Backing, Draft, Evidence, ExampleSite
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.swaps import Swap, Swaps, is_thorough
from kpsmigrate.learn.tokens import is_respelling, last_word
from kpsmigrate.learn.variables import parameter_sample


def argument_drafts(examples: Examples, swaps: Swaps) -> Iterator[Draft]:
    """Only where the new tree has no such argument left, since the rule takes all of them or none."""
    for (old, new), found in swaps.items():
        if "::" in old + new or examples.are_very_many or not (len(found) > 1 or is_respelling(old, new)):
            continue
        sites = [_site_of(place) for place in _arguments(found) if place.is_spelling]
        if sites and not any(place.is_spelling for place in places_of(examples.new, old)):
            yield Draft("word", old, new, Backing.FIRM, places=("arguments",), evidence=Evidence(sites))


def declared_drafts(examples: Examples, swaps: Swaps) -> Iterator[Draft]:
    """For the variables and functions that a macro declares, of which lookup knows nothing."""
    for (old, new), found in swaps.items():
        places = _arguments(found) if "::" not in old + new and is_thorough(examples, found) else ()
        for variant, position, _ in (place for place in places if Use.DECLARED in place.uses):
            scope = head_of(variant, variant.block_at(position)).scope
            if scope is None:
                yield Draft("variable", old, new, Backing.FIRM, [parameter_sample("int", old)])
            else:
                before, after = written((*scope, old)), written((*scope, new))
                yield Draft("name", before, after, Backing.FIRM, [f"Use({before});"])


def _arguments(swaps: list[Swap]) -> Iterator[Place]:
    for swap in swaps:
        tokens, index = swap.example.alignment.old, swap.old_index
        if tokens.texts[index - 1] in ("(", ",") and (mention := swap.old):
            yield Place(mention.variant, mention.name.start, tokens.texts[index])


def _site_of(place: Place) -> ExampleSite:
    return ExampleSite(place.variant.source.path, place.offset, place.offset + len(place.word))


def is_pasted_from(examples: Examples, rule: Draft, arguments: Sequence[Draft]) -> bool:
    """Whether a `name` rule only says what follows from one of the `arguments`."""
    old, new = last_word(rule.old), last_word(str(rule.new))
    return rule.kind == "name" and any(
        old.replace(each.old, str(each.new)) == new != old
        and any(place.makes(old) for place in places_of(examples.old, each.old) if place.is_spelling)
        for each in arguments
    )
