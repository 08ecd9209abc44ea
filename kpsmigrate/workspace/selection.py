"""Which of a root's files may change: those under PATH, changed since REF and not excluded."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.globs import path_filter
from kpsmigrate.workspace.git import git, git_paths
from kpsmigrate.workspace.listing import Listing
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree

_NO_SOURCES = "no source file is selected. Check PATH, and `suffixes` and `exclude` in kpsmigrate.toml."


def select_paths(
    tree: SourceTree, listing: Listing, names: Sequence[str | Path], since: str | None
) -> tuple[list[str], list[str]]:
    """The files that may change, and notes on what is left out although users could expect it."""
    project = tree.project
    scopes = {_scope(name, project.root) for name in names or ["."]}
    paths = _within(listing.paths, scopes)
    notes = _notes_on_empty(scopes, paths) if names else []
    closed = _within(listing.closed, scopes)
    if project.exclude:
        excluded = path_filter(project.exclude)
        paths, closed = ([path for path in group if not excluded(path)] for group in (paths, closed))
    if not notes and not _holds_a_source(tree, paths):
        notes.append(_NO_SOURCES)
    if since is not None:
        changed = _changed_since(project.root, since)
        paths = [path for path in paths if path in changed]
    notes += (
        f"{folder or './'} cannot be read, so its files are left out." for folder in sorted(set(closed))
    )
    notes += _notes_on_links(tree, listing.links.intersection(paths))
    return [path for path in paths if path not in listing.links], notes


def _scope(name: str | Path, root: Path) -> str:
    """A PATH as the root sees it. From outside the root, it may also start at the root."""
    here = Path.cwd()
    bases = [here] if here.is_relative_to(root) else [here, root]
    places = [Path(os.path.realpath(base / name)) for base in bases if name and os.path.exists(base / name)]
    for place in places:
        if place.is_relative_to(root):
            return place.relative_to(root).as_posix()
    if places and Path(os.path.abspath(name)).is_relative_to(root):
        raise UserError(f"{name}: a link leads outside the root, to {places[0]}. Run the command there.")
    if places:
        raise UserError(f"{name}: lies outside the root, {root}. Run the command there, or pass --root.")
    raise UserError(f"{name}: no such file or folder. Check the spelling of the path.")


def _within(paths: list[str], scopes: set[str]) -> list[str]:
    if "." in scopes:
        return paths
    folders = tuple(f"{scope}/" for scope in scopes.difference(paths))
    return [path for path in paths if path in scopes or path.startswith(folders)]


def _holds_a_source(tree: SourceTree, paths: list[str]) -> bool:
    has_code = any(tree.is_source(path) or path.endswith(PYTHON_SUFFIXES) for path in paths)
    return has_code or not set(tree.templates).isdisjoint(paths)


def _notes_on_empty(scopes: set[str], paths: list[str]) -> list[str]:
    return [
        f"{scope} is left out: it is empty, ignored by git or part of another repository."
        for scope in sorted(scopes.difference(paths, ["."]))
        if not any(path.startswith(f"{scope}/") for path in paths)
    ]


def _notes_on_links(tree: SourceTree, links: Iterable[str]) -> list[str]:
    """A link to a file of the root needs no word: that file is migrated under its own name."""
    return [
        f"{path} is left out: it is a link to a file outside the root."
        for path in sorted(links)
        if tree.is_source(path) and not Path(tree.location(path)).resolve().is_relative_to(tree.project.root)
    ]


def _changed_since(root: Path, ref: str) -> set[str]:
    """What differs from the commit where HEAD left `ref`, uncommitted and untracked files included."""
    try:
        base = git(root, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
    except UserError as error:
        raise UserError(
            f"--since: cannot find where HEAD and {ref!r} part. Name a branch or commit of this "
            f"repository, and fetch the history of a shallow clone. {error}"
        ) from error
    changed = git_paths(root, "diff", "--name-only", "--relative", "--no-renames", base, "--")
    return {*changed, *git_paths(root, "ls-files", "--others", "--exclude-standard")}
