"""Whether two `#include` lines can change places."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.directives import Include
from kpsmigrate.cpp.exports import macros_of
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.reliance import Offer
from kpsmigrate.cpp.standard_library import is_cpp_header, standard_library, std_members
from kpsmigrate.cpp.visibility import FileSet
from kpsmigrate.words import vocabulary

# The macros that configure system headers.
_SYSTEM_SWITCH = re.compile(
    r"NDEBUG|NOMINMAX|UNICODE|WIN32_\w+|_(?:[A-Z]\w*_SOURCE|GLIBCXX_\w+|LIBCPP_\w+|FILE_OFFSET_BITS|USE_MATH_DEFINES|CRT_\w+|WIN32_\w+|_STDC_\w+)"
)


class _Read(NamedTuple):
    """What some lines bring in."""

    files: FileSet
    libraries: set[str]  # headers outside the root


class IncludeOrder:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._spelling: dict[str, FileSet] = defaultdict(int)  # the files that hold each word
        self._words = cache(self._find_words)
        self._loose_words = cache(self._find_loose_words)
        self._offer = cache(lambda path: Offer(code, path))
        self._macros = cache(lambda path: macros_of(code.outline(path)))
        self._declarations = cache(self._find_declarations)
        self._std_members = cache(lambda path: std_members(code.outline(path)))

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
        above = {line.name for line in source.includes if line.directive.start < start}
        for first, second in swapped:
            arms = (), arms_at(first.directive.start)
            staying = [
                line
                for line in kept[: kept.index(first)]
                if places[line.name] < places[second.name] and arms_at(line.directive.start) in arms
            ]
            through = (
                visibility.read_through(file, given, source.path) for line in staying if (file := files[line])
            )
            earlier = _Read(reduce(or_, through, at_start), above | {line.name for line in staying})
            one, other = (self._read_by(line, files[line], earlier) for line in (first, second))
            if (
                self._is_relied_on(one.files & ~other.files, other.files, was_read_first=True)
                or self._is_relied_on(other.files & ~one.files, one.files, was_read_first=False)
                or self._lends_standard_names(
                    one, other.files, earlier._replace(files=earlier.files & ~visibility.bit(source.path))
                )
                or self._configures(one, other)
                or self._configures(other, one)
            ):
                return True
        return False

    def _read_by(self, line: Include, file: str | None, earlier: _Read) -> _Read:
        """A header that is missing from a folder of the root is still to be made, and is no library's."""
        if file:
            return _Read(self._code.visibility.closure(file) & ~earlier.files, set())
        return _Read(
            0, set() if line.quoted and line.name.partition("/")[0] in self._top_folders else {line.name}
        )

    @cached_property
    def _top_folders(self) -> set[str]:
        return {path.partition("/")[0] for path in self._code.tree.paths}

    def _is_relied_on(self, providers: FileSet, users: FileSet, was_read_first: bool) -> bool:
        visibility = self._code.visibility
        if not (providers and users):
            return False
        self._learn(providers | users)
        for user in visibility.paths(users):
            for word in self._loose_words(user):
                holders = self._spelling[word] & providers
                for path in visibility.paths(holders) if holders else ():
                    if was_read_first:
                        is_offered = word in self._macros(path) or self._declares(path, word, user)
                    else:  # a macro may come to replace a word, unless that is the compiler's own
                        is_offered = word in self._macros(path) and not word.startswith("__")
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

    def _lends_standard_names(self, lender: _Read, users: FileSet, earlier: _Read) -> bool:
        """Whether some users live on standard headers that only the lender includes."""
        library, visibility = standard_library(), self._code.visibility
        had = self._outside_headers(earlier)
        lent = set(filter(library.has_header, self._outside_headers(lender) - had)) if users else set()
        for user in visibility.paths(users) if lent else ():
            own = had | self._outside_headers(_Read(visibility.closure(user), set()))
            own = library.with_usual_company(own)
            members = self._std_members(user) if "std" in self._words(user) else ()
            if any(
                library.missing_header(name, own) and not library.missing_header(name, lent)
                for name in members
            ):
                return True
            providers = (library.global_names.get(word, ()) for word in self._loose_words(user))
            if not any(map(is_cpp_header, own)) and any(
                own.isdisjoint(each) and lent & set(each) for each in providers
            ):
                return True
        return False

    def _outside_headers(self, read: _Read) -> set[str]:
        visibility = self._code.visibility
        return read.libraries | visibility.outside_headers(visibility.paths(read.files), None)

    def _configures(self, one: _Read, other: _Read) -> bool:
        """As `EIGEN_USE_GPU` does for <Eigen/Core>, which cannot be read."""
        if not other.libraries:
            return False
        prefixes = {
            word for name in other.libraries for word in re.split(r"\W", name.upper().removesuffix(".H"))
        }
        names = (name for path in self._code.visibility.paths(one.files) for name in self._macros(path))
        return any(_SYSTEM_SWITCH.fullmatch(name) or name.partition("_")[0] in prefixes for name in names)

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

    def _declares(self, path: str, word: str, user: str) -> bool:
        """A forward declaration adds nothing where the user includes a library that may define the class."""
        declared = self._declarations(path, word)
        if any(each.kind is not Kind.CLASS or each.body for each in declared):
            return True
        own = _Read(self._code.visibility.closure(user), set())
        return bool(declared) and all(map(standard_library().has_header, self._outside_headers(own)))

    def _find_declarations(self, path: str, word: str) -> list[Declaration]:
        return [
            each
            for view in self._code.outline(path).views
            for each in declarations_of(view, word).of_namespaces
        ]
