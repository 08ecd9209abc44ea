"""The files as they are on disk. Their bytes are kept, and each question about one is answered once."""

import errno
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import filterfalse
from operator import methodcaller
from pathlib import Path
from typing import Any, Generic, TypeVar

Answer = TypeVar("Answer")

MAX_FILE_BYTES = 64 << 20
_USUAL_FILE_BYTES = 64 << 10
_GROUP_FILES = 2000
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_is_absolute = methodcaller("startswith", "/") if os.name == "posix" else os.path.isabs  # which is slow


class FileQuery(Generic[Answer]):
    """Something that a file's bytes alone decide. `facts` name it and all else that `answer` depends on."""

    def __init__(self, answer: Callable[[bytes], Answer], *facts: object) -> None:
        self.answer = answer
        self.facts = facts

    def ask(self, paths: Sequence[str], read: Callable[[str], bytes]) -> dict[str, Answer]:
        """The answers that are not empty."""
        answers = map(self.answer, map(read, paths))
        return {path: found for path, found in zip(paths, answers, strict=True) if found}


class _Answers:
    """To one question. A file that was asked and is not in `found` had an empty answer."""

    def __init__(self) -> None:
        self.group: frozenset[str] = frozenset()  # asked at once, and shared with other questions
        self.others: set[str] = set()
        self.found: dict[str, Any] = {}


class Disk(dict[str, bytes]):
    """Bytes by path. A file that cannot be read is empty, with the cause in `errors`."""

    def __init__(self, root: Path) -> None:
        self.root = os.path.join(root, "")
        self.opened_ns = time.time_ns()
        self.errors: dict[str, OSError] = {}
        self.ask: Callable[[FileQuery[Any], Sequence[str], Callable[[str], bytes]], dict[str, Any]]
        self.ask = FileQuery.ask
        self._answers: dict[tuple[object, ...], _Answers] = defaultdict(_Answers)
        self._groups: dict[frozenset[str], frozenset[str]] = {}

    def location(self, path: str) -> str:
        """Context headers outside the root have absolute paths."""
        return path if _is_absolute(path) else self.root + path

    def __missing__(self, path: str) -> bytes:
        try:
            data = read_file(self.location(path))
        except OSError as error:
            self.errors[path] = error
            data = b""
        self[path] = data
        return data

    def glance(self, path: str) -> bytes:
        """Reads a file without keeping it."""
        try:
            return self[path] if path in self else read_file(self.location(path))
        except OSError:
            return self[path]

    def gather(self, query: FileQuery[Answer], paths: Sequence[str]) -> dict[str, Answer]:
        """The answers that are not empty, for at least these files."""
        if missing := self.unasked(query, paths):
            self.record(query, missing, self.ask(query, missing, self.__getitem__))
        return self._answers[query.facts].found

    def unasked(self, query: FileQuery[Any], paths: Sequence[str]) -> Sequence[str]:
        known = self._answers[query.facts]
        for asked in filter(None, (known.group, known.others)):
            paths = list(filterfalse(asked.__contains__, paths))
        return paths

    def record(self, query: FileQuery[Answer], paths: Collection[str], answers: dict[str, Answer]) -> None:
        known = self._answers[query.facts]
        if known.group or len(paths) < _GROUP_FILES:
            known.others.update(paths)
        else:
            known.group = self._groups.setdefault(group := frozenset(paths), group)
        known.found |= answers


def read_file(location: str) -> bytes:
    # Bare descriptors halve the time that a whole tree takes to read.
    descriptor = os.open(location, _FOR_READING)
    try:
        data = os.read(descriptor, _USUAL_FILE_BYTES)
        if len(data) < _USUAL_FILE_BYTES:
            return data
        if os.fstat(descriptor).st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        return data + b"".join(iter(partial(os.read, descriptor, 1 << 20), b""))
    finally:
        os.close(descriptor)
