"""Where macros are expanded."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind, considered
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

Site = tuple[Variant, int]


class Expansions:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.is_passed_on = cache(self._find_is_passed_on)
        self.enclosing_macros = cache(self._find_enclosing_macros)
        self._contested = cache(self._find_contested)
        self._expanding = cache(self._find_expanding)
        self._is_private = cache(self._find_private)
        self._sites_in = cache(self._find_sites_in)
        self._holders: dict[str, list[str]] = {}

    def sites(self, macro: Macro, word: str, scope_only: bool) -> Iterator[Site]:
        """Enough expansions of a macro, also through others, for `word` to have its every meaning."""
        is_contested = self._contested(word, scope_only)
        users = [(path, outer) for outer in self.enclosing_macros(macro) for path in self._holding(outer)]
        contested = [user for user in users if is_contested(user[0])]
        for user in contested:
            yield from self._sites_in(*user)
        # In all other files the word is global, so one of them stands for the rest.
        elsewhere = (self._sites_in(*user) for user in users if not is_contested(user[0]))
        yield from next(filter(None, elsewhere), [])[:1] if contested else ()

    def namespaces(self, macro: Macro) -> set[FullName | None]:
        """The scopes in which a macro is expanded, with None for functions."""
        return {
            head_of(variant, variant.block_at(position)).scope for variant, position in self.all_sites(macro)
        }

    def all_sites(self, macro: Macro) -> Iterator[Site]:
        for outer in self.enclosing_macros(macro):
            for path in self._holding(outer):
                yield from self._sites_in(path, outer)

    def users(self, macros: list[Macro]) -> list[str]:
        """The files that name some macros, or those that expand them."""
        outers = (outer for macro in macros for outer in self.enclosing_macros(macro))
        return list(dict.fromkeys(path for outer in outers for path in self._holding(outer)))

    def direct_sites(self, macro: Macro) -> list[Site]:
        """Where the macro's own name stands, in files and in the bodies of other macros."""
        sites = [site for path in self._holding(macro) for site in self._sites_in(path, macro)]
        for outer in self._expanding(macro.name, macro.source if self._is_private(macro) else None):
            body = outer.body
            for start in body.word_index.get(macro.name, ()) if outer.name != macro.name else ():
                if macro.parameters is None or body.next_token(start + len(macro.name))[0] == "(":
                    sites.append((body, start))
        return sites

    def _find_is_passed_on(self, macro: Macro) -> bool:
        """Whether `direct_sites` may lack some, since the name is passed on to another macro."""
        code, name = self._code, macro.name
        bodies = (outer.body for outer in code.macros.mentioning(name) if not outer.has_parameter(name))
        files = (each for path in self._holding(macro) for each in code.source_file(path).variants)
        return any(
            variant.next_token(start + len(name))[0] != "("
            for variant in chain(bodies, files)
            for start in positions_of(variant.code, name)
        )

    def _find_enclosing_macros(self, macro: Macro) -> list[Macro]:
        """Itself, and those that expand it."""
        macros = [macro]
        for inner in macros:
            outers = self._expanding(inner.name, inner.source if self._is_private(inner) else None)
            macros += (outer for outer in outers if outer not in macros)
        return macros

    def _find_expanding(self, name: str, source: SourceFile | None) -> list[Macro]:
        """The macros that expand another, in one file or in all. In one file, its namesakes count too."""
        holding = source.macros_holding(name) if source else self._code.macros.mentioning(name)
        return [macro for macro in holding if macro.may_expand(name) or (source and macro.name == name)]

    def _find_private(self, macro: Macro) -> bool:
        """Whether it is defined in a source file that includes no header after it, and is not included."""
        source = macro.source
        if is_header(source.path) or any(line.directive.start > macro.body_start for line in source.includes):
            return False
        return not self._code.visibility.may_be_included(source.path)

    @cached_property
    def related(self) -> set[str]:
        """The macros that rules may ask about. One search covers them all."""
        return self._code.macros.names_reaching(self._code.sought)

    def _holding(self, macro: Macro) -> list[str]:
        """The files that name a macro."""
        if self._is_private(macro):
            return [macro.source.path]
        if macro.name not in self._holders:
            self._holders |= self._code.files_naming(
                self.related if macro.name in self.related else [macro.name]
            )
        return self._holders[macro.name]

    def _find_sites_in(self, path: str, macro: Macro) -> list[Site]:
        source, table = self._code.source_file(path), self._code.macros
        if not macro.name:  # a bare #define
            return []
        is_only_one = table.count(macro.name) == 1
        return [
            (variant, start)
            for start, _ in WordFinder([macro.name]).whole_words(source.code.encode("latin-1"))
            for variant in source.variants
            if variant.code[start] != " "
            and (macro.parameters is None or variant.next_token(start + len(macro.name))[0] == "(")
            and (is_only_one or macro in table.active(macro.name, source, start))
        ]

    def _find_contested(self, word: str, scope_only: bool) -> Callable[[str], bool]:
        """Tells in which files `word` may mean more than the global name."""
        code = self._code
        scopes = code.global_lookup.scopes(word, scope_only)
        marks = {scope[-1] for scope in scopes or () if scope}
        at_top = code.index(word).members((), code.visibility.headers)
        if scopes is None or marks & code.global_lookup.nominated_in_headers or any(d.target for d in at_top):
            return lambda path: True
        is_marked = WordFinder([*marks, *code.macros.namespace_openers] if marks else ()).any
        return cache(lambda path: is_marked(code.tree.read(path)) or self._declares(path, word, scope_only))

    def _declares(self, path: str, word: str, scope_only: bool) -> bool:
        if (scopes := opened_in(self._code.tree.read(path), word)) is not None:
            return any(scopes)
        variants = self._code.source_file(path).variants
        declared = (
            d for variant in variants for d in considered(declarations_of(variant, word).all, scope_only)
        )
        return any(d.kind is not Kind.NAMESPACE or d.scope for d in declared)
