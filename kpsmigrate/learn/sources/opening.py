"""From what a user names to examples."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.globs import path_filter
from kpsmigrate.kinds.file.paths import folders_around
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.learn.sources.commits import commit_examples
from kpsmigrate.learn.sources.patches import patch_examples
from kpsmigrate.learn.sources.trees import tree_examples
from kpsmigrate.workspace.config import locate_root, open_project


class _Scopes:
    """The PATHs that limit the examples. Their files need not be on disk now."""

    def __init__(self, names: Sequence[str], tops: Sequence[Path], exclude: tuple[str, ...]) -> None:
        self._scopes = {name: _scope(name, tops) for name in names}
        self._all = set(self._scopes.values())
        self._is_excluded = path_filter(exclude)
        self._used: set[str] = set()

    def __call__(self, pair: Pair) -> bool:
        holders = {place or "." for path in pair if path for place in (path, *folders_around(path))}
        self._used |= holders & self._all
        return not self._is_excluded(pair.old) and (not self._all or not self._all.isdisjoint(holders))

    def unused(self) -> list[str]:
        return [name for name, scope in self._scopes.items() if scope not in self._used]


def open_examples(
    paths: Sequence[str],
    root: Path | None = None,
    *,
    commit: str | None = None,
    patch: str | None = None,
    trees: tuple[Path, Path] | None = None,
) -> Examples:
    """From one of `commit`, `patch` and `trees`, which mean what the options of these names mean."""
    project = open_project(locate_root(root))
    scopes = _Scopes(paths, trees or [project.root], () if trees else project.exclude)
    if trees:
        examples = tree_examples(project, *trees, scopes)
    elif patch is not None:
        examples = patch_examples(
            project, _read(patch), "on standard input" if patch == "-" else Path(patch).name, scopes
        )
    else:
        examples = commit_examples(project, commit or "", scopes)
    unused = scopes.unused()
    if unused and len(unused) == len(set(paths)):
        raise UserError(f"{unused[0]}: no changed source file is there. Check the spelling of the path.")
    examples.notes += (f"{name} holds no changed source file." for name in unused)
    return examples


def _scope(name: str, tops: Sequence[Path]) -> str:
    """From the current folder where that leads into the tree, else from the tree's top."""
    place = Path(name).resolve()
    inside = (place.relative_to(top) for top in map(Path.resolve, tops) if place.is_relative_to(top))
    return next(inside, Path(os.path.normpath(name))).as_posix()


def _read(patch: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if patch == "-" else Path(patch).read_bytes()
    except OSError as error:
        raise UserError(f"--patch: {patch} cannot be read: {error.strerror}. Check the path.") from error
