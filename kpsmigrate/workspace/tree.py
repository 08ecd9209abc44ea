"""The files under a root, read lazily, with planned results laid over them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import filterfalse
from typing import TypeVar, cast

from kpsmigrate.core.globs import path_filter
from kpsmigrate.workspace.disk import Answer, Disk, FileQuery
from kpsmigrate.workspace.listing import list_files
from kpsmigrate.workspace.project import HEADER_SUFFIXES, TEMPLATE_SUFFIXES, UNIT_SUFFIXES, Project

Facts = TypeVar("Facts")
Derived = TypeVar("Derived")

_UNIT_SUFFIXES = frozenset(UNIT_SUFFIXES)
# Headers such as Eigen/Core and <vector> have no suffix.
_STARTS_AS_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|//.*|/\*(?s:.*?)\*/)*+#(?:ifn?def \w|pragma \w|include ?[<\"]|if !?defined)"
)


class SourceTree:
    """An unchanging view of a project. Paths are relative to the root, with forward slashes."""

    def __init__(
        self, project: Project, paths: list[str] | None = None, closed_folders: Sequence[str] = ()
    ) -> None:
        self.project = project
        self._catalogue = _Catalogue(list_files(project.root) if paths is None else paths)
        self.paths = self._catalogue.paths
        self.closed_folders = closed_folders  # those that could not be listed
        self.disk = Disk(project.root)
        # A file's bytes. One that cannot be read is empty, with the cause in `disk.errors`.
        self.read: Callable[[str], bytes] = self.disk.__getitem__
        self._replaced: dict[str, bytes] = {}
        self._pasted: frozenset[str] = frozenset()  # sources only because a source includes them
        self._suffixes = (*HEADER_SUFFIXES, *UNIT_SUFFIXES, *(suffix.lower() for suffix in project.suffixes))

    @cached_property
    def sources(self) -> list[str]:
        """The C++ and CUDA files."""
        return list(filter(self.is_source, self.paths))

    @cached_property
    def headers(self) -> list[str]:
        return list(filter(is_header, self.sources))

    @cached_property
    def templates(self) -> list[str]:
        """The files whose text becomes C++ once a generator has filled it in."""
        configured = filter(path_filter(self.project.templates), self.paths) if self.project.templates else ()
        by_suffix = filterfalse(self.is_source, self.ending_in(TEMPLATE_SUFFIXES))
        return sorted({*configured, *by_suffix})

    def __contains__(self, path: object) -> bool:
        return path in self._catalogue.members

    def ending_in(self, suffixes: tuple[str, ...]) -> list[str]:
        return self._catalogue.ending_in(suffixes)

    def named(self, file_name: str) -> list[str]:
        return self._catalogue.by_file_name.get(file_name, [])

    def is_source(self, path: str) -> bool:
        if path in self._pasted:
            return True
        if "." in (name := path.rpartition("/")[2]):
            return name.lower().endswith(self._suffixes) and name != "Makefile.inc"
        is_known = path in self or os.path.isabs(path)
        return is_known and _STARTS_AS_HEADER.match(self.read(path)) is not None

    def location(self, path: str) -> str:
        """Where a file is on disk. Context headers outside the root have absolute paths."""
        return self.disk.location(path)

    def hold(self, paths: Iterable[str]) -> None:
        """Read files now, so that processes that are forked later have the same bytes."""
        for path in paths:
            self.read(path)

    def is_replaced(self, path: str) -> bool:
        return path in self._replaced

    def unreplaced(self, paths: Sequence[str]) -> Sequence[str]:
        return list(filterfalse(self._replaced.__contains__, paths)) if self._replaced else paths

    def gather(self, query: FileQuery[Answer], paths: Sequence[str]) -> dict[str, Answer]:
        """The answers that are not empty, in order. Trees that are made from this one share the work."""
        replaced, on_disk = self._replaced, self.unreplaced(paths)
        found = self.disk.gather(query, on_disk)
        if len(on_disk) < len(paths):
            found = found | {
                path: query.answer(replaced[path]) for path in filter(replaced.__contains__, paths)
            }
        return {path: found[path] for path in filter(found.get, paths)}

    def derive(self, build: Callable[[Facts], Derived], facts: Facts) -> Derived:
        """Trees with the same paths share what was built last, for as long as the facts stay equal."""
        latest = self._catalogue.derived
        if build not in latest or latest[build][0] != facts:
            latest[build] = facts, build(facts)
        return cast(Derived, latest[build][1])

    def with_sources(self, paths: Iterable[str]) -> "SourceTree":
        """This tree, in which some more of its files are sources."""
        tree = SourceTree(self.project, self.paths, self.closed_folders)
        tree.disk, tree.read, tree._replaced = self.disk, self.read, self._replaced
        tree._pasted = self._pasted.union(paths)
        return tree

    def with_unlisted(self, path: str, data: bytes) -> "SourceTree":
        """This tree, in which one more file can be read that is none of its own."""
        tree = copy(self)
        tree._replaced = self._replaced | {path: data}
        tree.read = _Overlay(self.disk, tree._replaced).__getitem__
        return tree

    def with_contents(self, contents: Mapping[str, bytes | None]) -> "SourceTree":
        """This tree with files replaced, added or (for None) removed. The disk is not touched."""
        removed = {path for path, data in contents.items() if data is None}
        added = [path for path in contents if path not in removed and path not in self]
        paths = [path for path in self.paths if path not in removed] if removed else self.paths
        tree = SourceTree(self.project, sorted(paths + added) if added else paths, self.closed_folders)
        tree.disk, tree._pasted = self.disk, self._pasted
        tree._replaced = self._replaced | {path: data or b"" for path, data in contents.items()}
        tree.read = _Overlay(self.disk, tree._replaced).__getitem__
        if tree.paths is self.paths:
            tree._catalogue = self._catalogue
        if not added and all(tree.is_source(p) == self.is_source(p) for p in contents.keys() - removed):
            tree.sources, tree.headers = (
                list(filterfalse(removed.__contains__, paths)) for paths in (self.sources, self.headers)
            )
        return tree


class _Catalogue:
    """What follows from the paths alone, for all trees that have the same."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self.derived: dict[object, tuple[object, object]] = {}
        self.ending_in = cache(lambda suffixes: [path for path in paths if path.endswith(suffixes)])

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def by_file_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.paths:
            paths[path.rpartition("/")[2]].append(path)
        return paths


class _Overlay(dict[str, bytes]):
    def __init__(self, disk: Disk, replaced: dict[str, bytes]) -> None:
        super().__init__(disk | replaced)
        self._disk = disk

    def __missing__(self, path: str) -> bytes:
        return self.setdefault(path, self._disk[path])


def is_header(path: str) -> bool:
    return path[path.rfind(".") :].lower() not in _UNIT_SUFFIXES
