"""Whether writing a name at a place would define it by itself, as `xmalloc` for the `malloc` in its body."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of, word_set
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at
from kpsmigrate.cpp.syntax.out_of_line import is_defined_name, outermost_position
from kpsmigrate.cpp.syntax.statements import declaration_end
from kpsmigrate.cpp.syntax.tree import node_at


class _Definition(NamedTuple):
    name: FullName
    span: Span
    is_code: bool = False  # a function, or a variable with its initialiser
    is_out_of_line: bool = False


class _Footprint(NamedTuple):
    """What defines a name in one file, with the functions and variables there that it may use."""

    spans: list[Span]
    words: set[str]  # all that these spell, also through macros


_FOOTPRINTS: Memo[Spelling, _Footprint] = Memo()
_DEFINITIONS: Memo[str, list[_Definition]] = Memo()
_IN_MACRO: Memo[Spelling, bool] = Memo()


def is_circular(variant: Variant, position: int, name: Spelling) -> bool:
    """A name with no leading `::` stands for every name that ends in it."""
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
        for each in _definitions(variant, word)
    )


def _footprint(variant: Variant, name: Spelling) -> _Footprint:
    known = variant.memos[_FOOTPRINTS]
    if name not in known:
        own = [each for each in _definitions(variant, name.words[-1]) if _may_define(each, name)]
        spans, words = [each.span for each in own], set[str]()
        pending = [each.span for each in own if each.is_code]
        while pending:
            spelled = word_set(variant.code[slice(*pending.pop())]) - words
            spelled |= set().union(*map(variant.source.codebase.macros.words_from, spelled)) - words
            words |= spelled
            callees = (each for word in spelled - {name.words[-1]} for each in _definitions(variant, word))
            called = [each.span for each in callees if each.is_code]
            spans += called
            pending += called
        known[name] = _Footprint(spans, words)
    return known[name]


def _may_define(definition: _Definition, name: Spelling) -> bool:
    return name.words == (definition.name if name.rooted else definition.name[-len(name.words) :])


def _definitions(variant: Variant, word: str) -> list[_Definition]:
    known = variant.memos[_DEFINITIONS]
    if word not in known:
        known[word] = list(_find_definitions(variant, word)) if word in variant.code else []
    return known[word]


def _find_definitions(variant: Variant, word: str) -> Iterator[_Definition]:
    declared, lookup = declarations_of(variant, word).by_position, variant.source.codebase.lookup
    for position in positions_of(variant.code, word):
        if declaration := declared.get(position):
            if span := _defining_span(declaration):
                scope = ("",) if declaration.scope is None else declaration.scope
                yield _Definition((*scope, word), span, declaration.kind in (Kind.FUNCTION, Kind.FIELD))
            continue
        name, after = name_ending_at(variant, position, word), variant.next_token(position + len(word))[0]
        if (len(name.parts) > 1 or after == "::") and is_defined_name(variant, name.start):
            span = name.end, declaration_end(variant, name.end)
            bindings = lookup.resolve(variant, name.start, name.spelling, scope_only=after == "::")
            for full in {each for binding in bindings for each in binding.names}:
                yield _Definition(full, span, after in ("(", "<"), is_out_of_line=True)


def _defining_span(declaration: Declaration) -> Span | None:
    variant, position, declarator = declaration.variant, declaration.position, declaration.declarator
    if declaration.kind in (Kind.VARIABLE, Kind.FIELD):
        value = declarator and declarator.value
        return (value.start, value.end - 1) if value else None
    if declaration.kind is Kind.CONSTANT:
        word = node_at(variant, position)
        return (position, word.parent.end - 1) if word and word.parent else None
    if declaration.kind in (Kind.FUNCTION, Kind.CLASS, Kind.SPECIALISATION):
        return position, declaration_end(variant, position)
    return None
