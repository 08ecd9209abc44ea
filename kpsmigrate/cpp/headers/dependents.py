"""Searching many files for a use of what one header offers. Few of them need to be lexed."""

import re
from collections.abc import Iterator
from functools import cache

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.reliance import Offer, Use
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Kind
from kpsmigrate.workspace.words import WordFinder

_QUALIFIER = re.compile(rb"(?<!\w)(\w++)::\Z")
_OWN_WAY = re.compile(spaced(r"using namespace|namespace \w+ =").encode())
_LONGEST_QUALIFIER = 80


class Dependents:
    def __init__(self, code: Codebase, offer: Offer) -> None:
        self._code, self.offer = code, offer
        named = {*offer.declared, *offer.macros}
        declarations = [each for alike in offer.declared.values() for each in alike]
        self._functions = {each.name for each in declarations if each.kind is Kind.FUNCTION}
        scopes = {each.scope for each in offer.statements} | {
            d.other_scope for d in declarations if d.other_scope
        }
        self._ways, is_nominated = _ways_into(code, {scope[-1] for scope in scopes if scope})
        self._is_seen_anywhere = is_nominated or () in scopes or bool(code.macros.namespace_openers)
        self._find_ways = WordFinder(self._ways).whole_words
        self._unscoped = {*offer.macros, *offer.members, *offer.carriers}
        self._find_words = WordFinder(named).whole_words
        callers = {name for name, body in code.macros.bodies_holding(named) if any(self._candidates(body))}
        self._unscoped |= callers | code.macros.names_reaching(callers)
        self._find_words = WordFinder(named | self._unscoped).whole_words
        self.first_use = cache(self._find_first_use)

    def _find_first_use(self, path: str) -> Use | None:
        return self.offer.first_among(path, list(self._candidates(self._code.tree.read(path))))

    def _candidates(self, data: bytes) -> Iterator[tuple[int, str]]:
        """Less the words that stand where none of the header's scopes is in reach."""
        words = self._find_words(data)
        names_scope = bool(words and self._find_ways(data))
        has_own_way = names_scope and _OWN_WAY.search(data) is not None
        may_be_inside = names_scope or self._is_seen_anywhere or b"namespace" not in data
        for offset, word in words:
            if word in self._unscoped:
                is_candidate = True
            elif data.endswith(b"::", 0, offset) and (
                qualifier := _QUALIFIER.search(data, max(0, offset - _LONGEST_QUALIFIER), offset)
            ):
                scope = qualifier[1].decode()
                is_candidate = has_own_way or scope in self._ways or bool(self._code.macros.count(scope))
            else:
                is_candidate = may_be_inside or word in self._functions
            if is_candidate:
                yield offset, word


def _ways_into(code: Codebase, scopes: set[str]) -> tuple[set[str], bool]:
    """The qualifiers that lead into some scopes, and whether a header has a using-directive for one."""
    directives = code.index(DIRECTIVES).everywhere(code.visibility.headers)
    ways: set[str] = set()
    leading = []
    while new := scopes - ways:
        ways |= new
        leading = [each for each in directives if not each.target or each.target.words[-1] in ways]
        scopes = code.global_lookup.aliases_of(ways) | {each.scope[-1] for each in leading if each.scope}
    return ways, bool(leading)
