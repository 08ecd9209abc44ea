"""Which file an `#include` means, and what a file reaches through its includes."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.directives import Arm, Arms, Conditionals, Include
from kpsmigrate.cpp.preprocess.raw_patterns import directive_end, last_include
from kpsmigrate.workspace.listing import walk
from kpsmigrate.workspace.tree import SourceTree, is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.preprocess.source_file import SourceFile


def through_includes(data: bytes) -> str:
    """The start of a file that holds all of its `#include` lines."""
    return data[: directive_end(data, last_include(data))].decode("latin-1")


class IncludeLine(NamedTuple):
    include: Include
    file: str | None  # None for a header that is not in the tree
    arms: Arms


class _Lines:
    """A file's includes, read from these bytes."""

    def __init__(self, data: bytes, lines: list[IncludeLine], conditionals: Conditionals) -> None:
        self.data, self.all, self._conditionals = data, lines, conditionals
        self._plain = [line for line in lines if not line.arms]
        self._tests = frozenset(test for line in lines for arm in line.arms for test in arm.tests)
        self._sure: dict[frozenset[tuple[str, bool]], list[IncludeLine]] = {}

    def sure(self, given: Arms) -> list[IncludeLine]:
        if not self._tests:
            return self._plain
        facts = self._tests.intersection(test for arm in given for test in arm.tests)
        if facts not in self._sure:
            self._sure[facts] = [line for line in self.all if not line.arms or self._is_covered(line, given)]
        return self._sure[facts]

    def _is_covered(self, line: IncludeLine, given: Arms) -> bool:
        copies = [other.arms for other in self.all if other.include.name == line.include.name]
        return self._conditionals.cover(copies, tuple(Arm(-1, 0, arm.tests) for arm in given))


class _Known:
    """What holds while the tree has the same paths and these context headers."""

    def __init__(self, context_headers: frozenset[str]) -> None:
        self.resolved: dict[tuple[str, str, bool], str | None] = {}
        self.searched: dict[str, str | None] = {}
        self.included: dict[str, tuple[bytes, list[tuple[Include, str]]]] = {}  # with the file's bytes then
        self.lines: dict[str, _Lines] = {}


class IncludeGraph:
    def __init__(self, tree: SourceTree, source_file: Callable[[str], SourceFile]) -> None:
        self._tree = tree
        self._source_file = source_file

    @cached_property
    def _known(self) -> _Known:
        return self._tree.derive(_Known, self.context_headers)

    @cached_property
    def search_path(self) -> list[str]:
        """The root and the configured folders: relative where they are inside the root, else absolute."""
        root = self._tree.project.root
        folders = [os.path.normpath(root / folder) for folder in ("", *self._tree.project.include_dirs)]
        return [
            os.path.relpath(folder, root).replace(os.sep, "/")
            if os.path.commonpath([folder, root]) == str(root)
            else folder
            for folder in folders
        ]

    @cached_property
    def context_headers(self) -> frozenset[str]:
        """Headers in the configured folders that the tree does not list: outside it, or ignored by git."""
        tree = self._tree
        found = (
            posixpath.normpath(f"{folder}/{name}")
            for folder in self.search_path[1:]
            for name in walk(tree.project.root / folder)
        )
        return frozenset(
            path for path in found if tree.is_source(path) and is_header(path) and path not in tree
        )

    def resolve(self, includer: str, name: str, quoted: bool) -> str | None:
        """The file that an include means, or None where it is not in the tree or could be several."""
        key = includer.rpartition("/")[0], name, quoted
        resolved = self._known.resolved
        if key not in resolved:
            resolved[key] = self._resolve(*key)
        return resolved[key]

    def _resolve(self, folder: str, name: str, quoted: bool) -> str | None:
        name = os.fsdecode(name.encode("latin-1"))
        if quoted:
            beside = posixpath.normpath(posixpath.join(folder, name))
            if self._exists(beside):
                return beside
        searched = self._known.searched
        if name not in searched:
            searched[name] = self._search(name)
        found = searched[name]
        # <math.h> is the system's, even if some folder of the tree has a math.h.
        if found and not quoted and "/" not in name and posixpath.dirname(found) not in self._search_folders:
            return None
        return found

    @cached_property
    def _search_folders(self) -> set[str]:
        return {"", "include", *self.search_path}

    def _exists(self, path: str) -> bool:
        return path in self._tree or path in self.context_headers

    def _search(self, name: str) -> str | None:
        for folder in self.search_path:
            if self._exists(path := posixpath.normpath(posixpath.join(folder, name))):
                return path
        # With no build, the -I folders are unknown. A path that ends only one file's path means that file.
        endings = [path for path in self._tree.named(name.rpartition("/")[2]) if path.endswith(f"/{name}")]
        return endings[0] if len(endings) == 1 else None

    def resolved_includes(self, source: SourceFile) -> list[tuple[Include, str]]:
        resolved = ((line, self.resolve(source.path, line.name, line.quoted)) for line in source.includes)
        return [(line, path) for line, path in resolved if path]

    def lines_of(self, path: str) -> list[IncludeLine]:
        return self._lines(path).all

    def sure_lines(self, path: str, given: Arms) -> list[IncludeLine]:
        """The includes that are read in every configuration that selects the `given` arms."""
        return self._lines(path).sure(given)

    def _lines(self, path: str) -> _Lines:
        known, data = self._known.lines, self._tree.read(path)
        if path not in known or known[path].data is not data:
            source = self._source_file(path)
            # Only the whole file shows whether its first conditional is an include guard.
            if is_header(path) and any(each.keyword == "define" for each in source.directives[:3]):
                source = source.codebase.source_file(path)
            arms_at, resolve = source.conditionals.at, partial(self.resolve, path)
            lines = [
                IncludeLine(line, resolve(line.name, line.quoted), arms_at(line.directive.start))
                for line in source.includes
            ]
            known[path] = _Lines(data, lines, source.conditionals)
        return known[path]

    def included_by(self, path: str) -> list[tuple[Include, str]]:
        included, data = self._known.included, self._tree.read(path)
        if path not in included or included[path][0] is not data:
            included[path] = data, self.resolved_includes(self._source_file(path))
        return included[path][1]
