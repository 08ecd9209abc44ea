"""Every file that a compile could read on either side, found without a compiler.

It errs towards too many: every `#if` arm counts, and so does every folder that holds a header of that name.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from hashlib import sha256
from threading import Lock
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import lex
from kpsmigrate.verify.moves import Moves
from kpsmigrate.verify.sides import Changes, Side, Versions, is_under

PRECOMPILED = (".gch", ".pch")  # a compiler takes these in place of the headers beside them

_SPLICE = re.compile(rb"\\[ \t]*\r?\n")
_GAP = rb"(?:[ \t\f\v]|/\*(?s:.*?)\*/)*+"
_NAME = rb'(?:\\?"([^"\n\\]*)\\?"|<([^>\n]*)>)'
# The directives also match inside `__has_include(`, `#include_next` and an assembler's `.incbin`.
_INCLUSION = re.compile(rb"(?:include(?:_next)?|import|embed|incbin)%s\(?%s%s" % (_GAP, _GAP, _NAME))
_MACRO = rb"([\w$\x80-\xff]+)"
_COMPUTED = re.compile(rb"(?:#|%%:)%s(?:include(?:_next)?|import|embed)\b%s%s" % (_GAP, _GAP, _MACRO))
_DEFINITION = re.compile(rb"define%s%s" % (_GAP, _MACRO))
_ABSOLUTE = re.compile(rb'(include%s["<])(?=/)' % _GAP)


class Source(NamedTuple):
    real: str
    versions: Versions | None  # kept for the files that a stage must hold copies of
    digest: bytes
    names: frozenset[str]  # what it includes
    computed: frozenset[bytes]  # the macros that it includes by
    defined: frozenset[bytes]

    @property
    def is_changed(self) -> bool:
        return bool(self.versions and self.versions[0] is not self.versions[1])

    def text(self, side: Side) -> bytes:
        return (self.versions[side] if self.versions else read_file(self.real)) or b""


class Closure(NamedTuple):
    files: dict[str, Source]  # by a path whose folder is real, while the file itself may be a link
    folders: set[str]  # those that the compiler passes through on its way to the copied files

    @property
    def fingerprint(self) -> str:
        entries = (os.fsencode(path) + self.files[path].digest for path in sorted(self.files))
        return sha256(b"\0".join(entries)).hexdigest()

    @property
    def real_paths(self) -> set[str]:
        return {source.real for source in self.files.values()}

    def with_computed_includes(self, options: str) -> list[str]:
        """The files with an `#include MACRO` whose macro a file, an option or the compiler may define."""
        sources = self.files.values()
        macros = {
            macro
            for macro in frozenset().union(*(source.computed for source in sources))
            if macro.startswith(b"__")
            or os.fsdecode(macro) in options
            or any(macro in s.defined for s in sources)
        }
        return [path for path, source in self.files.items() if source.computed & macros] if macros else []

    def with_copy_of(self, path: str) -> "Closure":
        text = self.files[path].text(Side.AFTER)
        source = self.files[path]._replace(versions=self.files[path].versions or (text, text))
        return Closure(self.files | {path: source}, self.folders | {os.path.dirname(path)})


class Sources:
    """Reads each file once, so that what is hashed is what is compiled. `homes` hold the user's own code."""

    def __init__(self, changes: Changes, homes: Collection[str], moves: Moves) -> None:
        self.changes = changes
        self.moves = moves
        self._homes = homes
        self._changed_names = {os.path.basename(path) for path in changes}
        self._folders: set[str] = set()
        self._real_folder = cache(os.path.realpath)
        self._located = cache(self._locate)
        self._source = cache(self._read)
        self._read_so_far: list[Source] = []
        self._lock = Lock()
        self._search = cache(self._search_for)
        self._included = cache(self._included_by)

    def closure(self, roots: Iterable[str], search_path: tuple[str, ...]) -> Closure:
        with self._lock:  # two threads would only read the same headers twice
            return self._closure(roots, search_path)

    def has_read_through(self, place: str) -> bool:
        """Whether a compile could have met a link or a folder, be it there now or not."""
        name, real = os.path.basename(place), os.path.realpath(place)
        return any(
            is_under(source.real, real) or any(name in included.split("/") for included in source.names)
            for source in self._read_so_far
        )

    def _closure(self, roots: Iterable[str], search_path: tuple[str, ...]) -> Closure:
        frontier = {path for path in map(self._located, roots) if path}
        reached: set[str] = set()
        while frontier:
            reached |= frontier
            frontier = set().union(*(self._included(path, search_path) for path in frontier)) - reached
        return Closure({path: self._source(path) for path in reached}, self._folders.copy())

    def _included_by(self, path: str, search_path: tuple[str, ...]) -> frozenset[str]:
        names, beside = self._source(path).names, (os.path.dirname(path),)
        return frozenset().union(
            *(self._search(name, folders) for name in names for folders in (beside, search_path))
        )

    def _search_for(self, name: str, folders: tuple[str, ...]) -> list[str]:
        return [path for folder in folders if (path := self._located(os.path.join(folder, name)))]

    def _locate(self, spelled: str) -> str | None:
        """The file that a path leads to on at least one side."""
        folder, name = os.path.split(spelled)
        if not (os.path.isfile(spelled) or name in self._changed_names):
            return None
        path = os.path.join(self._real_folder(folder), name)
        if not (os.path.isfile(path) or path in self.changes):
            return None
        if self._source(path).versions:
            self._folders.update(self._real_folder(step) for step in _steps(folder))
        return path

    def _read(self, path: str) -> Source:
        real = os.path.realpath(path) if os.path.islink(path) else path
        versions = self.changes.get(real) or (data := read_file(real), data)
        texts = [without_splices(text) for text in set(versions) if text]
        matches = (
            match for text in texts for match in _INCLUSION.findall(text) if b"\0" not in b"".join(match)
        )
        names = frozenset(os.fsdecode(quoted or angled) for quoted, angled in matches)
        is_copied = (
            real in self.changes
            or any(is_under(real, home) for home in self._homes)
            or any(name.startswith("/") for name in names)
            or any(os.path.exists(path + suffix) for suffix in PRECOMPILED)
        )
        digest = b"".join(b"-" if text is None else sha256(text).digest() for text in versions)
        computed, defined = (
            frozenset(macro for text in texts for macro in find(text))
            for find in (_computed, _DEFINITION.findall)
        )
        source = Source(real, versions if is_copied else None, digest, names, computed, defined)
        self._read_so_far.append(source)
        return source


def with_includes_moved(text: bytes, top: str) -> bytes:
    """Includes by absolute path, as in unity builds and precompiled headers, led to a stage at `top`."""
    return _ABSOLUTE.sub(lambda match: match[1] + os.fsencode(top), text)


def without_splices(text: bytes) -> bytes:
    return _SPLICE.sub(b"", text)


def _computed(text: bytes) -> Iterator[bytes]:
    """The macros that an `#include` names. Prose in comments often looks like one."""
    if matches := list(_COMPUTED.finditer(text)):
        comments = lex(text.decode("latin-1")).comments
        for match in matches:
            preceding = bisect_left(comments, (match.start(),))
            if not preceding or comments[preceding - 1][1] <= match.start():
                yield match[1]


def read_file(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None  # the compiler will say so, if it needs the file


def _steps(folder: str) -> Iterable[str]:
    parts = folder.split("/")
    return ("/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1))
