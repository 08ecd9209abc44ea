"""The `types` of a variable rule."""

import re
from functools import cache

from kpsmigrate.core.tables import Table
from kpsmigrate.cpp.preprocess.lexer import whole_word_pattern
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import candidate_search
from kpsmigrate.editing.type_patterns import read_type_pattern

_DEDUCED = re.compile(r"\b(?:auto|decltype)\b")


class TypeFilter:
    def __init__(self, table: Table) -> None:
        self._entries = [read_type_pattern(table, text) for text in table.texts("types")]
        self._takes_any = all(entry.excludes for entry in self._entries)
        wanted = (entry.globs[-1] for entry in self._entries if not entry.excludes)
        self._any_wanted = re.compile("|".join(map(_last_word_pattern, wanted)))

    def may_be_declared(self, code: str, word: str, macros: MacroTable) -> bool:
        """A quick test that some statement holds both a candidate and a wanted type, or a macro."""
        end = -1
        for match in candidate_search(word).finditer(code):
            if match.start() > end:
                end = code.find(";", match.end()) % (len(code) + 1)
                start = code.rfind(";", 0, match.start()) + 1
                if self._takes_any or self._any_wanted.search(code, start, end):
                    return True
                if _DEDUCED.search(code, start, end) and self._any_wanted.search(code):
                    return True
                if any(map(macros.count, _calls_taking(word).findall(code, start, end))):
                    return True
        return False

    def accepts(self, declaration: Declaration) -> bool:
        """A variable of unknown type is left alone, which is always safe."""
        if not self._entries:
            return True
        from kpsmigrate.cpp.types.matching import declaration_has_type

        verdict = declaration_has_type(declaration, self._entries)
        return self._takes_any if verdict is None else verdict


@cache
def _calls_taking(word: str) -> re.Pattern[str]:
    return re.compile(rf"\b(\w++)\s*\((?:[^()]*,)?\s*{re.escape(word)}\s*[,)]")


def _last_word_pattern(glob: str) -> str:
    literal = max(re.split(r"[*? ]", glob), key=len)
    return whole_word_pattern(glob) if glob == literal else re.escape(literal)
