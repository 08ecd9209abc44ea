"""Macros that configure headers outside the root, which cannot be read."""

import re
from collections.abc import Collection, Iterable

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase

_SYSTEM_SWITCH = re.compile(
    r"NDEBUG|NOMINMAX|_?UNICODE|_?WIN32_\w+|_[A-Z]\w*_SOURCE|_(?:FILE_OFFSET|TIME)_BITS|_USE_MATH_DEFINES"
    r"|_(?:_STDC|CRT|GLIBCXX|LIBCPP)_\w+"
)
_FOLDERS: Memo[None, set[str]] = Memo()


def is_system_switch(macro: str) -> bool:
    return bool(_SYSTEM_SWITCH.fullmatch(macro))


def first_switch(macros: Iterable[str], libraries: Collection[str]) -> str | None:
    """One that may configure one of some headers, as `EIGEN_USE_GPU` does for <Eigen/Core>."""
    if not libraries:
        return None
    prefixes = {word for name in libraries for word in re.split(r"\W", name.upper().removesuffix(".H"))}
    return next(
        (name for name in macros if is_system_switch(name) or name.partition("_")[0] in prefixes), None
    )


def is_library_header(code: Codebase, name: str, quoted: bool) -> bool:
    """A header that is missing from a folder of the root is still to be made, and is no library's."""
    folders = code.memos[_FOLDERS]
    if not folders:
        folders[None] = {path.partition("/")[0] for path in code.tree.paths}
    return not (quoted and name.partition("/")[0] in folders[None])
