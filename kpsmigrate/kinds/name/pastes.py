"""Macros that may paste an old name together with `##`."""

from collections.abc import Iterator
from functools import cache

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.semantics.pasting import ways_to_paste
from kpsmigrate.kinds.name.moves import blocker
from kpsmigrate.kinds.name.rule import NameRule


def in_pastes(code: Codebase, rule: NameRule) -> Iterator[Diagnostic]:
    """As `GETTER(size)` spells `get_size`, given `#define GETTER(x) get_##x`."""
    word, seen = rule.old[-1], set()
    message = "A macro may paste {old} together there. Edit that by hand, or add a skip comment there."
    macros = dict.fromkeys((*code.macros.pasting(word), *code.macros.joining()))
    ways = {macro: found for macro in macros if (found := list(ways_to_paste(macro, word)))}
    holders = (
        code.files_naming({piece for found in ways.values() for way in found for piece in way})
        if ways
        else {}
    )
    callers = cache(lambda name: {name, *code.macros.names_reaching({name})})

    @cache
    def arguments(piece: str, name: str) -> list[tuple[SourceFile, int]]:
        sites = (
            (source, at)
            for source in map(code.source_file, holders[piece])
            for at in source.offsets_of(piece)
        )
        return [site for site in sites if _is_argument(*site, piece, callers(name))]

    for macro, found in ways.items():
        for way in found:
            pieces = sorted(way, key=lambda piece: len(holders[piece]))
            if all(_is_macro_body(code, piece) or arguments(piece, macro.name) for piece in pieces):
                sites = next(filter(None, (arguments(piece, macro.name) for piece in pieces)), [])
                yield from (
                    blocker(rule, *site, "token-paste", message) for site in sites if site not in seen
                )
                seen.update(sites)


def _is_macro_body(code: Codebase, word: str) -> bool:
    """As in `#define PREFIX vec`, which an argument may expand."""
    return any(body.strip().decode("latin-1") == word for _, body in code.macros.bodies_holding([word]))


def _is_argument(source: SourceFile, offset: int, word: str, macros: set[str]) -> bool:
    """Also of a macro's parameter, as in the list `#define FIELDS(X) X(size)`."""
    if not source.text[max(0, offset - 200) : offset].rstrip(" \t\r\n\\").endswith(("(", ",", "*/")):
        return False
    for variant in source.variants_at(offset)[:1]:
        start = offset - variant.base
        if variant.code.startswith(word, start) and variant.next_token(start + len(word))[0] in ",)":
            call = call_around(variant, start)
            is_parameter = variant.macro is not None and variant.macro.has_parameter(word)
            is_listed = call and variant.macro and variant.macro.has_parameter(call.name)
            return bool(call and not is_parameter and (call.name in macros or is_listed))
    return False
