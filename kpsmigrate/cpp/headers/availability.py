"""Whether a name can be used at a place: in every configuration, and for a macro at each expansion."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Need
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.directives import Arms
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.workspace.tree import is_header

_IMPORT = re.compile(r"\b(?:import|module)\s+[\w.:]+\s*;")
_CUDA_SUFFIXES = (".cu", ".cuh", ".cu.h", ".hip")  # whose compilers declare much with no include
_HELD: Memo[re.Pattern[str], bool] = Memo()


class Reason(Enum):
    UNDECLARED = auto()  # in the whole root
    NOT_INCLUDED = auto()
    STANDARD_HEADER = auto()  # is not included
    LIBRARY_HEADER = auto()  # is outside the root, and not known to be included


class Supply(NamedTuple):
    """What a rule says about where its new name comes from."""

    is_own: bool  # the root defines it, so no library can stand in
    added: tuple[str, ...]  # the headers that each edited file gets; "" for one outside the root
    headers: tuple[str, ...]  # those of a library that declare it


class Gap(NamedTuple):
    """Why a name cannot be used. For a macro's body, the place is an expansion."""

    reason: Reason
    source: SourceFile
    offset: int
    header: str = ""  # that would close it


class _Origin(NamedTuple):
    """A declaration or a macro's definition."""

    source: SourceFile
    offset: int

    @property
    def arms(self) -> Arms:
        return self.source.conditionals.at(self.offset)


def _holds(source: SourceFile, pattern: re.Pattern[str]) -> bool:
    """Each site asks, so a file is searched once."""
    known = source.memos[_HELD]
    if pattern not in known:
        known[pattern] = pattern.search(source.code) is not None
    return known[pattern]


def _is_closed(scope: Declaration) -> bool:
    """Whether all its members are in the root. A namespace can go on outside."""
    if scope.kind is Kind.CLASS:
        return scope.body is not None and not head_of(scope.variant, scope.body).bases
    return scope.kind is Kind.ALIAS and not scope.target


class Availability:
    """Of one name that takes the place of others.

    Unless `is_strict`, a name passes if some configuration could see it, or if no file declares it.
    """

    def __init__(self, code: Codebase, need: Need, supply: Supply, is_strict: bool) -> None:
        self._code, self._name, self._replaced = code, Spelling(need.words, need.rooted), need.replaces
        self._was_old_seen = not need.is_assumed
        self._is_own, self._added, self._library_headers = supply
        self._is_strict = is_strict
        self._of_macros: dict[Variant, Gap | None] = {}

    def gap(self, variant: Variant, position: int) -> Gap | None:
        if not variant.macro:
            return self._in_file(variant, position, ())
        if variant not in self._of_macros:
            self._of_macros[variant] = self._in_macro(variant)
        return self._of_macros[variant]

    def _in_macro(self, body: Variant) -> Gap | None:
        assert body.macro
        source, start = body.source, body.macro.directive.start
        if not source.variants or not self._in_file(source.variants[0], start, ()):
            return None
        arms, is_expanded = source.conditionals.at(start), False
        for variant, position in self._code.expansions.all_sites(body.macro):
            is_expanded = True
            if gap := self._in_file(variant, position, arms):
                return gap
        return None if is_expanded else self._in_file(source.variants[0], len(source.text), arms)

    def _in_file(self, variant: Variant, position: int, given: Arms) -> Gap | None:
        place, words = LookupContext(variant, position), self._name.words
        given = (*given, *place.arms)
        if self._is_in_sight(place, given):
            return None
        everywhere = place.seeing(self._headers & ~self._code.visibility.bit(variant.source.path))
        origins = [] if words[0] == "std" else list(self._origins(everywhere, self._name))
        if not origins:
            gap = self._from_outside(place, given) if self._is_strict else None
            # A fragment may live on the declarations of the units that paste it.
            return None if gap and self._comes_from_includers(variant.source, given, set()) else gap
        if self._sees_old(place):
            is_met = self._comes_with_old(place, given)
        else:
            is_met = not self._is_strict or self._comes_from_includers(variant.source, given, set())
        return None if is_met else Gap(Reason.NOT_INCLUDED, variant.source, position, origins[0].source.path)

    def _is_in_sight(self, place: LookupContext, given: Arms) -> bool:
        visibility, path = self._code.visibility, place.variant.source.path
        added = reduce(or_, (visibility.read_through(file, given, path) for file in self._added if file), 0)
        if not self._is_strict:
            return any(self._origins(place.seeing(place.files | added), self._name))
        files = visibility.read_before(path, place.position, given) | added
        by_file = defaultdict(list)
        for origin in self._origins(place.seeing(files), self._name):
            by_file[origin.source].append(origin.arms)
        return any(source.conditionals.cover(arms, given) for source, arms in by_file.items())

    def _origins(self, place: LookupContext, name: Spelling) -> Iterator[_Origin]:
        code, source = self._code, place.variant.source
        for macro in code.macros.definitions(name.words[0]) if len(name.words) == 1 else ():
            is_own = macro.source.path == source.path
            if (
                macro.body_start < place.position
                if is_own
                else code.visibility.bit(macro.source.path) & place.files
            ):
                yield _Origin(macro.source, macro.directive.start)
        for _, _, found in code.lookup.among_files(place, name, scope_only=False):
            if found:
                redeclared = place.members(found.scope, found.name) if found.scope is not None else []
                yield from (_Origin(each.variant.source, each.offset) for each in (found, *redeclared))

    def _old_origins(self, place: LookupContext) -> list[_Origin]:
        spellings = (Spelling(words, self._name.rooted) for words in self._replaced)
        return [origin for spelling in spellings for origin in self._origins(place, spelling)]

    def _sees_old(self, place: LookupContext) -> bool:
        """Whether the file declares or includes what it uses. A header need not."""
        source = place.variant.source
        if self._old_origins(place):
            return True
        return self._is_strict and (
            not is_header(source.path) or bool(source.includes and not self._is_old_known)
        )

    def _comes_with_old(self, place: LookupContext, given: Arms) -> bool:
        """Whether each configuration that declares the old name here declares the new one too."""
        origins = self._old_origins(place)
        return bool(origins) and all(
            (origin.arms and self._is_in_sight(place, (*given, *origin.arms)))
            or self._is_in_header(origin, place, (*given, *origin.arms))
            for origin in origins
        )

    def _is_in_header(self, origin: _Origin, user: LookupContext, given: Arms) -> bool:
        header, visibility = origin.source, self._code.visibility
        if not header.variants or visibility.closure(header.path) & visibility.bit(user.variant.source.path):
            return False
        return self._is_in_sight(LookupContext(header.variants[0], len(header.text)), given)

    def _comes_from_includers(self, header: SourceFile, given: Arms, visited: set[str]) -> bool:
        visited.add(header.path)
        includers = list(self._code.visibility.includers(header.path))
        for path, offset in includers:
            source = self._code.source_file(path)
            if path in visited or not source.variants:
                continue
            place = LookupContext(source.variants[0], offset)
            arms = (*given, *place.arms)
            if self._is_in_sight(place, arms):
                continue
            # The old name of a definition that has been renamed is nowhere to be seen.
            passes_on = self._is_own and is_header(path) and not self._old_origins(place)
            if not (
                self._comes_with_old(place, arms)
                if self._sees_old(place) and not passes_on
                else self._comes_from_includers(source, arms, visited)
            ):
                return False
        return bool(includers)

    def _from_outside(self, place: LookupContext, given: Arms) -> Gap | None:
        """For a name that no header of the root declares."""
        source, (head, *rest) = place.variant.source, self._name.words
        gap = Gap(Reason.UNDECLARED, source, place.position)
        if _holds(source, _IMPORT):  # lookup does not follow modules
            return None if self._code.declares(self._name.words) or not self._is_own else gap
        if self._is_own:
            # Lookup sees no declaration that a macro makes, under either name.
            return gap if self._was_old_seen or self._code.declares(self._name.words) else None
        is_old_declared = (
            self._was_old_seen
            or self._is_old_known
            or (self._is_old_standard and bool(source.includes))
            or bool(self._old_origins(place))
        )
        if head != "std" and (scopes := self._declared_scopes(place)):
            if is_old_declared or any(_is_closed(each) or self._still_spells_old(each) for each in scopes):
                return gap
            if not self._library_headers:
                return None
        if self._library_headers and not self._added:
            return self._from_library(place, given)
        if self._added or not (is_old_declared or source.includes):
            return None
        visibility = self._code.visibility
        # A header that includes nothing lives on what its includers do.
        is_dependent = is_header(source.path) and not source.includes
        files = visibility.compiled_with(source.path) if is_dependent else visibility.closure(source.path)
        outside = visibility.outside_headers(visibility.paths(files), None)
        if head == "std" and rest:
            header = standard_library().missing_header(rest[0], outside)
            return gap._replace(reason=Reason.STANDARD_HEADER, header=header) if header else None
        if not is_old_declared or head.startswith("__") or source.path.endswith(_CUDA_SUFFIXES):
            return None
        library = standard_library()
        is_standard = not rest and bool(outside) and head in library.global_names
        return gap if all(map(library.has_header, outside)) and not is_standard else None

    def _still_spells_old(self, scope: Declaration) -> bool:
        """Then the class's file may declare the member in a way that lookup cannot read."""
        words = (whole_word(old[-1]) for old in self._replaced)
        return scope.kind is Kind.CLASS and any(_holds(scope.variant.source, word) for word in words)

    def _from_library(self, place: LookupContext, given: Arms) -> Gap | None:
        visibility, source = self._code.visibility, place.variant.source
        files = visibility.paths(visibility.read_before(source.path, place.position, given))
        own = self._code.includes.sure_lines(source.path, given)
        included = {line.include.name for line in own if line.include.directive.start < place.position}
        if (included | visibility.outside_headers(files, given)).isdisjoint(self._library_headers):
            return Gap(Reason.LIBRARY_HEADER, source, place.position, self._library_headers[0])
        return None

    def _declared_scopes(self, place: LookupContext) -> list[Declaration]:
        """What the root declares of the name's qualifiers."""
        everywhere, words = place.seeing(self._headers), self._name.words
        qualifiers = (self._name._replace(words=words[:depth]) for depth in range(1, len(words)))
        bindings = (m for each in qualifiers for m in self._code.lookup.at(everywhere, each, scope_only=True))
        return [binding.declaration for binding in bindings if binding.declaration]

    @property
    def _headers(self) -> FileSet:
        return self._code.visibility.headers

    @cached_property
    def _is_old_standard(self) -> bool:
        """Then the new name is no part of some other library that brought the old one."""
        library = standard_library()
        return any(words[0] == "std" or words[0] in library.global_names for words in self._replaced)

    @cached_property
    def _is_old_known(self) -> bool:
        """Whether some header declares what the name replaces. If not, both may come from a library."""
        return any(self._code.declares(words, self._headers) for words in self._replaced)
