"""How the work tree differs from a git revision."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.errors import UserError
from kpsmigrate.git import git, git_paths, read_blobs, top_level
from kpsmigrate.verify.sides import Changes, is_under

_LARGEST_FILE = 64 << 20
_PLAIN_MODES = ("000000", "100644", "100755")


class Revision(NamedTuple):
    top: str
    changes: Changes
    opaque: list[str]  # changed links, submodules and huge files, whose old state cannot be laid out


def read_revision(root: Path, ref: str, build_folders: Collection[str]) -> Revision:
    """Untracked files are new, except in an untracked build folder: both sides need what it holds."""
    top = top_level(root)
    if not top:
        raise UserError(f"--base: {root} is not in a git repository. Run it in one, or pass --rules.")
    blobs, opaque = _changed_entries(top, _commit(top, ref))
    contents = read_blobs(top, (blob for blob in blobs.values() if blob.strip("0")))
    old = {path: contents.get(blob) for path, blob in blobs.items()}  # an added file has an id of zeros
    for path in _untracked(top, build_folders):
        old.setdefault(path, None)
    changes: Changes = {}
    for path, before in old.items():
        place = f"{top}/{path}"
        if os.path.islink(place) or (os.path.isfile(place) and os.path.getsize(place) > _LARGEST_FILE):
            opaque.append(path)
        elif before != (after := Path(place).read_bytes() if os.path.isfile(place) else None):
            changes[place] = (before, after)
    return Revision(str(top), changes, [f"{top}/{path}" for path in opaque])


def _commit(top: Path, ref: str) -> str:
    try:
        return git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except UserError as error:
        raise UserError(
            f"--base: {ref!r} is no commit of this repository. Check the name, and fetch the history "
            f"of a shallow clone. {error}"
        ) from error


def _changed_entries(top: Path, commit: str) -> tuple[dict[str, str], list[str]]:
    options = ("--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=untracked")
    fields = git_paths(top, "diff", *options, commit, "--")
    blobs, opaque = {}, []
    for entry, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, blob, *_ = entry.removeprefix(":").split()
        if old_mode in _PLAIN_MODES and new_mode in _PLAIN_MODES:
            blobs[path] = blob
        else:
            opaque.append(path)
    return blobs, opaque


def _untracked(top: Path, build_folders: Collection[str]) -> list[str]:
    listing = ("ls-files", "--others", "--exclude-standard")
    whole = [path for path in git_paths(top, *listing, "--directory") if path.endswith("/")]
    built = tuple(path for path in whole if any(is_under(f, f"{top}/{path[:-1]}") for f in build_folders))
    return [path for path in git_paths(top, *listing) if not path.startswith(built)]
