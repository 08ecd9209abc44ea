"""Which files a root holds."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import Popen
from typing import NamedTuple

from kpsmigrate.workspace.git import (
    finish_git,
    git_paths,
    is_work_tree,
    split_paths,
    start_git,
    top_level,
    work_trees,
)
from kpsmigrate.workspace.project import STATE_FOLDER

_NEVER_ENTERED = (".git", STATE_FOLDER)
_SUBMODULE_MODE = "160000"
_LIST_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


class Listing(NamedTuple):
    paths: list[str]  # relative to the root, sorted
    links: set[str]  # those that are symbolic links, to be read and never written
    closed: list[str]  # folders that could not be read


def list_files(root: Path) -> list[str]:
    return list_root(root).paths


def list_root(root: Path) -> Listing:
    """In git the files that are tracked or not ignored, elsewhere all. Each is there on disk."""
    listing = Listing([], set(), [])
    if _is_in_git(root):
        _add_from_git(listing, root)
    if not listing.paths:  # also where the root is a folder that the repository around it ignores
        _add(listing, root, None)
    return listing


def walk(top: Path) -> list[str]:
    """Every file below `top`, leaving out nested repositories and linked folders."""
    listing = Listing([], set(), [])
    _add(listing, top, None)
    return listing.paths


def sparse_files(root: Path) -> list[str]:
    """The tracked files that a sparse checkout leaves off the disk."""
    tagged = git_paths(root, "ls-files", "-t") if _is_in_git(root) else []
    return [line[2:] for line in tagged if line[0] == "S" and not os.path.lexists(root / line[2:])]


def nested_files(root: Path) -> dict[str, list[str]]:
    """The files of each repository or submodule under the root, but for those that git ignores."""
    if _is_in_git(root):
        staged = (line.split("\t", 1) for line in git_paths(root, "ls-files", "--stage"))
        folders = [path for entry, path in staged if entry.startswith(_SUBMODULE_MODE)]
        untracked = git_paths(root, "ls-files", "--others", "--exclude-standard")
        clones = [path[:-1] for path in untracked if path.endswith("/")]
        copies = work_trees(root) if clones else []  # each has its own definitions
        folders += (folder for folder in clones if (root / folder).resolve() not in copies)
    else:
        folders = [str(found.parent.relative_to(root)) for found in root.glob("*/**/.git")]
    present = (folder for folder in sorted(folders) if is_work_tree(f"{root}/{folder}"))
    return {folder: [f"{folder}/{path}" for path in _all_files(root / folder)] for folder in present}


def ignored_among(root: Path, paths: Sequence[str]) -> set[str]:
    """Those that git's patterns ignore, whether or not they are tracked or there at all."""
    if not paths or not _is_in_git(root):
        return set()
    request = b"\0".join(os.fsencode(f"./{path}") for path in paths)
    with start_git(root, "check-ignore", "-z", "--stdin", "--no-index") as process:
        output, _ = process.communicate(request)  # it exits with 1 where none is ignored
    return {path.removeprefix("./") for path in split_paths(output)}


def linked_paths(root: Path, folders: Iterable[str]) -> Iterator[str]:
    """The symbolic links that lie directly in these folders, also to folders or to nothing."""
    for folder in folders:
        prefix = f"{folder}/" if folder else ""
        yield from (prefix + entry.name for entry in _entries(root, prefix, []) if entry.is_symlink())


def _all_files(top: Path) -> list[str]:
    return [*list_files(top), *(path for paths in nested_files(top).values() for path in paths)]


def _is_in_git(root: Path) -> bool:
    return bool(top_level(root) and shutil.which("git"))


def _add_from_git(listing: Listing, root: Path) -> None:
    """Git looks for untracked files while the folders are read, but only once those show one."""
    with ExitStack() as stack:
        started: list[Popen[bytes]] = []

        def start_looking() -> None:
            if not started:
                started.append(stack.enter_context(start_git(root, *_LIST_UNTRACKED)))

        _add(listing, root, set(git_paths(root, "ls-files", "--cached")), start_looking)
        for process in started:
            _add(listing, root, set(split_paths(finish_git(process))))


def _add(
    listing: Listing, top: Path, known: set[str] | None, met_other: Callable[[], None] = lambda: None
) -> None:
    """Add the `known` files, or all. Reading folders tells each file's type with no call for each."""
    folders = _folders(known or set())
    pending = [""]
    while pending:
        folder = pending.pop()
        for entry in _entries(top, folder, listing.closed):
            path = folder + entry.name
            is_wanted = known is None or path in known
            if is_wanted and entry.is_file(follow_symlinks=False):
                listing.paths.append(path)
            elif entry.is_dir(follow_symlinks=False):
                if entry.name in _NEVER_ENTERED:
                    continue
                if path in folders or (is_wanted and not is_work_tree(entry.path)):
                    pending.append(path + "/")
                elif not is_wanted:
                    met_other()
            elif not is_wanted:
                met_other()
            elif os.path.isfile(entry.path):  # no pipe or broken link
                listing.paths.append(path)
                listing.links.add(path)
    listing.paths.sort()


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
