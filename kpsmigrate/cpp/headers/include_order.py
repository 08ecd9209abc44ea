"""Whether two `#include` lines can change places."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import combinations
from operator import and_, or_
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.exports import final_macros, guard_of, macros_of
from kpsmigrate.cpp.headers.header_words import HeaderWords
from kpsmigrate.cpp.headers.reliance import Offer
from kpsmigrate.cpp.headers.side_effects import Overload, SideEffects, inherits_macro
from kpsmigrate.cpp.headers.standard_library import is_cpp_header, standard_library, std_members
from kpsmigrate.cpp.headers.switches import first_switch, is_library_header, is_system_switch
from kpsmigrate.cpp.preprocess.directives import Include
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Kind


class _Read(NamedTuple):
    """What some lines bring in."""

    files: FileSet
    libraries: set[str]  # headers outside the root


class IncludeOrder:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._words = HeaderWords(code)
        self._useless: dict[tuple[str, bool], FileSet] = defaultdict(int)  # known to offer a file nothing
        self._offer = cache(lambda path: Offer(code, path))
        self._macros = cache(lambda path: macros_of(code.source_file(path)))
        self._guard = cache(lambda path: guard_of(code.source_file(path)))
        self._effects = cache(lambda path: SideEffects(code, path))
        self._final_macros = cache(lambda path: final_macros(code.source_file(path)))
        self._called_at_start = cache(self._find_called_at_start)
        self._is_inherited = cache(self._find_is_inherited)
        self._std_members = cache(lambda path: std_members(code.source_file(path)))

    def matters(
        self, source: SourceFile, start: int, before: Sequence[Include], after: Sequence[Include]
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
                or self._interferes(source.path, one.files, other.files)
            ):
                return True
        return False

    def _read_by(self, line: Include, file: str | None, earlier: _Read) -> _Read:
        if file:
            return _Read(self._code.visibility.closure(file) & ~earlier.files, set())
        return _Read(0, {line.name} if is_library_header(self._code, line.name, line.quoted) else set())

    def _is_relied_on(self, providers: FileSet, users: FileSet, was_read_first: bool) -> bool:
        visibility = self._code.visibility
        if not (providers and users):
            return False
        self._words.read(providers | users)
        return any(
            self._uses(user, word, path, users)
            for user in visibility.paths(users)
            for word, path in self._offered_to(user, providers, was_read_first)
        )

    def _offered_to(self, user: str, providers: FileSet, was_read_first: bool) -> Iterator[tuple[str, str]]:
        """Each loose word of a file, with each provider that has it."""
        useless = self._useless[user, was_read_first]
        if not (unsure := providers & ~useless):
            return
        useless |= unsure
        for word in self._words.loose(user):
            holders = self._words.holders[word] & unsure
            for path in self._code.visibility.paths(holders) if holders else ():
                is_macro = word in self._macros(path) or word in self._guard(path)
                if was_read_first:
                    is_offered = is_macro or self._declares(path, word, user)
                else:  # a macro may come to replace a word, unless that is the compiler's own
                    is_offered = is_macro and not word.startswith("__")
                if is_offered:
                    useless &= ~self._code.visibility.bit(path)
                    yield word, path
        self._useless[user, was_read_first] = useless

    def _uses(self, user: str, word: str, provider: str, others: FileSet) -> bool:
        """In its own code, or through one of its macros that the `others` expand."""
        code, offer = self._code, self._offer(provider)
        macros = {macro.name for macro in code.source_file(user).macros_holding(word)} - {word}
        callers = (
            (path, name)
            for name in macros
            for path in code.visibility.paths(self._words.holders[name] & others)
        )
        return any(
            offer.first_among(path, [(offset, name) for offset in code.source_file(path).offsets_of(name)])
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
            members = self._std_members(user) if "std" in self._words.of(user) else ()
            if any(
                library.missing_header(name, own) and not library.missing_header(name, lent)
                for name in members
            ):
                return True
            providers = (library.global_names.get(word, ()) for word in self._words.loose(user))
            if not any(map(is_cpp_header, own)) and any(
                own.isdisjoint(each) and lent & set(each) for each in providers
            ):
                return True
        return False

    def _outside_headers(self, read: _Read) -> set[str]:
        visibility = self._code.visibility
        return read.libraries | visibility.outside_headers(visibility.paths(read.files), None)

    def _configures(self, one: _Read, other: _Read) -> bool:
        names = (name for path in self._code.visibility.paths(one.files) for name in self._macros(path))
        return bool(first_switch(names, other.libraries))

    def _interferes(self, includer: str, first: FileSet, second: FileSet) -> bool:
        """Whether the files of one line act on those of a later one in a way that no loose word shows."""
        only_first, only_second = first & ~second, second & ~first
        if not (only_first and only_second):
            return False
        paths = self._code.visibility.paths
        return (
            any(
                self._is_inherited(name, includer) for name in self._macros_set_apart(only_first, only_second)
            )
            or any(self._lends_usings(path, only_second) for path in paths(only_first))
            or any(self._lends_usings(path, only_first) for path in paths(only_second))
            or any(
                self._is_applied(overload, path, only_first, only_second)
                for path in paths(only_first)
                for overload in self._effects(path).overloads
            )
            or self._initialise_alike(only_first, only_second)
        )

    def _macros_set_apart(self, one: FileSet, other: FileSet) -> Iterator[str]:
        """Of a `#define` and an `#undef`, or of two definitions, the later one holds."""
        visibility = self._code.visibility
        for own, rivals in ((one, other), (other, one)):
            for path in visibility.paths(own):
                for name, body in self._effects(path).contested_macros.items():
                    holders = self._words.holders[name] & rivals
                    for rival in visibility.paths(holders) if holders else ():
                        if self._final_macros(rival).get(name, body) != body:
                            yield name

    def _find_is_inherited(self, macro: str, includer: str) -> bool:
        """Whether some code beside a file reads a macro without setting it first."""
        code = self._code
        files = list(code.visibility.paths(code.visibility.compiled_with(includer)))
        sources = map(code.source_file, code.files_holding(macro, files))
        return is_system_switch(macro) or any(inherits_macro(source, macro) for source in sources)

    def _lends_usings(self, provider: str, users: FileSet) -> bool:
        """Whether a using-directive or using-declaration changes what a word of some users means."""
        paths = self._code.visibility.paths
        for declaration in (each for using in self._effects(provider).usings for each in using.declarations):
            if declaration.kind is not Kind.DIRECTIVE:
                words: Iterable[str] = [declaration.name]
            elif declaration.target and declaration.target.words == ("std",):
                if any(map(self._has_bare_standard_name, paths(users))):
                    return True
                continue
            else:
                words = self._offer(provider).declared
            for word in words:
                holders = self._words.holders[word] & users
                if holders and any(self._uses(user, word, provider, users) for user in paths(holders)):
                    return True
        return False

    def _has_bare_standard_name(self, path: str) -> bool:
        members = self._std_members(path)
        return "" not in members and any(map(standard_library().lists, set(self._words.of(path)) - members))

    def _is_applied(self, overload: Overload, provider: str, providers: FileSet, users: FileSet) -> bool:
        """Whether some users may apply an operator or specialisation to types that they have without it."""
        visibility = self._code.visibility
        homes = {word: self._words.homes(word, provider) for word in overload.words}
        if any(files and not files & ~providers for files in homes.values()):
            return False
        types = [word for word, files in homes.items() if files]
        types = types or [
            word for word in overload.words if overload.symbol and standard_library().lists(word)
        ]
        naming = [self._words.holders[word] & ~homes[word] & users for word in types]
        if not overload.symbol:  # it takes all of its arguments to pick a specialisation
            return bool(naming and reduce(and_, naming))
        is_literal = overload.symbol == '""'
        candidates = visibility.paths(reduce(or_, naming, 0))
        return any(is_literal or overload.symbol in self._code.source_file(user).code for user in candidates)

    def _initialise_alike(self, one: FileSet, other: FileSet) -> bool:
        """Variables are set up in their order, which shows where both sides call into one header."""
        paths = self._code.visibility.paths
        first = reduce(or_, map(self._called_at_start, paths(one)))
        return bool(first) and any(first & self._called_at_start(path) for path in paths(other))

    def _find_called_at_start(self, path: str) -> FileSet:
        code, files = self._code, 0
        for word in self._effects(path).initialisers:
            files |= self._words.homes(word, path)
            files |= code.visibility.of(m.source.path for m in code.macros.definitions(word) if m.parameters)
        return files

    def _declares(self, path: str, word: str, user: str) -> bool:
        """A forward declaration adds nothing where the user includes a library that may define the class."""
        declared = self._words.declarations(path, word)
        if any(each.kind is not Kind.CLASS or each.body for each in declared):
            return True
        own = _Read(self._code.visibility.closure(user), set())
        return bool(declared) and all(map(standard_library().has_header, self._outside_headers(own)))
