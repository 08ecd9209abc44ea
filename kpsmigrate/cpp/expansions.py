"""Where macros are expanded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.heads import head_of
from kpsmigrate.cpp.index import Mentions, mentions_in
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.survey import own_declarations
from kpsmigrate.cpp.view import View
from kpsmigrate.tree import is_header
from kpsmigrate.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

Site = tuple[View, int]


class Expansions:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._contested = cache(self._find_contested)
        self._mentioning = cache(code.macros.mentioning)
        self._sites_in = cache(self._find_sites_in)
        self._holding = cache(self._find_holding)

    def sites(self, macro: Macro, word: str, scope_only: bool) -> Iterator[Site]:
        """Enough expansions of a macro, also through others, for `word` to have its every meaning."""
        if not self._contested(word, scope_only):
            return
        macros = self._enclosing_macros(macro)
        is_used = False
        for outer in macros:
            for path in self._holding(outer, (word, scope_only)):
                is_used = True
                yield from self._sites_in(path, outer)
        # In all other files the word is global, so one of them stands for the rest.
        contested = self._contested(word, scope_only)
        elsewhere = ((p, m) for m in macros for p in self._holding(m, None) if p not in contested)
        for path, outer in elsewhere if is_used else ():
            if sites := self._sites_in(path, outer):
                yield sites[0]
                return

    def namespaces(self, macro: Macro) -> set[FullName | None]:
        """The scopes in which a macro is expanded, with None for functions."""
        return {
            head_of(view, view.block_at(position)).scope
            for outer in self._enclosing_macros(macro)
            for path in self._holding(outer, None)
            for view, position in self._sites_in(path, outer)
        }

    def _enclosing_macros(self, macro: Macro) -> list[Macro]:
        macros = [macro]
        for inner in macros:
            is_private = self._is_private(inner)
            outers = inner.source.macros_holding(inner.name) if is_private else self._mentioning(inner.name)
            macros += (outer for outer in outers if outer not in macros)
        return macros

    def _is_private(self, macro: Macro) -> bool:
        """Whether it is defined in a source file that includes no header after it, and is not included."""
        source = macro.source
        if is_header(source.path) or any(line.directive.start > macro.body_start for line in source.includes):
            return False
        return not self._code.visibility.may_be_included(source.path)

    def _find_holding(self, macro: Macro, contested: tuple[str, bool] | None) -> Sequence[str]:
        paths = self._contested(*contested) if contested else self._code.files
        if self._is_private(macro):
            return [macro.source.path] if not contested or macro.source.path in paths else []
        return self._code.files_holding(macro.name, paths)

    def _find_sites_in(self, path: str, macro: Macro) -> list[Site]:
        source, table = self._code.outline(path), self._code.macros
        is_only_one = table.count(macro.name) == 1
        return [
            (view, use.start())
            for use in whole_word(macro.name).finditer(source.code)
            for view in source.views
            if view.code[use.start()] != " "
            and (macro.parameters is None or view.next_token(use.end())[0] == "(")
            and (is_only_one or macro in table.active(macro.name, source, use.start()))
        ]

    def _find_contested(self, word: str, scope_only: bool) -> dict[str, None]:
        """The files in which `word` may mean more than the global name."""
        code = self._code
        paths = set()
        scopes = {name[:-1] for name in code.assumed_by_word.get(word, ())}
        for source in map(code.outline, code.files_holding(word)):
            views = source.views if mentions_in(source.text, word) is Mentions.OTHER else ()
            for declared in (d for view in views for d in own_declarations(view, word, scope_only)):
                if is_header(source.path) and (
                    declared.of_class or (declared.target and declared.scope == ())
                ):
                    return dict.fromkeys(code.files)
                if declared.scope == () and declared.kind is Kind.NAMESPACE:
                    continue
                if declared.scope is None or not is_header(source.path):
                    paths.add(source.path)
                else:
                    scopes.add(declared.scope)
        marks = {scope[-1] for scope in scopes if scope}
        if marks & code.survey.nominated_in_headers:
            return dict.fromkeys(code.files)
        finder = WordFinder([*marks, *code.macros.namespace_openers] if marks else ())
        return {
            path: None for path in code.files if path in paths or (marks and finder.any(code.tree.read(path)))
        }
