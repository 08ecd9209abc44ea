"""Functions and operators that argument-dependent lookup can find, and those that it cannot."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import WORD, words_in
from kpsmigrate.cpp.names import FullName, name_ending_at
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.view import View
from kpsmigrate.cpp.visibility import FileSet

_OPERATOR = re.compile(rf'\boperator\s*(?:""\s*({WORD})|([-+*/%^&|~!=<>,]+))\s*\(')


class Operator(NamedTuple):
    source: Outline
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


def takes_own_type(view: View, position: int, namespace: FullName) -> bool:
    """Whether the function named at a position has a parameter whose type belongs to a namespace."""
    return any(
        scope[: len(scope) - found.of_class] == namespace for found, scope in _parameter_types(view, position)
    )


def operators_of(code: Codebase, namespace: FullName, files: FileSet) -> Iterator[Operator]:
    for source in map(code.outline, code.files_holding("operator", list(code.visibility.paths(files)))):
        known: dict[FullName, list[Operator]] = source.memos[operators_of]
        if namespace not in known:
            known[namespace] = [each for view in source.views[:1] for each in _operators_in(view, namespace)]
        yield from known[namespace]


def _operators_in(view: View, namespace: FullName) -> Iterator[Operator]:
    for match in _OPERATOR.finditer(view.code):
        head = head_of(view, view.block_at(match.start()))
        is_free = head.kind is BlockKind.NAMESPACE and view.previous_token(match.start())[0] != "::"
        if is_free and head.scope == namespace:
            is_associated = not match[1] and takes_own_type(view, match.end() - 1, namespace)
            yield Operator(view.source, match.start(), match[1] or match[2], bool(match[1]), is_associated)


def _parameter_types(view: View, position: int) -> Iterator[tuple[Declaration, FullName]]:
    """The classes in the next parentheses, each with the scope that defines it."""
    opening = view.code.find("(", position)
    for at, word in words_in(view.code, opening, view.closing(opening)) if opening >= 0 else ():
        if at not in declarations_of(view, word).by_position:
            name = name_ending_at(view, at, word)
            for _, trail, found in view.source.codebase.lookup.resolve(view, name.start, name.spelling):
                if found and found.kind in (Kind.CLASS, Kind.ALIAS, Kind.USING) and trail:
                    yield found, trail[-1][:-1]
