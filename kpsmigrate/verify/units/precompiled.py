"""Putting a header in the place of its precompiled form, which holds one side's code at best."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from kpsmigrate.verify.units.commands import Command
from kpsmigrate.verify.units.running import CompileError, list_dependencies
from kpsmigrate.workspace.project import HEADER_SUFFIXES


class Precompiled:
    """`sources` has the header for each output that the database lists."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self.replaced_in = cache(self._replaced_in)

    def _replaced_in(self, command: Command) -> Command:
        flags: list[str] = []
        rest = iter(command.flags)
        for flag in rest:
            if flag == "-include-pch":
                path = _absolute(command, next(rest, ""))
                if not (header := self._source_of(path, command)):
                    command = command._replace(problem=f"We cannot tell which header {path} is made from.")
                elif header not in (_absolute(command, word) for word in command.flags):
                    flags += ("-include", header)
            else:
                flags.append(self._found_by_gcc(flag, command) if flags[-1:] == ["-include"] else flag)
        return command._replace(flags=tuple(flags))

    def _found_by_gcc(self, name: str, command: Command) -> str:
        """Meson forces `all.h` where only `all.h.gch` is on the include path."""
        for folder in ("", *_include_folders(command.flags)):
            path = _absolute(command, os.path.join(folder, name))
            if os.path.isfile(path):
                break
            if header := self._sources.get(f"{path}.gch"):
                return header
        return name

    def _source_of(self, path: str, command: Command) -> str | None:
        beside = os.path.splitext(path)[0]
        if beside.endswith(HEADER_SUFFIXES) and os.path.isfile(beside):
            return beside
        return self._sources.get(path) or _recorded_in(path, command)


def _recorded_in(path: str, command: Command) -> str | None:
    """When clang only preprocesses, it reads the original header in its place."""
    asking = Command(command.directory, command.program, ("-include-pch", path), ".cc")
    with suppress(CompileError), TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        empty = Path(scratch, "empty.cc")
        empty.touch()
        read, _ = list_dependencies(asking, str(empty), scratch)
        return next((os.path.normpath(header) for header in read if header != str(empty)), None)
    return None


def _include_folders(flags: tuple[str, ...]) -> Iterator[str]:
    return (flag[2:] or following for flag, following in pairwise((*flags, "")) if flag.startswith("-I"))


def _absolute(command: Command, path: str) -> str:
    return os.path.normpath(os.path.join(command.directory, path))
