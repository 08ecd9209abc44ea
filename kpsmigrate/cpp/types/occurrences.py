"""Where a word ends up once macros have put their arguments in place."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.open_macros import JOINING, token_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.macro_arguments import Call, call_around
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.cpp.types.macros import expansions_at, expansions_of, inside
from kpsmigrate.cpp.types.model import UNBOUND, Bound


class Occurrence(NamedTuple):
    variant: Variant
    position: int
    bound: Bound = UNBOUND
    is_pasted: bool = False
    is_lost: bool = False  # a macro that cannot be followed may put it after a dot

    @property
    def before(self) -> str:
        return token_before(self.variant, self.position)[0]


def occurrences_of(variant: Variant, position: int, bound: Bound = UNBOUND) -> list[Occurrence]:
    """The word's own place stands for all in which a macro leaves its meaning alone. A string is none."""
    own = Occurrence(variant, position, bound)
    bounds = [inside(use) for use in expansions_of(variant, bound)] if is_listed(variant, position) else []
    places = [own._replace(bound=each) for each in bounds] or [own]
    return list(dict.fromkeys(each for place in places for each in _followed(place, place, True)))


def is_listed(variant: Variant, position: int) -> bool:
    """As `Red` is in `#define COLOURS(X) X(Red)`, where each use of the list says what becomes of it."""
    if not variant.macro or variant.previous_token(position)[0] not in ("(", ","):
        return False
    call = call_around(variant, position)
    return bool(call and variant.macro.has_parameter(call.name))


def _followed(place: Occurrence, own: Occurrence, is_last: bool, skipped: int = 0) -> Iterator[Occurrence]:
    """`is_last` says that the word ends the text there. `skipped` variable arguments come before it."""
    variant, position = place.variant, place.position
    before, before_at = token_before(variant, position)
    after = variant.next_token(position + len(variant.next_token(position)[0]))[0]
    is_glued = before == "##" and variant.previous_token(before_at)[0] != ","
    if (is_glued and not skipped) or (is_last and after == "##"):
        yield own._replace(is_pasted=True)
    elif before in JOINING and not skipped:
        yield place
    elif before == "" and variant.macro and not skipped:
        yield from _at_uses(place, own)
    elif before in ("(", ",", "##") and (call := call_around(variant, position)):
        yield from _in_call(call, place, own, is_last and after in (",", ")"), skipped)
    elif before != "#":
        yield own


def _at_uses(place: Occurrence, own: Occurrence) -> Iterator[Occurrence]:
    """A word that starts a macro's body follows what stands before the macro, as in `a.FIELD`."""
    uses = [Occurrence(*use[1:]) for use in expansions_of(place.variant, place.bound)]
    joined = [each for each in uses if each.before in JOINING or in_initialiser_list(*each[:2])]
    yield from joined
    if not uses or len(joined) < len(uses):
        yield own


def _in_call(
    call: Call, place: Occurrence, own: Occurrence, is_last: bool, skipped: int
) -> Iterator[Occurrence]:
    variant = place.variant
    uses = expansions_at(variant, call.position, call.name, place.bound)
    if not uses or any(use.macro.parameters is None for use in uses):
        is_lost = (bool(uses) or _is_chosen_by_macro(variant, call)) and _may_join_arguments(own)
        yield own._replace(is_lost=is_lost)
        return
    spans = argument_spans(variant, call.opening)
    number = next((n for n, (_, end) in enumerate(spans) if place.position < end), len(spans)) + skipped
    for use in uses:
        macro = use.macro
        further = max(0, number + 1 - len(macro.parameters or ()))
        positions = macro.body.word_index.get(macro.parameter_for(number) or "", ())
        if not positions and macro.variadic and number + 1 >= len(macro.parameters or ()):
            yield own  # a macro that is only described leaves these out
        for at in positions:
            yield from _followed(Occurrence(macro.body, at, inside(use)), own, is_last, further)


def _is_chosen_by_macro(variant: Variant, call: Call) -> bool:
    """As in `CAT(EACH_, 2)(a, b)` and `EACH_##count(a, b)`."""
    if call.name == ")":
        return (
            variant.previous_token(max(variant.opening(call.position), 0))[0]
            in variant.source.codebase.macros
        )
    return variant.previous_token(call.position)[0] == "##"


def _may_join_arguments(word: Occurrence) -> bool:
    """Whether the call around a word may lead to a macro that makes a member of a parameter."""
    variant = word.variant
    table, call = variant.source.codebase.macros, call_around(variant, word.position)
    start = variant.statement_start(call.opening) if call else word.position
    spelled = word_set(variant.code[start : variant.closing(call.opening)]) if call else set()
    reached = spelled.union(*(table.words_from(each) for each in spelled))
    numbered = (f"{each}{number}" for each in reached for number in ("1", "_1"))  # names that are pasted
    return any(_joins_parameter(macro) for name in (*reached, *numbered) for macro in table.definitions(name))


def _joins_parameter(macro: Macro) -> bool:
    body = macro.body
    marks = (
        body.previous_token(at) for each in macro.parameters or () for at in body.word_index.get(each, ())
    )
    return any(
        mark in (".", "->") or (mark == "::" and macro.has_parameter(body.previous_token(at)[0]))
        for mark, at in marks
    )
