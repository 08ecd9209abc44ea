"""Which units are never linked together, as far as a compile database shows."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from kpsmigrate.verify.units.database import Unit

# The folders in which CMake, Meson and Bazel keep the objects of one target.
_TARGET = re.compile(r".*/(?:CMakeFiles/[^/]+\.dir|[^/]+\.p|_objs/[^/]+)(?=/)")
_MESON_LIBRARY = re.compile(r"\.(?:a|dylib|so[.\d]*)\.p$")
_CMAKE_TARGET = re.compile(r"(.*)/CMakeFiles/([^/]+)\.dir")


def target_of(unit: Unit) -> str:
    """Units of one command that also links share its output."""
    folder = _TARGET.match(unit.output)
    return folder[0] if folder else unit.output or unit.source


class Programs:
    """A target that defines `main` is a program. Any other may be linked into every one of them."""

    def __init__(self, units: Iterable[Unit], defines_main: Callable[[Unit], bool]) -> None:
        self._defines_main = defines_main
        self._members = defaultdict(list)
        for unit in units:
            self._members[target_of(unit)].append(unit)
        self._is_program = cache(self._has_main)

    def are_apart(self, one: str, other: str) -> bool:
        return one != other and self._is_program(one) and self._is_program(other)

    def _has_main(self, target: str) -> bool:
        return not _is_library(target) and any(map(self._defines_main, self._members[target]))


def _is_library(target: str) -> bool:
    """An archive may hold a `main` that a program with its own leaves behind."""
    if cmake := _CMAKE_TARGET.fullmatch(target):
        return any(os.path.exists(f"{cmake[1]}/lib{cmake[2]}{suffix}") for suffix in (".a", ".so"))
    return bool(_MESON_LIBRARY.search(target))
