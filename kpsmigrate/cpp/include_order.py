"""Whether two `#include` lines can change places."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.directives import Include
from kpsmigrate.cpp.exports import macros_of
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.reliance import Offer
from kpsmigrate.cpp.standard_library import is_cpp_header, standard_library
from kpsmigrate.cpp.visibility import FileSet
from kpsmigrate.words import vocabulary

# The macros that configure system headers.
_SYSTEM_SWITCH = re.compile(r"NDEBUG|NOMINMAX|UNICODE|WIN32_\w+|_[A-Z_]\w*")


class IncludeOrder:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._spelling: dict[str, FileSet] = defaultdict(int)  # the files that hold each word
        self._words = cache(self._find_words)
        self._loose_words = cache(self._find_loose_words)
        self._offer = cache(lambda path: Offer(code, path))
        self._macros = cache(lambda path: macros_of(code.outline(path)))
        self._declares = cache(self._find_declares)

    def matters(
        self, source: Outline, start: int, before: Sequence[Include], after: Sequence[Include]
    ) -> bool:
        """Whether the same includes mean something else in a new order, from an offset on."""
        places = {line.name: place for place, line in reversed(list(enumerate(after)))}
        kept = [line for line in before if line.name in places]
        swapped = [(a, b) for a, b in combinations(kept, 2) if places[a.name] > places[b.name]]
        if not swapped:
            return False
        visibility, arms_at = self._code.visibility, source.conditionals.at
        given = arms_at(start)
        files = {line: self._code.includes.resolve(source.path, line.name, line.quoted) for line in kept}
        at_start = visibility.read_before(source.path, start, given) | visibility.bit(source.path)
        for first, second in swapped:
            earlier = at_start
            for line in kept[: kept.index(first)]:
                is_sure = arms_at(line.directive.start) in ((), arms_at(first.directive.start))
                if (file := files[line]) and is_sure and places[line.name] < places[second.name]:
                    earlier |= visibility.read_through(file, given, source.path)
            one, other = (visibility.closure(f) & ~earlier if f else 0 for f in (files[first], files[second]))
            if (
                self._is_relied_on(one & ~other, other, macros_only=False)
                or self._is_relied_on(other & ~one, one, macros_only=True)
                or self._lends_standard_names(one, None if files[first] else first.name, other)
                or (not files[second] and self._configures(one, second.name))
                or (not files[first] and self._configures(other, first.name))
            ):
                return True
        return False

    def _is_relied_on(self, providers: FileSet, users: FileSet, macros_only: bool) -> bool:
        visibility = self._code.visibility
        if not (providers and users):
            return False
        self._learn(providers | users)
        for user in visibility.paths(users):
            for word in self._loose_words(user):
                holders = self._spelling[word] & providers
                for path in visibility.paths(holders) if holders else ():
                    is_offered = word in self._macros(path) or (
                        not macros_only and self._declares(path, word)
                    )
                    if is_offered and self._uses(user, word, path, users):
                        return True
        return False

    def _uses(self, user: str, word: str, provider: str, others: FileSet) -> bool:
        """In its own code, or through one of its macros that the `others` expand."""
        code, offer = self._code, self._offer(provider)
        macros = {macro.name for macro in code.outline(user).macros_holding(word)} - {word}
        callers = (
            (path, name) for name in macros for path in code.visibility.paths(self._spelling[name] & others)
        )
        return any(
            offer.first_among(path, [(offset, name) for offset in code.outline(path).offsets_of(name)])
            for path, name in ((user, word), *callers)
        )

    def _lends_standard_names(self, files: FileSet, header: str | None, users: FileSet) -> bool:
        """Whether some users live on the standard headers that these files include, or that `header` is."""
        visibility, library = self._code.visibility, standard_library()
        lent = visibility.outside_headers(visibility.paths(files), None) | {header or ""}
        for user in visibility.paths(users) if any(map(library.has_header, lent)) else ():
            names = [
                word for word in self._loose_words(user) if word == "std" or word in library.global_names
            ]
            if names:
                own = visibility.outside_headers(visibility.paths(visibility.closure(user)), None)
                if not any(map(is_cpp_header, own)) and any(
                    own.isdisjoint(library.global_names.get(n, ())) for n in names
                ):
                    return True
        return False

    def _configures(self, files: FileSet, outside_header: str) -> bool:
        """As `EIGEN_USE_GPU` does for <Eigen/Core>, which cannot be read."""
        libraries = set(re.split(r"\W", outside_header.upper())[:-1] or [outside_header.upper()])
        names = (name for path in self._code.visibility.paths(files) for name in self._macros(path))
        return any(_SYSTEM_SWITCH.fullmatch(name) or name.partition("_")[0] in libraries for name in names)

    def _find_loose_words(self, path: str) -> list[str]:
        """Its macros, and the words that none of its includes spells. Only those can come from outside."""
        visibility = self._code.visibility
        included = visibility.closure(path) & ~visibility.bit(path)
        self._learn(included)
        is_macro = self._code.macros.count
        return [word for word in self._words(path) if is_macro(word) or not self._spelling[word] & included]

    def _learn(self, files: FileSet) -> None:
        for path in self._code.visibility.paths(files):
            self._words(path)

    def _find_words(self, path: str) -> Iterable[str]:
        source, bit = self._code.outline(path), self._code.visibility.bit(path)
        lines = (
            source.text[line.operand : line.end] for line in source.directives if line.keyword != "include"
        )
        words = [
            word.decode("latin-1") for word in vocabulary(" ".join((source.code, *lines)).encode("latin-1"))
        ]
        for word in words:
            self._spelling[word] |= bit
        return words

    def _find_declares(self, path: str, word: str) -> bool:
        return any(declarations_of(view, word).of_namespaces for view in self._code.outline(path).views)
