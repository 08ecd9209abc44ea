"""The order in which stand-ins are tried: from those that are sure, through guesses, to hiding brackets."""

from collections.abc import Iterator

from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn
from kpsmigrate.cpp.syntax.grammar_gaps import (
    for_access_macro,
    for_gaps,
    for_initialised_pointers,
    for_misreadings,
)
from kpsmigrate.cpp.syntax.leading_macros import for_leading_macros
from kpsmigrate.cpp.syntax.macro_guesses import MacroGuesses
from kpsmigrate.cpp.syntax.macro_uses import MacroUses
from kpsmigrate.cpp.syntax.partial_macros import with_partial_macros
from kpsmigrate.cpp.syntax.pointer_declarators import for_pointer_declarators
from kpsmigrate.cpp.syntax.skeleton import simple_statement_end


def attempts(excerpt: Excerpt, may_be_in_function: bool) -> Iterator[list[StandIn]]:
    """Each is tried only if the one before leaves a flaw."""
    macros = MacroUses(excerpt)
    # A statement keeps a function's body from being read as an initialiser. C's structs have no empty one.
    statement = "int _;" if excerpt.variant.source.path.endswith(".c") else ";"
    bodies = [StandIn(*block, statement, hides=True) for block in excerpt.blocks]
    sure = [*for_misreadings(excerpt), *for_leading_macros(excerpt), *macros.sure()]
    sure = with_partial_macros(excerpt, [*sure, *for_pointer_declarators(excerpt, may_be_in_function)])
    yield bodies + sure
    sure += for_gaps(excerpt, macros)
    yield bodies + sure
    # A list has statements too, where it holds a lambda. It has no `;` of its own.
    sure += (
        body if simple_statement_end(excerpt.variant, body.start) < body.end else body._replace(text="")
        for body in bodies
    )
    yield sure
    yield [*sure, *for_initialised_pointers(excerpt)]
    guesses = MacroGuesses(excerpt, macros, may_be_in_function)
    yield sure + guesses.as_types()
    yield sure + guesses.as_operators()
    access = for_access_macro(excerpt)
    for hidden in (guesses.arguments(), _bracket_insides(excerpt)):
        for attributes in guesses.as_attributes():
            yield sure + access + hidden + attributes
            yield sure + hidden + attributes


def _bracket_insides(excerpt: Excerpt) -> list[StandIn]:
    """Those of all outermost brackets, so that a flaw in one spoils no more than that."""
    hidden: list[StandIn] = []
    for before, token, after in excerpt.neighbours():
        if (
            token.text not in "({"
            or before.text in ("for", "operator")
            or (hidden and token.start < hidden[-1].end)
        ):
            continue
        is_declarator = (
            token.text == "("
            and after.text in ("*", "&")
            and excerpt.after_brackets(token.start) in ("(", "[")
        )
        close = min(excerpt.variant.closing(token.start), excerpt.end)
        if after.start < close and not is_declarator:
            hidden.append(StandIn(token.end, close, "_" if token.text == "(" else "", hides=True))
    return hidden
