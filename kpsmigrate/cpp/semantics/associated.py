"""Functions and operators that argument-dependent lookup can find, and those that it cannot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import WORD, words_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_OPERATOR = re.compile(rf'\boperator\s*(?:""\s*({WORD})|([-+*/%^&|~!=<>,]+))\s*\(')


class Operator(NamedTuple):
    source: SourceFile
    offset: int
    text: str  # the symbol, or a literal's suffix
    is_suffix: bool
    is_associated: bool  # whether an operand's type leads to it

    def __str__(self) -> str:
        return f'operator""{self.text}' if self.is_suffix else f"operator{self.text}"

    def first_use(self, code: str, start: int, end: int) -> int | None:
        """`a != b` may be rewritten to `==`, and `a < b` to `<=>`."""
        symbols = {"==": "[=!]=", "<=>": "[<>]"}.get(self.text, re.escape(self.text))
        pattern = rf'[\d."]\w*?{self.text}\b' if self.is_suffix else symbols
        if self.is_associated:  # only where it is named
            pattern = rf"(?:[&(,=]|\breturn)\s*operator\s*{re.escape(self.text)}"
        match = re.compile(pattern).search(code, start, end)
        return match.start() if match else None


_OPERATORS: Memo[FullName, list[Operator]] = Memo()


def takes_own_type(variant: Variant, position: int, namespace: FullName) -> bool:
    """Whether the function named at a position has a parameter whose type belongs to a namespace."""
    return any(
        scope[: len(scope) - found.of_class] == namespace
        for found, scope in _parameter_types(variant, position)
    )


def operators_of(code: Codebase, namespace: FullName, files: FileSet) -> Iterator[Operator]:
    for source in map(code.source_file, code.files_holding("operator", list(code.visibility.paths(files)))):
        known = source.memos[_OPERATORS]
        if namespace not in known:
            known[namespace] = [
                each for variant in source.variants[:1] for each in _operators_in(variant, namespace)
            ]
        yield from known[namespace]


def _operators_in(variant: Variant, namespace: FullName) -> Iterator[Operator]:
    for match in _OPERATOR.finditer(variant.code):
        head = head_of(variant, variant.block_at(match.start()))
        is_free = head.kind is BlockKind.NAMESPACE and variant.previous_token(match.start())[0] != "::"
        if is_free and head.scope == namespace:
            is_associated = not match[1] and takes_own_type(variant, match.end() - 1, namespace)
            yield Operator(variant.source, match.start(), match[1] or match[2], bool(match[1]), is_associated)


def _parameter_types(variant: Variant, position: int) -> Iterator[tuple[Declaration, FullName]]:
    """The classes in the next parentheses, each with the scope that defines it."""
    opening = variant.code.find("(", position)
    for at, word in words_in(variant.code, opening, variant.closing(opening)) if opening >= 0 else ():
        if at not in declarations_of(variant, word).by_position:
            name = name_ending_at(variant, at, word)
            for _, alias_chain, found in variant.source.codebase.lookup.resolve(
                variant, name.start, name.spelling
            ):
                if found and found.kind in (Kind.CLASS, Kind.ALIAS, Kind.USING) and alias_chain:
                    yield found, alias_chain[-1][:-1]
