"""Which files a root holds."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.git import git_paths, is_work_tree, top_level
from kpsmigrate.project import STATE_FOLDER

_NEVER_ENTERED = (".git", STATE_FOLDER)


class Listing(NamedTuple):
    paths: list[str]  # relative to the root, sorted
    links: set[str]  # those that are symbolic links, to be read and never written
    closed: list[str]  # folders that could not be read


def list_files(root: Path) -> list[str]:
    return list_root(root).paths


def list_root(root: Path) -> Listing:
    """In git the files that are tracked or not ignored, elsewhere all. Each is there on disk."""
    if top_level(root) and shutil.which("git"):
        known = set(git_paths(root, "ls-files", "--cached", "--others", "--exclude-standard"))
        if known:  # else the root is a folder that the repository around it ignores
            return _list(root, _folders(known).__contains__, known.__contains__)
    return _list_all(root)


def walk(top: Path) -> list[str]:
    """Every file below `top`, leaving out nested repositories and linked folders."""
    return _list_all(top).paths


def _list_all(top: Path) -> Listing:
    return _list(top, lambda folder: not is_work_tree(f"{top}/{folder}"), lambda path: True)


def _list(top: Path, enters: Callable[[str], bool], wants: Callable[[str], bool]) -> Listing:
    listing = Listing([], set(), [])
    pending = [""]
    while pending:
        folder = pending.pop()
        for entry in _entries(top, folder, listing.closed):
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _NEVER_ENTERED and enters(path):
                    pending.append(path + "/")
            elif wants(path):
                if entry.is_file(follow_symlinks=False):
                    listing.paths.append(path)
                elif os.path.isfile(entry.path):  # not a pipe, a device or a broken link
                    listing.paths.append(path)
                    listing.links.add(path)
    listing.paths.sort()
    return listing


def _entries(top: Path, folder: str, closed: list[str]) -> Iterator[os.DirEntry[str]]:
    try:
        return os.scandir(f"{top}/{folder}")
    except OSError:
        closed.append(folder)
        return iter(())


def _folders(paths: set[str]) -> set[str]:
    found: set[str] = set()
    while paths:
        paths = {path.rpartition("/")[0] for path in paths} - found
        found |= paths
    return found
