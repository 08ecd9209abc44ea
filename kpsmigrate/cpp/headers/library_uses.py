"""What a file takes from headers outside the root."""

from functools import cache

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.reliance import Use
from kpsmigrate.cpp.headers.standard_library import standard_library, std_members
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.workspace.words import vocabulary


class LibraryUses:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._words = cache(self._find_words)
        self._included = cache(self._find_included)
        self.lacks_standard_header = cache(self._find_lacks_standard_header)
        self.first_unexplained = cache(self._find_first_unexplained)

    def first_from(self, header: str, path: str, others: set[str]) -> Use | None:
        """A name of one standard header that neither the file's own includes nor some `others` bring."""
        library, source = standard_library(), self._code.source_file(path)
        included = self._included(path) | others
        members = std_members(source)
        for word in sorted(self._words(path)):
            is_member = word in members or "" in members
            if is_member and library.loses_member(word, header, included):
                use = self._first_mention(source, word, qualifiers=("std",))
                if use := use or ("" in members and self._first_free_use(source, word)) or None:
                    return use
            is_lost = library.brings_global(word, {header}) and not library.brings_global(word, included)
            if "" not in members and not source.path.endswith(".c"):
                is_lost |= library.loses_overloads(word, header, included)
            if is_lost and (use := self._first_free_use(source, word)):
                return use
        return None

    def _find_lacks_standard_header(self, path: str) -> bool:
        """Whether a file uses a standard name that its own includes are not known to bring."""
        library, source, included = standard_library(), self._code.source_file(path), self._included(path)
        if any(not library.lists(n) or library.missing_header(n, included) for n in std_members(source)):
            return True
        return any(
            not library.brings_global(word, included) and self._first_free_use(source, word)
            for word in self._words(path).intersection(library.global_names)
        )

    def _find_first_unexplained(self, path: str) -> Use | None:
        """A word that comes neither from the root nor from the standard headers that the file includes."""
        visibility, library, source = self._code.visibility, standard_library(), self._code.source_file(path)
        words = self._words(path) - KEYWORDS - {"std", "final", "override"}
        for other in visibility.paths(visibility.closure(path) & ~visibility.bit(path)):
            words -= self._words(other) - library.global_names.keys()
        included = self._included(path)
        loose = (w for w in sorted(words) if w[0].isalpha() and not library.brings_global(w, included))
        return next(filter(None, (self._first_free_use(source, word) for word in loose)), None)

    def _first_free_use(self, source: SourceFile, word: str) -> Use | None:
        """Of a global name that the root does not declare."""
        code = self._code
        own = (each for variant in source.variants for each in declarations_of(variant, word).all)
        if any(each.kind is not Kind.USING for each in own):
            return None
        files = code.visibility.closure(source.path)
        if any(code.visibility.bit(macro.source.path) & files for macro in code.macros.definitions(word)):
            return None
        use = self._first_mention(source, word, qualifiers=())
        return None if not use or code.index(word).holders((), files) else use

    def _first_mention(self, source: SourceFile, word: str, qualifiers: tuple[str, ...]) -> Use | None:
        for variant, position in source.code_places(word):
            if variant.macro and variant.macro.has_parameter(word):
                continue
            name = name_ending_at(variant, position, word)
            if not name.is_member_access and name.spelling.words[:-1] == qualifiers:
                return Use(source.path, variant.base + position, word)
        return None

    def _find_included(self, path: str) -> set[str]:
        visibility = self._code.visibility
        return visibility.outside_headers(visibility.paths(visibility.closure(path, surely=True)), ())

    def _find_words(self, path: str) -> set[str]:
        source = self._code.source_file(path)
        code = " ".join((source.code, *(macro.body.code for macro in source.macros)))
        return {word.decode("latin-1") for word in vocabulary(code.encode("latin-1"))}
