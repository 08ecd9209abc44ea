"""Macros that may paste an old name together with `##`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import WORD_CHARACTERS
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.kinds.name.moves import blocker
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.words import WordFinder

_PASTED_WORDS = re.compile(rf"[{WORD_CHARACTERS}]++(?:\s*##\s*[{WORD_CHARACTERS}]++)++")
_JOINT = re.compile(r"(?<=\w)(?=_)|(?<=_)(?=\w)|(?<=[a-z])(?=[A-Z\d])")  # where a name's parts meet
_MOST_PIECES = 3


def may_be_pasted(code: Codebase, word: str, paths: Sequence[str]) -> bool:
    """In some files. A quick test, which leaves out macros that paste nothing but their parameters."""
    pieces = {piece for macro in code.macros.pasting(word) for way in _ways(macro, word) for piece in way}
    return bool(pieces and code.tree.gather(WordFinder(pieces).naming, paths))


def in_pastes(code: Codebase, rule: NameRule) -> Iterator[Diagnostic]:
    """As `GETTER(size)` spells `get_size`, given `#define GETTER(x) get_##x`."""
    word, seen = rule.old[-1], set()
    message = "A macro may paste {old} together there. Edit that by hand, or add a skip comment there."
    macros = dict.fromkeys((*code.macros.pasting(word), *code.macros.joining()))
    ways = {macro: found for macro in macros if (found := list(_ways(macro, word)))}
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


def _ways(macro: Macro, word: str) -> Iterator[tuple[str, ...]]:
    """For each way in which the macro could paste the word, the arguments that it would take."""
    joints = {match.start() for match in _JOINT.finditer(word)}
    for chain in _PASTED_WORDS.findall(macro.body.code):
        parts = [None if macro.has_parameter(part) else part for part in re.split(r"\s*##\s*", chain)]
        if 0 < parts.count(None) <= _MOST_PIECES:
            yield from _splits(parts, word, 0, joints)


def _splits(parts: list[str | None], word: str, start: int, joints: set[int]) -> Iterator[tuple[str, ...]]:
    """None stands for a parameter. Two of them meet only at a joint, or the ways would be countless."""
    if not parts:
        yield from [()] if start == len(word) else ()
    elif parts[0] is not None:
        if word.startswith(parts[0], start):
            yield from _splits(parts[1:], word, start + len(parts[0]), joints)
    else:
        for end in range(start + 1, len(word) + 1):
            if parts[1:2] != [None] or end in joints:
                yield from ((word[start:end], *rest) for rest in _splits(parts[1:], word, end, joints))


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
