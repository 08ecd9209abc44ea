"""Which files' declarations a place can see. A set of files is an integer, with one bit for each."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, reduce
from itertools import chain
from operator import or_
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.directives import Arms, exclusive
from kpsmigrate.cpp.preprocess.raw_patterns import directive_end, last_include, spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

FileSet = int


_SEEN: Memo[tuple[int, Arms, bool], FileSet] = Memo()

# Nothing is lexed, so some of the names are in comments.
_INCLUDE = re.compile(spaced(r'include\w*+ ["<]([^">\n]*)').encode())
_SEARCHES_BEFORE_INDEX = 4
_RARE_SHARE = 10  # a header is rare if under one file in this many reads it

_Includers = dict[bytes, dict[bytes, list[int]]]  # by file name, each way to spell it, and who does


def _included_names(data: bytes) -> bytes:
    return b"\n".join(_INCLUDE.findall(data, 0, directive_end(data, last_include(data))))


INCLUDED_NAMES = FileQuery(_included_names, "includes")


class Visibility:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._bits: dict[str, FileSet] = {}
        self._paths: list[str] = []
        self._closures: dict[bool, dict[str, FileSet]] = {False: {}, True: {}}
        self._read_through: dict[tuple[str, frozenset[tuple[str, bool]], FileSet], FileSet] = {}
        self._latest_read: tuple[object, FileSet] = None, 0
        self.compiled_with = cache(self._find_compiled_with)
        self.preceding = cache(self._find_preceding)
        self._read_beside = cache(self._find_read_beside)
        self._before = cache(self._find_before)
        self._reaching = cache(self._find_reaching)
        self._possible_includers = cache(self._find_possible_includers)

    def bit(self, path: str) -> FileSet:
        if path not in self._bits:
            self._bits[path] = 1 << len(self._paths)
            self._paths.append(path)
        return self._bits[path]

    def of(self, paths: Iterable[str]) -> FileSet:
        files = 0
        for path in paths:
            files |= self.bit(path)
        return files

    def paths(self, files: FileSet) -> Iterator[str]:
        return (self._paths[digit.start()] for digit in re.finditer("1", bin(files)[:1:-1]))

    @cached_property
    def headers(self) -> FileSet:
        return self.of(self._code.headers)

    @cached_property
    def everything(self) -> FileSet:
        return self.of(self._code.files)

    @cached_property
    def read_by_c(self) -> FileSet:
        return reduce(or_, map(self.closure, self._code.tree.ending_in((".c",))), 0)

    def at(self, source: SourceFile, offset: int, surely: bool = False, everything: bool = False) -> FileSet:
        """What the includes before an offset bring in: in some configuration, or `surely` in all.

        With `everything`, also those after it.
        """
        starts, paths = source.included
        count = len(starts) if everything else bisect_right(starts, offset)
        conditionals = source.conditionals
        here = conditionals.at(offset)
        seen = source.memos[_SEEN]
        if (key := (count, here, surely)) not in seen:
            files = self.of(self._code.preludes)
            for start, path in zip(starts[:count], paths, strict=False):
                arms = conditionals.at(start)
                if not arms or (conditionals.cover([arms], here) if surely else not exclusive(arms, here)):
                    files |= self.closure(path, surely)
            seen[key] = files & ~self._bits.get(source.path, 0)
        return seen[key]

    def closure(self, path: str, surely: bool = False) -> FileSet:
        """A file and all that it includes."""
        known = self._closures[surely]
        if path not in known:
            edges = self._unknown_edges(path, surely)
            for file in edges:
                known[file] = self.bit(file)
            changed = True
            while changed:  # once more than is needed, unless includes form a circle
                changed = False
                for file, included in edges.items():
                    files = known[file]
                    for other in included:
                        files |= known[other]
                    changed |= files != known[file]
                    known[file] = files
        return known[path]

    def read_before(self, path: str, offset: int, given: Arms) -> FileSet:
        """The files that have been read to their end at an offset, whenever the `given` arms are selected."""
        lines = self._code.includes.sure_lines(path, given)
        count = bisect_right(lines, offset - 1, key=lambda line: line.include.directive.start)
        if self._latest_read[0] != (key := (path, count, given)):  # a file's sites are asked about in turn
            earlier = (self.read_through(line.file, given, path) for line in lines[:count] if line.file)
            self._latest_read = key, reduce(or_, earlier, 0)
        return self._latest_read[1]

    def read_through(self, path: str, given: Arms, includer: str) -> FileSet:
        """What including a file surely brings in. One that includes `includer` back may be half read."""
        own = self.bit(includer)
        is_circular = is_header(includer) and bool(self.closure(path) & own)
        if not given and not is_circular:
            return self.closure(path, surely=True)
        tests = frozenset(test for arm in given for test in arm.tests)
        key = path, tests, own if is_circular else 0
        if key not in self._read_through:
            self._read_through[key] = self._walk(path, given, key[2])
        return self._read_through[key]

    def _walk(self, path: str, given: Arms, unfinished: FileSet) -> FileSet:
        files, entered, pending = 0, {path}, [path]
        while pending:
            file = pending.pop()
            if self.bit(file) == unfinished:
                continue
            lines = self._code.includes.sure_lines(file, given)
            if self.closure(file) & unfinished:
                leading_back = self._code.includes.included_by(file)
                stop = next(line for line, other in leading_back if self.closure(other) & unfinished)
                lines = [line for line in lines if line.include.directive.start <= stop.directive.start]
            else:
                files |= self.bit(file)
            new = {line.file for line in lines if line.file} - entered
            entered |= new
            pending += new
        return files

    def outside_headers(self, files: Iterable[str], given: Arms | None) -> set[str]:
        """What some files include from outside the tree: surely if `given`, else in some configuration."""
        includes = self._code.includes
        lines = (includes.lines_of(f) if given is None else includes.sure_lines(f, given) for f in files)
        return {line.include.name for line in chain.from_iterable(lines) if not line.file}

    def readers(self, path: str) -> list[str]:
        """A file and those that include it, directly or through others. The nearest come first."""
        own = self.bit(path)
        return [file for file in self._reaching(own) if self.closure(file) & own]

    def may_meet(self, path: str, files: FileSet) -> bool:
        """Whether a file may share a translation unit with one of some others."""
        is_embedded = not self.bit(path) & self.everything  # its includes are in no index
        if is_embedded or path in self._reaching(files):
            return True
        return is_header(path) and bool(self.bit(path) & self._read_beside(files))

    def _find_read_beside(self, files: FileSet) -> FileSet:
        """All headers, where so many files may include these that following their includes would not pay."""
        readers = self._reaching(files)
        is_rare = len(readers) * _RARE_SHARE < len(self._code.files)
        return reduce(or_, map(self.closure, readers)) if is_rare else self.headers

    def _find_compiled_with(self, path: str) -> FileSet:
        """The files that share a translation unit with one."""
        return reduce(or_, map(self.closure, self.readers(path)))

    def _unknown_edges(self, path: str, surely: bool) -> dict[str, list[str]]:
        """What each newly reached file includes, with included files before their includers."""
        known = self._closures[surely]
        entered: dict[str, list[str]] = {}
        left: dict[str, list[str]] = {}
        pending = [path]
        while pending:
            file = pending[-1]
            if file in entered:
                left.setdefault(pending.pop(), entered[file])
                continue
            if surely:
                entered[file] = [line.file for line in self._code.includes.sure_lines(file, ()) if line.file]
            else:
                entered[file] = [included for _, included in self._code.includes.included_by(file)]
            pending += (
                included for included in entered[file] if included not in known and included not in entered
            )
        return left

    @cached_property
    def _included_names(self) -> list[bytes]:
        """For each of the codebase's files."""
        included = self._code.tree.gather(INCLUDED_NAMES, self._code.files)
        return [included.get(path, b"") for path in self._code.files]

    @cached_property
    def _all_includers(self) -> _Includers:
        return _index_includers(enumerate(self._included_names))

    def _find_possible_includers(self, path: str) -> list[str]:
        name, spelled = _file_name(path), b"/" + os.fsencode(path)
        if self._possible_includers.cache_info().currsize < _SEARCHES_BEFORE_INDEX:
            index = _index_includers(
                (n, names) for n, names in enumerate(self._included_names) if names.count(name)
            )
        else:
            index = self._all_includers
        ways = index.get(name, {})
        fitting = (ways[way] for way in ways if spelled.endswith(b"/" + way) or b"./" in way)
        return [self._code.files[number] for number in sorted(chain.from_iterable(fitting))]

    def may_be_included(self, path: str) -> bool:
        """For a file that is no header. Few are included, so no index of all includes is needed."""
        return _file_name(path) in self._included_units

    @cached_property
    def _included_units(self) -> set[bytes]:
        suffixes = tuple({os.fsencode(path[path.rfind(".") :]) for path in self._code.units})
        names = set(b"\n".join(self._included_names).split(b"\n"))
        return {name.rpartition(b"/")[2] for name in names if name.endswith(suffixes)}

    def includers(self, path: str) -> Iterator[tuple[str, int]]:
        """The files that include one directly, each with the offset of the directive."""
        for includer in dict.fromkeys(self._possible_includers(path)):
            for line, included in self._code.includes.included_by(includer):
                if included == path:
                    yield includer, line.directive.start

    def _find_preceding(self, path: str, wanted: FileSet) -> FileSet:
        """What some file has read by the time that it includes a header, if one of `wanted` is among it."""
        own, closure = self.bit(path), self.closure
        for includer in filter(self._reaching(wanted).__contains__, self._reaching(own)):
            lines = self._code.includes.included_by(includer)
            # Later includes of the header find its guard defined.
            if first := next((line for line, included in lines if closure(included) & own), None):
                before = self._before(includer, first.directive.start)
                if before & wanted & ~own:
                    return before & ~own
        return 0

    def _find_before(self, path: str, include: int) -> FileSet:
        """A file, and what it has read by one of its includes. A guard shows only in a whole header."""
        source = (
            self._code.source_file(path) if is_header(path) else self._code.source_file_for_includes(path)
        )
        return self.at(source, include - 1) | self.bit(path)

    def _find_reaching(self, files: FileSet) -> dict[str, None]:
        """Some files and all that may include one of them, nearest first."""
        reached = list(self.paths(files))
        known = set(reached)
        for path in reached:
            new = [includer for includer in self._possible_includers(path) if includer not in known]
            known.update(new)
            reached += new
        return dict.fromkeys(reached)


def _index_includers(included_names: Iterable[tuple[int, bytes]]) -> _Includers:
    by_way = defaultdict(list)
    for number, names in included_names:
        for way in names.split(b"\n"):
            by_way[way].append(number)
    index: _Includers = defaultdict(dict)
    for way, numbers in by_way.items():
        index[way.rpartition(b"/")[2]][way] = numbers
    return index


def _file_name(path: str) -> bytes:
    return os.fsencode(path.rpartition("/")[2])
