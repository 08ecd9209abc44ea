"""Which headers spell a word, and which of them define it. Each is read when it is first asked about."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import members_of
from kpsmigrate.workspace.words import vocabulary


class HeaderWords:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.holders: dict[str, FileSet] = defaultdict(int)  # among the files that are read so far
        self.of = cache(self._find_words)
        self.loose = cache(self._find_loose_words)
        self.homes = cache(self._find_homes)
        self.declarations = cache(self._find_declarations)

    def _find_homes(self, word: str, path: str) -> FileSet:
        """Those of a file and its includes that define a class, function or variable of this name."""
        visibility = self._code.visibility
        self.read(closure := visibility.closure(path))
        return visibility.of(
            holder
            for holder in visibility.paths(self.holders[word] & closure)
            if any(map(_is_definition, self.declarations(holder, word)))
        )

    def _find_loose_words(self, path: str) -> list[str]:
        """Its macros, and the words that none of its includes spells. Only those can come from outside."""
        visibility = self._code.visibility
        included = visibility.closure(path) & ~visibility.bit(path)
        self.read(included)
        is_macro = self._code.macros.count
        return [
            word
            for word in self.of(path)
            if is_macro(word) or (not self.holders[word] & included and is_identifier(word))
        ]

    def read(self, files: FileSet) -> None:
        for path in self._code.visibility.paths(files):
            self.of(path)

    def _find_words(self, path: str) -> Iterable[str]:
        source, bit = self._code.source_file(path), self._code.visibility.bit(path)
        lines = (
            source.text[line.operand : line.end] for line in source.directives if line.keyword != "include"
        )
        words = [
            word.decode("latin-1") for word in vocabulary(" ".join((source.code, *lines)).encode("latin-1"))
        ]
        for word in words:
            self.holders[word] |= bit
        return words

    def _find_declarations(self, path: str, word: str) -> list[Declaration]:
        return [
            each
            for variant in self._code.source_file(path).variants
            for each in members_of(variant, word)
            if not each.is_local and each.kind is not Kind.NAMESPACE
        ]


def _is_definition(declaration: Declaration) -> bool:
    if declaration.kind is Kind.CLASS:
        return declaration.body is not None
    return declaration.kind in (Kind.FUNCTION, Kind.FIELD)
