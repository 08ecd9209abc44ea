"""Arithmetic on paths that start at the root. The root itself is the empty path."""

import posixpath
from collections.abc import Iterator


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return posixpath.splitext(name_of(path))[0]


def joined(folder: str, path: str) -> str:
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def is_inside(path: str, folder: str) -> bool:
    """A folder is inside itself."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def folder_before(path: str, ending: str) -> str | None:
    """The folder from which `ending` leads to `path`."""
    return path[: -len(ending)].rstrip("/") if f"/{path}".endswith(f"/{ending}") else None


def folders_around(path: str) -> Iterator[str]:
    """From the nearest to the root."""
    while path:
        path = folder_of(path)
        yield path
