"""Where a word ends up once macros have put their arguments in place."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.types.macros import expansions_at, expansions_of, inside
from kpsmigrate.cpp.types.model import UNBOUND, Bound

_JOINING = (".", "->", "::")


class Occurrence(NamedTuple):
    variant: Variant
    position: int
    bound: Bound = UNBOUND
    is_pasted: bool = False


def occurrences_of(variant: Variant, position: int, word: str) -> list[Occurrence]:
    """The word's own place stands for all in which a macro leaves its meaning alone. A string is none."""
    own = Occurrence(variant, position)
    bounds = [inside(use) for use in expansions_of(variant, UNBOUND)] if is_listed(variant, position) else []
    places = [own._replace(bound=bound) for bound in bounds] or [own]
    return list(
        dict.fromkeys(each for place in places for each in _followed(place, word, place, is_last=True))
    )


def is_listed(variant: Variant, position: int) -> bool:
    """As `Red` is in `#define COLOURS(X) X(Red)`, where each use of the list says what becomes of it."""
    call = call_around(variant, position) if variant.previous_token(position)[0] in ("(", ",") else None
    return bool(call and variant.macro and variant.macro.has_parameter(call.name))


def _followed(place: Occurrence, word: str, own: Occurrence, is_last: bool) -> Iterator[Occurrence]:
    variant, position, bound, _ = place
    (before, before_at), after = variant.previous_token(position), variant.next_token(position + len(word))[0]
    is_glued = before == "##" and variant.previous_token(before_at)[0] != ","
    if is_glued or (is_last and after == "##"):
        yield own._replace(is_pasted=True)
    elif before in _JOINING:
        yield place
    elif before != "#":
        call = call_around(variant, position) if before in ("(", ",") else None
        uses = expansions_at(variant, call.position, call.name, bound) if call else []
        spans = argument_spans(variant, call.opening) if call and uses else []
        number = next((n for n, span in enumerate(spans) if variant.next_token(span[0])[1] == position), None)
        if number is None or any(use.macro.parameters is None for use in uses):
            yield own
            return
        for use in uses:
            parameter, body = use.macro.parameter_for(number), use.macro.body
            if use.macro.variadic and number >= len(use.macro.parameters or ()):
                yield own
                continue
            for at in body.word_index.get(parameter or "", ()):
                inner = Occurrence(body, at, inside(use))
                yield from _followed(inner, parameter or "", own, is_last and after in (",", ")"))
