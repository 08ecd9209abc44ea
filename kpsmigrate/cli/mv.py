"""`kpsmigrate mv`."""

import os
from pathlib import Path

from kpsmigrate.cli.one_rule import one_rule_command
from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.git import git_paths
from kpsmigrate.workspace.listing import ignored_among


def _paths_from_root(old: str, new: str, root: Path, is_only_printed: bool) -> tuple[str, str]:
    """As for mv(1), a NEW that is a folder takes OLD in. A rule may be printed after its move."""
    if not old or not new:
        raise UserError("a path is empty. Give both OLD and NEW.")
    base = Path.cwd() if Path.cwd().is_relative_to(root) or os.path.lexists(old) else root
    source, target = _place(base, old), _place(base, new)
    is_there = os.path.lexists(source)
    if not is_there and not is_only_printed:
        raise UserError(f"{old}: no such file or folder. Check the spelling of the path.")
    is_folder = source.is_dir() if is_there else old.endswith("/") or target.is_dir()
    if not is_there and (inside := target / source.name).is_file():
        is_folder, target = False, inside
    elif (is_there and target.is_dir() and target != source) or (new.endswith("/") and not is_folder):
        target /= source.name
    if is_there and not is_only_printed and _is_ignored(source, root):
        raise UserError(f"{old}: git ignores it, so it is no part of the project. Move it with mv(1).")
    if source == target:
        raise UserError(f"{old} and {new} are the same place. Give the new path.")
    ending = "/" if is_folder else ""
    return _from_root(source, root, old) + ending, _from_root(target, root, new) + ending


def _is_ignored(place: Path, root: Path) -> bool:
    path = _from_root(place, root, str(place))
    return bool(ignored_among(root, [path])) and not git_paths(root, "ls-files", "--", f":(literal){path}")


def _place(base: Path, name: str) -> Path:
    """A link on the way is followed, and one at the end is not."""
    folder, last = os.path.split(os.path.normpath(base / name))
    return Path(os.path.realpath(folder), last)


def _from_root(place: Path, root: Path, name: str) -> str:
    if place == root or not place.is_relative_to(root):
        raise UserError(f"{name}: does not lie below the root, {root}. Files move within the root only.")
    return place.relative_to(root).as_posix()


mv = one_rule_command(
    "mv", "file", _paths_from_root, "Move a file or a folder. Includes, guards and build files follow."
)
