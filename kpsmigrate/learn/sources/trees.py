"""Examples from two folders, such as the headers of two releases."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Indel

from kpsmigrate.core.errors import UserError
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_LEAST_LIKENESS = 0.5  # of the lines of a file that moved, as git has it
_MOST_NAMESAKES = 20


def tree_examples(project: Project, old: Path, new: Path, is_wanted: Callable[[Pair], bool]) -> Examples:
    before, after = _open(project, old), _open(project, new)
    pairs = filter(is_wanted, _pairs(before, after))
    return Examples(before, after, pairs, f"{old} and {new}")


def _open(project: Project, folder: Path) -> SourceTree:
    if not os.path.isdir(folder):
        raise UserError(f"--trees: {folder} is not a folder. Name the tops of the old and the new tree.")
    # Absolute include folders are this project's variant of one release, and would blur the two.
    inside = tuple(
        name for name in project.include_dirs if not os.path.isabs(name) and (folder / name).is_dir()
    )
    tree = SourceTree(replace(project, root=folder.resolve(), include_dirs=inside))
    if not tree.sources:
        raise UserError(f"--trees: {folder} holds no C++ or CUDA source. Check the path, and `suffixes`.")
    return tree


def _pairs(old: SourceTree, new: SourceTree) -> Iterator[Pair]:
    """A file that is gone has moved if a new one has its name and most of its lines."""
    arrived = defaultdict(list)
    for path in new.sources:
        if path not in old:
            arrived[posixpath.basename(path)].append(path)
    for path in old.sources:
        if path in new:
            yield Pair(path, path)
            continue
        lines = old.read(path).splitlines()
        namesakes = sorted(arrived[posixpath.basename(path)], key=lambda other: Indel.distance(path, other))
        likeness = {
            other: Indel.normalized_similarity(lines, new.read(other).splitlines())
            for other in namesakes[:_MOST_NAMESAKES]
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        yield Pair(path, best if best and likeness[best] >= _LEAST_LIKENESS else None)
