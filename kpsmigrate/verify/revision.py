"""How the work tree differs from a git revision."""

import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from subprocess import run
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.sides import Changes, is_under
from kpsmigrate.workspace.git import commit_named, git_paths, top_level

_LARGEST_FILE = 64 << 20
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ABSENT = "000000"
_PLAIN_MODES = (_ABSENT, "100644", "100755")


class Revision(NamedTuple):
    top: str
    changes: Changes
    opaque: list[str]  # changed links, submodules, huge files and those that LFS did not fetch


def read_revision(root: Path, ref: str, build_folders: Collection[str]) -> Revision:
    """Untracked files are new, except in an untracked build folder: both sides need what it holds."""
    top = top_level(root)
    if not top:
        raise UserError(f"--base: {root} is not in a git repository. Run it in one, or pass --rules.")
    commit = _commit(top, ref)
    existed, opaque = _changed_entries(top, commit)
    existed = dict.fromkeys(_untracked(top, build_folders), False) | existed
    opaque += (path for path in existed if _is_opaque(f"{top}/{path}"))
    plain = sorted(existed.keys() - opaque)
    old = _checked_out(top, commit, [path for path in plain if existed[path]])
    changes: Changes = {}
    for path in plain:
        place = top / path
        if existed[path] and (path not in old or old[path].startswith(_LFS_POINTER)):
            opaque.append(path)
        elif old.get(path) != (after := place.read_bytes() if place.is_file() else None):
            changes[str(place)] = (old.get(path), after)
    return Revision(str(top), changes, [f"{top}/{path}" for path in opaque])


def _is_opaque(place: str) -> bool:
    return os.path.islink(place) or (os.path.isfile(place) and os.path.getsize(place) > _LARGEST_FILE)


def _checked_out(top: Path, commit: str, paths: list[str]) -> dict[str, bytes]:
    """The files as a checkout would write them: with their line endings, and through filters such as LFS.

    One whose filter fails is left out, so the rest are asked for again.
    """
    with TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        settings = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
        settings["GIT_INDEX_FILE"] = f"{scratch}/index"
        ask = partial(run, cwd=top, env=settings, capture_output=True)
        if (reading := ask(["git", "-c", "core.splitIndex=false", "read-tree", commit])).returncode:
            raise UserError(f"--base: git cannot read {commit}: {os.fsdecode(reading.stderr).strip()}")
        command = ["git", "checkout-index", "-z", "--stdin", f"--prefix={scratch}/tree/"]
        copies = {path: Path(scratch, "tree", path) for path in paths}
        if ask(command, input=b"\0".join(map(os.fsencode, paths))).returncode:
            for path in (path for path in paths if not copies[path].is_file()):
                ask(command, input=os.fsencode(path))
        return {path: copy.read_bytes() for path, copy in copies.items() if copy.is_file()}


def _commit(top: Path, ref: str) -> str:
    try:
        return commit_named(top, ref)
    except UserError as error:
        raise UserError(
            f"--base: {ref!r} is no commit of this repository. Check the name, and fetch the history "
            f"of a shallow clone. {error}"
        ) from error


def _changed_entries(top: Path, commit: str) -> tuple[dict[str, bool], list[str]]:
    """Whether each changed plain file existed in the commit, and the other changed entries."""
    options = ("--raw", "--no-renames", "--ignore-submodules=untracked")
    fields = git_paths(top, "diff", *options, commit, "--")
    existed, opaque = {}, []
    for entry, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, *_ = entry.removeprefix(":").split()
        if old_mode in _PLAIN_MODES and new_mode in _PLAIN_MODES:
            existed[path] = old_mode != _ABSENT
        else:
            opaque.append(path)
    return existed, opaque


def _untracked(top: Path, build_folders: Collection[str]) -> list[str]:
    listing = ("ls-files", "--others", "--exclude-standard")
    whole = [path for path in git_paths(top, *listing, "--directory") if path.endswith("/")]
    built = tuple(path for path in whole if any(is_under(f, f"{top}/{path[:-1]}") for f in build_folders))
    return [path for path in git_paths(top, *listing) if not path.startswith(built)]
