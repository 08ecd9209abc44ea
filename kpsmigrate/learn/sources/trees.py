"""Examples from two folders, such as the headers of two releases."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Indel

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_LEAST_LIKENESS = 0.5  # of the lines of a file that moved, as git has it
_MOST_COMPARED = 20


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
    """A file that is gone has moved if a new one has most of its lines, and its name or its folder."""
    before, after = ([*tree.sources, *filter(list_reader, tree.paths)] for tree in (old, new))
    arrived = [path for path in after if path not in old]
    gone = [path for path in before if path not in new]
    yield from (Pair(path, path) for path in before if path in new)
    moves: dict[str, str] = {}
    for kinship, lines_of in (posixpath.basename, bytes.splitlines), (posixpath.dirname, _lines_of_code):
        kin, taken = defaultdict(list), set(moves.values())
        for path in arrived:
            kin[kinship(path)].append(path)
        guesses = [
            (Indel.normalized_similarity(lines, lines_of(new.read(other))), path, other)
            for path in gone
            if path not in moves and (lines := lines_of(old.read(path)))
            for other in sorted(kin[kinship(path)], key=partial(Indel.distance, path))[:_MOST_COMPARED]
        ]
        for likeness, path, other in sorted(guesses, key=lambda guess: -guess[0]):
            if likeness >= _LEAST_LIKENESS and path not in moves and other not in taken:
                moves[path] = other
                taken.add(other)
    yield from (Pair(path, moves.get(path)) for path in gone)


def _lines_of_code(data: bytes) -> list[bytes]:
    """Any two short files share their licence, their includes and their braces."""
    lines = (line.strip() for line in data.splitlines())
    return [
        line for line in lines if line and not line.startswith((b"//", b"/*", b"*", b"#", b"}", b"namespace"))
    ]
