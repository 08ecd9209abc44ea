"""Where macros are expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import VALUES
from kpsmigrate.cpp.declaring import candidate_pattern, declarations_of
from kpsmigrate.cpp.heads import head_of
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.view import View

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

# Up to this many files that expand a macro are all read. Of the rest, only those that could differ.
_FILES_READ_IN_ANY_CASE = 24


def uses_of(view: View, name: str, function_like: bool) -> Iterator[int]:
    for match in whole_word(name).finditer(view.code):
        if not function_like or view.next_token(match.end())[0] == "(" or view.macro:
            yield match.start()


class Expansions:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._rivals = cache(self._find_rivals)
        self._files_holding = cache(code.files_holding)
        self._macros_mentioning = cache(code.macros.mentioning)

    def sites(self, macro: Macro, word: str, scope_only: bool) -> Iterator[tuple[View, int]]:
        """Expansions of a macro, also through others, among which `word` has every meaning that it can have."""
        marks = self._rivals(word, scope_only)
        if not marks:
            return
        read = self._code.tree.read
        for outer in self._enclosing_macros(macro):
            for number, path in enumerate(self._files_holding(outer.name)):
                if (
                    number < _FILES_READ_IN_ANY_CASE
                    or path in marks
                    or any(m in read(path) for m in marks if isinstance(m, bytes))
                ):
                    yield from self._sites_in(path, outer)

    def namespaces(self, macro: Macro) -> set[FullName | None]:
        """The scopes in which a macro is expanded, with None for functions."""
        return {
            head_of(view, view.block_at(position)).scope
            for outer in self._enclosing_macros(macro)
            for path in self._files_holding(outer.name)
            for view, position in self._sites_in(path, outer)
        }

    def _enclosing_macros(self, macro: Macro) -> list[Macro]:
        macros = [macro]
        for inner in macros:
            macros += (outer for outer in self._macros_mentioning(inner.name) if outer not in macros)
        return macros

    def _sites_in(self, path: str, macro: Macro) -> Iterator[tuple[View, int]]:
        source = self._code.outline(path)
        for view in source.views:
            for position in uses_of(view, macro.name, macro.parameters is not None):
                if macro in self._code.macros.active(macro.name, source, position):
                    yield view, position

    def _find_rivals(self, word: str, scope_only: bool) -> frozenset[str | bytes]:
        """Where `word` can mean more than the global name: in these paths, and in files with these bytes."""
        marks: set[str | bytes] = set()
        for path in self._code.files_holding(word):
            if _only_opens_global_namespace(self._code.tree.read(path).decode("latin-1"), word):
                continue
            for view in self._code.outline(path).views:
                for declared in declarations_of(view, word).all:
                    if scope_only and declared.kind in VALUES:
                        continue
                    if declared.scope is None or declared.target:
                        marks.add(path)
                    if declared.scope or (declared.target and declared.scope is not None):
                        marks.add(
                            declared.scope[-1].encode("latin-1")
                            if declared.scope and not declared.of_class
                            else b""
                        )
        for name in self._code.assumed:
            if len(name) > 1 and name[-1] == word:
                marks.add(name[-2].encode("latin-1"))
        return frozenset(marks)


def _only_opens_global_namespace(text: str, word: str) -> bool:
    """Saves reading the thousands of files whose only candidates are `namespace a {` and `}  // namespace a`."""
    first_brace = text.find("{")
    return all(
        text.endswith("// namespace ", 0, match.start())
        or (
            match.start() < first_brace
            and re.fullmatch(r"\nnamespace \w+[\w: ]*", text[match.start() - 11 : first_brace])
        )
        for match in candidate_pattern(word).finditer(text)
    )
