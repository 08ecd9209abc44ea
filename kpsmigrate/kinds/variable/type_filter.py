"""The `types` of a variable rule."""

import re
from functools import cache

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.tables import Table
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import candidate_search
from kpsmigrate.editing.type_patterns import read_type_pattern

_GOES_ON = re.compile(r"\}\s*(?:[(),*]|\w+\s*(?:[,=\[]|\Z))")
_ACCEPTED: Memo[tuple["TypeFilter", Declaration], bool] = Memo()


class TypeFilter:
    def __init__(self, table: Table) -> None:
        self._entries = [read_type_pattern(table, text) for text in table.texts("types")]
        self._takes_any = all(entry.excludes for entry in self._entries)
        # One pattern for each, since only one that starts with a literal is found quickly.
        self._wanted = [_last_word(entry.globs[-1]) for entry in self._entries if not entry.excludes]

    def may_be_declared(self, code: str, word: str, macros: MacroTable) -> bool:
        """A quick test that some statement holds both a candidate and a wanted type, or a macro."""
        end, may_be_deduced = -1, False
        for match in candidate_search(word).finditer(code):
            if match.start() > end:
                end = code.find(";", match.end()) % (len(code) + 1)
                statement = code[code.rfind(";", 0, match.start()) + 1 : end]
                if self._takes_any or self._is_wanted_in(statement):
                    return True
                if any(map(macros.count, _calls_taking(word).findall(statement))):
                    return True
                may_be_deduced = may_be_deduced or "auto" in statement or "decltype" in statement
                # The type stands before an earlier `;` in `T a = [] { f(); }(), b;`.
                may_be_deduced = may_be_deduced or _GOES_ON.search(statement) is not None
        return may_be_deduced and self._is_wanted_in(code)

    def _is_wanted_in(self, code: str) -> bool:
        return any(pattern.search(code) for pattern in self._wanted)

    def accepts(self, declaration: Declaration) -> bool:
        """A variable of unknown type is left alone, which is always safe."""
        if not self._entries:
            return True
        known = declaration.variant.memos[_ACCEPTED]
        if (self, declaration) not in known:
            from kpsmigrate.cpp.types.matching import declaration_has_type

            verdict = declaration_has_type(declaration, self._entries)
            known[self, declaration] = self._takes_any if verdict is None else verdict
        return known[self, declaration]


@cache
def _calls_taking(word: str) -> re.Pattern[str]:
    return re.compile(rf"\b(\w++)\s*\((?:[^()]*,)?\s*{re.escape(word)}\s*[,)]")


def _last_word(glob: str) -> re.Pattern[str]:
    literal = max(re.split(r"[*? ]", glob), key=len)
    return whole_word(glob) if glob == literal else re.compile(re.escape(literal))
