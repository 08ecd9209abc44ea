"""The files under a root, read lazily, with planned results laid over them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from kpsmigrate.disk import Answer, Disk, Question
from kpsmigrate.listing import list_files
from kpsmigrate.project import HEADER_SUFFIXES, UNIT_SUFFIXES, Project

_UNIT_SUFFIXES = frozenset(UNIT_SUFFIXES)
# Headers such as Eigen/Core and <vector> have no suffix.
_STARTS_AS_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|//.*|/\*(?s:.*?)\*/)*+#(?:ifn?def \w|pragma \w|include ?[<\"]|if !?defined)"
)


class Tree:
    """An unchanging view of a project. Paths are relative to the root, with forward slashes."""

    def __init__(self, project: Project, paths: list[str] | None = None) -> None:
        self.project = project
        self.paths = list_files(project.root) if paths is None else paths
        self.disk = Disk(project.root)
        # A file's bytes. One that cannot be read is empty, with the cause in `disk.errors`.
        self.read: Callable[[str], bytes] = self.disk.__getitem__
        self._replaced: dict[str, bytes] = {}
        self._suffixes = (*HEADER_SUFFIXES, *UNIT_SUFFIXES, *(suffix.lower() for suffix in project.suffixes))

    @cached_property
    def sources(self) -> list[str]:
        """The C++ and CUDA files."""
        return list(filter(self.is_source, self.paths))

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._path_set

    def is_source(self, path: str) -> bool:
        if path.lower().endswith(self._suffixes):
            return True
        is_bare = "." not in path.rpartition("/")[2] and (path in self or os.path.isabs(path))
        return is_bare and _STARTS_AS_HEADER.match(self.read(path)) is not None

    def location(self, path: str) -> str:
        """Where a file is on disk. Context headers outside the root have absolute paths."""
        return self.disk.location(path)

    def gather(self, question: Question[Answer], paths: Sequence[str]) -> dict[str, Answer]:
        """The answers that are not empty, in order. Trees that are made from this one share the work."""
        replaced = self._replaced
        on_disk = [path for path in paths if path not in replaced] if replaced else paths
        found = self.disk.gather(question, on_disk)
        if len(on_disk) < len(paths):
            found = found | {path: question.answer(replaced[path]) for path in paths if path in replaced}
        return {path: found[path] for path in filter(found.get, paths)}

    def with_contents(self, contents: Mapping[str, bytes | None]) -> "Tree":
        """This tree with files replaced, added or (for None) removed. The disk is not touched."""
        removed = {path for path, data in contents.items() if data is None}
        added = [path for path in contents if path not in removed and path not in self]
        paths = [path for path in self.paths if path not in removed] if removed else self.paths
        tree = Tree(self.project, sorted(paths + added) if added else paths)
        tree.disk = self.disk
        tree._replaced = self._replaced | {path: data or b"" for path, data in contents.items()}
        tree.read = _Overlay(self.disk, tree._replaced).__getitem__
        if tree.paths is self.paths and all(tree.is_source(p) == self.is_source(p) for p in contents):
            tree._path_set, tree.sources = self._path_set, self.sources
        return tree


class _Overlay(dict[str, bytes]):
    def __init__(self, disk: Disk, replaced: dict[str, bytes]) -> None:
        super().__init__(disk | replaced)
        self._disk = disk

    def __missing__(self, path: str) -> bytes:
        return self.setdefault(path, self._disk[path])


def is_header(path: str) -> bool:
    return path[path.rfind(".") :].lower() not in _UNIT_SUFFIXES
