"""Examples from git's history. What is checked out does not matter."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.workspace.git import commit_named, git, git_paths, read_blobs, top_level
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_FILE_MODES = ("100644", "100755")


def commit_examples(project: Project, revisions: str, is_wanted: Callable[[Pair], bool]) -> Examples:
    root = project.root
    if not top_level(root):
        raise UserError(f"--commit: {root} is not in a git repository. Run it in one, or pass --root.")
    old, new = _ends(root, revisions)
    empty = SourceTree(project, [])
    old_blobs, new_blobs = sides = _blobs(root, old), _blobs(root, new)
    pairs = [
        pair if pair.new in new_blobs else Pair(pair.old, None)
        for pair in _pairs(root, old, new)
        if (pair.old in old_blobs or (pair.old in new_blobs and list_reader(pair.old))) and is_wanted(pair)
    ]
    changed = {path for pair in pairs for path in pair}
    blobs = {
        blob: path
        for side in sides
        for path, blob in side.items()
        if path in changed or empty.is_source(path) or list_reader(path)
    }
    contents = _on_disk(SourceTree(project, []), blobs)
    contents |= read_blobs(root, [blob for blob in blobs if blob not in contents])
    # Of the other files, only their places matter. What a side lacks is absent, whatever is checked out.
    absent = dict.fromkeys(old_blobs.keys() ^ new_blobs.keys())
    before, after = (
        empty.with_contents(absent | {path: contents.get(blob, b"") for path, blob in side.items()})
        for side in sides
    )
    return Examples(before, after, pairs, _title(root, old, new, ".." in revisions))


def _ends(root: Path, revisions: str) -> tuple[str, str]:
    """As `git diff` reads `A..B` and `A...B`. One commit is compared with its first parent."""
    first, dots, last = revisions.partition("..." if "..." in revisions else "..")
    if not dots:
        new = _commit(root, revisions)
        return _commit(root, f"{revisions}^", f"{revisions!r} has no parent here, so it changes nothing"), new
    old, new = (_commit(root, name or "HEAD") for name in (first, last))
    return (git(root, "merge-base", old, new).decode().strip() if dots == "..." else old), new


def _commit(root: Path, name: str, problem: str = "") -> str:
    try:
        return commit_named(root, name)
    except UserError as error:
        problem = problem or f"{name!r} is no commit of this repository"
        raise UserError(
            f"--commit: {problem}. Check the name, and fetch the history of a shallow clone."
        ) from error


def _blobs(root: Path, commit: str) -> dict[str, str]:
    entries = (entry.split(None, 2) for entry in git_paths(root, "ls-tree", "-r", commit))
    files = (rest.split("\t", 1) for mode, _, rest in entries if mode in _FILE_MODES)
    return {path: blob for blob, path in files}


def _on_disk(work_tree: SourceTree, paths: dict[str, str]) -> dict[str, bytes]:
    """The blobs that the work tree holds unchanged. Hashing one is far quicker than unpacking it."""
    found = {}
    for blob, path in paths.items():
        data = work_tree.read(path) if os.path.isfile(work_tree.location(path)) else b""
        algorithm = "sha1" if len(blob) == 40 else "sha256"
        if hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest() == blob:
            found[blob] = data
    return found


def _pairs(root: Path, old: str, new: str) -> Iterator[Pair]:
    fields = iter(git_paths(root, "diff-tree", "-r", "--name-status", "--relative", "-M", "-l0", old, new))
    for status in fields:
        path = next(fields)
        yield Pair(path, next(fields) if status[0] == "R" else None if status == "D" else path)


def _title(root: Path, old: str, new: str, is_range: bool) -> str:
    if is_range:
        return f"commits {old[:10]}..{new[:10]}"
    _, _, subject = git(root, "rev-list", "--format=%s", "-1", new).partition(b"\n")  # after "commit ID"
    return f"commit {new[:10]}: {subject.decode(errors='replace').strip()}"
