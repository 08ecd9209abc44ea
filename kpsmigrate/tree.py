"""The files under a root, read lazily, with planned results laid over them."""

import errno
import os
import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TypeVar, cast

from kpsmigrate.listing import list_files
from kpsmigrate.project import HEADER_SUFFIXES, UNIT_SUFFIXES, Project

Result = TypeVar("Result")

MAX_FILE_BYTES = 64 << 20
_USUAL_FILE_BYTES = 64 << 10
# Headers such as Eigen/Core and <vector> have no suffix.
_STARTS_AS_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|//.*|/\*(?s:.*?)\*/)*+#(?:ifn?def \w|pragma \w|include ?[<\"]|if !?defined)"
)


class Tree:
    """An unchanging view of a project. Paths are relative to the root, with forward slashes."""

    def __init__(self, project: Project, paths: list[str] | None = None) -> None:
        self.project = project
        self.paths = list_files(project.root) if paths is None else paths
        self.read_errors: dict[str, OSError] = {}
        self._contents: dict[str, bytes] = {}
        self._derived: dict[tuple[str, object], tuple[bytes, object]] = {}
        self._root = os.path.join(project.root, "")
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
        return path if os.path.isabs(path) else self._root + path

    def read(self, path: str) -> bytes:
        """A file's bytes. One that cannot be read is empty, with the cause in `read_errors`."""
        data = self._contents.get(path)
        if data is None:
            try:
                data = _read_file(self.location(path))
            except OSError as error:
                self.read_errors[path] = error
                data = b""
            self._contents[path] = data
        return data

    def derived(self, path: str, function: Callable[[bytes], Result]) -> Result:
        """A function of a file's bytes, worked out once for this tree and those that are made from it."""
        data = self.read(path)
        known = self._derived.get((path, function))
        if known is None or known[0] is not data:
            known = self._derived[path, function] = data, function(data)
        return cast(Result, known[1])

    def with_contents(self, contents: Mapping[str, bytes | None]) -> "Tree":
        """This tree with files replaced, added or (for None) removed. The disk is not touched."""
        paths = [path for path in self.paths if contents.get(path, b"") is not None]
        added = [path for path, data in contents.items() if data is not None and path not in self]
        tree = Tree(self.project, sorted(paths + added) if added else paths)
        tree.read_errors, tree._derived = self.read_errors, self._derived
        tree._contents = self._contents | {path: data or b"" for path, data in contents.items()}
        return tree


def _read_file(location: str) -> bytes:
    # Bare descriptors halve the time that a whole tree takes to read.
    descriptor = os.open(location, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, _USUAL_FILE_BYTES)
        if len(data) < _USUAL_FILE_BYTES:
            return data
        if os.fstat(descriptor).st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        return data + b"".join(iter(partial(os.read, descriptor, 1 << 20), b""))
    finally:
        os.close(descriptor)


def is_header(path: str) -> bool:
    return not path.lower().endswith(UNIT_SUFFIXES)
