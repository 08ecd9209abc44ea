"""Where one word is declared in all headers together.

Working out which headers a file includes costs more than all the rest of a lookup. It is needless
where the word could have only one meaning even if the file included every header.
"""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import DIRECTIVES, VALUES, Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.names import FullName, starts_with
from kpsmigrate.cpp.view import View

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase


class Survey:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._in_headers = cache(self._find_in_headers)
        self._is_alias = cache(self._find_alias)

    def scopes_in_reach(
        self, view: View, namespace: FullName, word: str, scope_only: bool
    ) -> list[FullName] | None:
        """The namespaces whose member a word may be, innermost first. None if it may be anything else."""
        own = own_declarations(view, word, scope_only)
        declared = self._in_headers(word, scope_only)
        if declared is None or any(declaration.kind is not Kind.NAMESPACE for declaration in own):
            return None
        scopes = declared.union(declaration.scope or () for declaration in own)
        outside = [scope for scope in scopes if not starts_with(namespace, scope)]
        if outside and self._may_be_nominated(view, outside):
            return None
        return sorted(
            (s for s in scopes if s not in outside or starts_with(s, namespace)), key=len, reverse=True
        )

    def _find_in_headers(self, word: str, scope_only: bool) -> frozenset[FullName] | None:
        code = self._code
        declared = code.index(word).everywhere(code.visibility.headers)
        declared = [d for d in declared if not (scope_only and d.kind in VALUES)]
        if any(declaration.of_class for declaration in declared):
            return None
        assumed = (name[:-1] for name in code.assumed_by_word[word])
        return frozenset((*assumed, *(declaration.scope or () for declaration in declared)))

    def _may_be_nominated(self, view: View, scopes: list[FullName]) -> bool:
        """Going by the last word of each using-directive, which names the namespace or an alias."""
        own = {_last_word(directive) for directive in declarations_of(view, DIRECTIVES).all}
        words = own | self.nominated_in_headers
        return any(scope[-1] in words for scope in scopes) or any(
            self._is_alias(word) or (word in own and _alias_pattern(word).search(view.code)) for word in words
        )

    @cached_property
    def nominated_in_headers(self) -> set[str]:
        return set(map(_last_word, self._code.index(DIRECTIVES).everywhere(self._code.visibility.headers)))

    def _find_alias(self, word: str) -> bool:
        code, pattern = self._code, _alias_pattern(word)
        holding = code.files_holding(word, code.headers)
        return not word or word in code.macros or any(pattern.search(code.outline(p).text) for p in holding)


def own_declarations(view: View, word: str, scope_only: bool) -> list[Declaration]:
    declared = declarations_of(view, word).all
    return [d for d in declared if d.kind not in VALUES] if scope_only else declared


def _last_word(directive: Declaration) -> str:
    return directive.target.words[-1] if directive.target else ""


def _alias_pattern(word: str) -> re.Pattern[str]:
    return re.compile(rf"namespace\s+{re.escape(word)}\s*=")
