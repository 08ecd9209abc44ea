"""Whether a word has other declarations than those that lookup found, in scopes that a file could reach."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, considered
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.cpp.semantics.scoping_macros import ScopingMacros
from kpsmigrate.cpp.syntax.names import FullName, Spelling, starts_with
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase


class Query(NamedTuple):
    spelling: Spelling
    scope_only: bool
    written: list[Binding]  # what it means in the code as it is written


class Rivals:
    def __init__(self, code: Codebase, macros: ScopingMacros) -> None:
        self._code, self._macros = code, macros
        self.made_by_macros = cache(self._find_made_by_macros)
        self._signs = cache(self._find_signs)
        self._are_named = cache(self._find_are_named)

    def may_be_named_in(self, path: str, query: Query) -> bool:
        """Whether a file, or a macro that it uses, may name another scope that declares the first word."""
        words = query.spelling.words
        found = frozenset(each.names[0][: -len(words)] if each.names else () for each in query.written)
        return self._are_named(path, words[0], query.scope_only or len(words) > 1, found or frozenset([()]))

    def _find_are_named(self, path: str, word: str, scope_only: bool, found: frozenset[FullName]) -> bool:
        signs, data = self._signs(word, scope_only, found), self._code.tree.read(path)
        if signs is None or any(each.whole_words(data) for each in signs):
            return True
        variants = self._code.source_file(path).variants if opened_in(data, word) != [] else ()
        own = considered(
            [each for variant in variants for each in declarations_of(variant, word).all], scope_only
        )
        return any(_is_rival(each, found) for each in own)

    def _find_signs(self, word: str, scope_only: bool, found: frozenset[FullName]) -> list[WordFinder] | None:
        """The words and macros that lead to the rivals in headers. None if a class has one, to inherit."""
        code = self._code
        made = (declaration for _, declaration in self.made_by_macros(word))
        declared = considered([*code.index(word).everywhere(code.visibility.headers), *made], scope_only)
        rivals = [each for each in declared if _is_rival(each, found)]
        if any(each.of_class for each in rivals):
            return None
        words = {each.scope[-1] for each in rivals if each.scope}
        return [WordFinder(words), *map(code.macros.reaching, words)]

    def _find_made_by_macros(self, word: str) -> list[tuple[FileSet, Declaration]]:
        """The members of headers that only macros declare, each with its header."""
        code, names = self._code, self._macros.declaring(word)
        if not names:
            return []
        visibility = code.visibility
        users = visibility.of(path for paths in code.files_naming(names).values() for path in paths)
        sources = map(code.source_file, visibility.paths(users & visibility.headers))
        return [
            (visibility.bit(source.path), each)
            for source in sources
            for copy in self._macros.copies_of(source, word)
            for variant in copy.variants
            for each in members_in(variant, word)
            if each.scope is not None and not code.index(word).holders(each.scope, visibility.headers)
        ]


def _is_rival(declaration: Declaration, found: frozenset[FullName]) -> bool:
    """A macro leads inward, so a scope around one that lookup found cannot win."""
    scope = declaration.scope
    return scope is None or not any(starts_with(each, scope) for each in found)
