"""Whether writing a name at a place would define it by itself, as `xmalloc` for the `malloc` in its body."""

from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.definitions import Definition, definitions_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.types.call_graph import is_reached_from


class _Footprint(NamedTuple):
    """What defines a name in one file, with the functions and variables there that it may use."""

    spans: list[Span]
    words: set[str]  # all that these spell, also through macros


_FOOTPRINTS: Memo[Spelling, _Footprint] = Memo()
_IN_MACRO: Memo[Spelling, bool] = Memo()


def is_circular(variant: Variant, position: int, name: Spelling) -> bool:
    """A name with no leading `::` stands for every name that ends in it."""
    return _is_in_footprint(variant, position, name) or is_reached_from(name, variant, position)


def _is_in_footprint(variant: Variant, position: int, name: Spelling) -> bool:
    """Within one file words are enough to go by, which also covers virtual calls and templates."""
    if variant.macro:
        known = variant.memos[_IN_MACRO]
        if name not in known:
            known[name] = _expands(name, variant.macro)
        return known[name]
    if any(start <= position <= end for start, end in _footprint(variant, name).spans):
        return True
    return len(name.words) == 1 and _is_called_by_macro(variant, position, name.words[0])


def _expands(name: Spelling, macro: Macro) -> bool:
    code, word = macro.source.codebase, name.words[-1]
    if len(name.words) == 1 and (macro.name == word or macro.name in code.macros.words_from(word)):
        return True
    holders = code.files_holding(word)
    outer = code.macros.names_reaching({macro.name}) if holders else set()
    paths = dict.fromkeys(path for each in (macro.name, *outer) for path in code.files_holding(each, holders))
    variants = (variant for path in paths for variant in code.source_file(path).variants)
    return any(macro.name in _footprint(variant, name).words for variant in variants)


def _is_called_by_macro(variant: Variant, position: int, macro: str) -> bool:
    """Whether a place is in a free function or a variable that a macro names."""
    if not (named := variant.source.codebase.macros.words_from(macro)):
        return False
    opening = outermost_position(variant, position)
    head = word_set(variant.code[variant.statement_start(opening) : opening])
    return any(
        each.is_code and not each.is_out_of_line and each.span[0] <= opening <= each.span[1]
        for word in head & named
        for each in definitions_of(variant, word)
    )


def _footprint(variant: Variant, name: Spelling) -> _Footprint:
    known = variant.memos[_FOOTPRINTS]
    if name not in known:
        own = [each for each in definitions_of(variant, name.words[-1]) if _may_define(each, name)]
        spans, words = [each.span for each in own], set[str]()
        pending = [each.span for each in own if each.is_code]
        while pending:
            spelled = word_set(variant.code[slice(*pending.pop())]) - words
            spelled |= set().union(*map(variant.source.codebase.macros.words_from, spelled)) - words
            words |= spelled
            callees = (each for word in spelled - {name.words[-1]} for each in definitions_of(variant, word))
            called = [each.span for each in callees if each.is_code]
            spans += called
            pending += called
        known[name] = _Footprint(spans, words)
    return known[name]


def _may_define(definition: Definition, name: Spelling) -> bool:
    return name.words == (definition.name if name.rooted else definition.name[-len(name.words) :])
