"""The arguments from which macros may paste a word together with `##`."""

import re
from collections.abc import Iterator
from functools import cache

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.macro_arguments import Call, call_around
from kpsmigrate.cpp.semantics.pasting import may_be_pasted, pasting_macros
from kpsmigrate.cpp.types.macros import expansions_at, expansions_of, given_name, inside
from kpsmigrate.cpp.types.model import UNBOUND, Expansion

Place = tuple[SourceFile, int]

_ARGUMENT_END = re.compile(spaced(" [,)]"))
_IS_PASTED: Memo[str, bool] = Memo()


def is_pasted(code: Codebase, word: str) -> bool:
    """Whether some code may name a word that it does not spell."""
    known = code.memos[_IS_PASTED]
    if word not in known:
        known[word] = may_be_pasted(code, word, code.files) and any(paste_sites(code, word))
    return known[word]


def paste_sites(code: Codebase, word: str) -> Iterator[Place]:
    """As `GETTER(size)` spells `get_size`, given `#define GETTER(x) get_##x`. A place may come twice."""
    ways = pasting_macros(code, word)
    holders = code.files_naming({piece for found in ways.values() for way in found for piece in way})
    callers = cache(lambda name: {name, *code.macros.names_reaching({name})})

    @cache
    def calls(piece: str) -> list[tuple[Place, Variant, Call]]:
        places = (
            (each, at) for each in map(code.source_file, holders[piece]) for at in each.offsets_of(piece)
        )
        return [(place, *call) for place in places if (call := _call_with(*place, piece))]

    @cache
    def arguments(piece: str, macro: Macro) -> list[Place]:
        return [
            place
            for place, variant, call in calls(piece)
            if _may_paste(variant, call, macro, callers(macro.name), word)
        ]

    for macro, found in ways.items():
        for way in found:
            pieces = sorted(way, key=lambda piece: len(holders[piece]))
            if all(_is_macro_body(code, piece) or arguments(piece, macro) for piece in pieces):
                yield from next(filter(None, (arguments(piece, macro) for piece in pieces)), [])


def _is_macro_body(code: Codebase, word: str) -> bool:
    """As in `#define PREFIX vec`, which an argument may expand."""
    return any(body.strip().decode("latin-1") == word for _, body in code.macros.bodies_holding([word]))


def _call_with(source: SourceFile, offset: int, word: str) -> tuple[Variant, Call] | None:
    """The call of which a word is a whole argument."""
    if not _ARGUMENT_END.match(source.text, offset + len(word)):  # spares lexing the file
        return None
    for variant in source.variants_at(offset)[:1]:
        start = offset - variant.base
        is_whole = variant.code.startswith(word, start) and variant.next_token(start + len(word))[0] in ",)"
        is_parameter = variant.macro is not None and variant.macro.has_parameter(word)
        is_first = variant.previous_token(start)[0] in ("(", ",")
        if is_first and is_whole and not is_parameter and (call := call_around(variant, start)):
            return variant, call
    return None


def _may_paste(variant: Variant, call: Call, macro: Macro, callers: set[str], word: str) -> bool:
    """Whether a call may lead to a macro, and have it make a word. `callers` may expand to that macro."""
    lister = variant.macro if variant.macro and variant.macro.has_parameter(call.name) else None
    if not lister and call.name not in callers:
        return False
    if lister and variant.source.codebase.expansions.is_passed_on(lister):
        return True
    # Each use of a list such as `#define FIELDS(X) X(size)` says which macro its items go to.
    settings = [inside(use) for use in expansions_of(variant, UNBOUND)] if lister else [UNBOUND]
    targets = [expansions_at(variant, call.position, call.name, each) for each in settings]
    return not all(targets) or any(_may_make(use, macro, callers, word) for uses in targets for use in uses)


def _may_make(use: Expansion, macro: Macro, callers: set[str], word: str) -> bool:
    body = use.macro.body
    if use.macro is not macro:
        is_open = use.macro.parameters is None or any(
            use.macro.has_parameter(name) and body.next_token(at + len(name))[0] == "("
            for name, positions in body.word_index.items()
            for at in positions
        )
        return is_open or not callers.isdisjoint(word_set(body.code))
    chains = [[given_name(body, part, inside(use)) for part in chain] for chain in macro.pastes()]
    outer = use.variant.macro  # whose parameters may stand for anything
    is_open = outer is not None and any(
        outer.has_parameter(each) for chain in chains for each in word_set(" ".join(chain))
    )
    return is_open or any(word in word_set("".join(chain)) for chain in chains)
