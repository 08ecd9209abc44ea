"""The stretches of code that define functions, variables, classes and enumerators."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at
from kpsmigrate.cpp.syntax.out_of_line import is_defined_name
from kpsmigrate.cpp.syntax.statements import declaration_end
from kpsmigrate.cpp.syntax.tree import node_at


class Definition(NamedTuple):
    name: FullName
    span: Span
    is_code: bool = False  # a function, or a variable with its initialiser
    is_out_of_line: bool = False


_DEFINITIONS: Memo[str, list[Definition]] = Memo()


def definitions_of(variant: Variant, word: str) -> list[Definition]:
    known = variant.memos[_DEFINITIONS]
    if word not in known:
        known[word] = list(_find_definitions(variant, word)) if word in variant.code else []
    return known[word]


def _find_definitions(variant: Variant, word: str) -> Iterator[Definition]:
    declared, lookup = declarations_of(variant, word).by_position, variant.source.codebase.lookup
    for position in positions_of(variant.code, word):
        if declaration := declared.get(position):
            if span := defining_span(declaration):
                scope = ("",) if declaration.scope is None else declaration.scope
                yield Definition((*scope, word), span, declaration.kind in (Kind.FUNCTION, Kind.FIELD))
            continue
        name, after = name_ending_at(variant, position, word), variant.next_token(position + len(word))[0]
        if (len(name.parts) > 1 or after == "::") and is_defined_name(variant, name.start):
            span = name.end, declaration_end(variant, name.end)
            bindings = lookup.resolve(variant, name.start, name.spelling, scope_only=after == "::")
            for full in {each for binding in bindings for each in binding.names}:
                yield Definition(full, span, after in ("(", "<"), is_out_of_line=True)


def defining_span(declaration: Declaration) -> Span | None:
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
