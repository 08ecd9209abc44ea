"""Asking git."""

import os
import subprocess
from pathlib import Path

from kpsmigrate.errors import UserError


def git(folder: Path, *arguments: str) -> bytes:
    """What git prints. A failure is a UserError in git's own words."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise UserError(f"git cannot be run: {error.strerror}. Install it, or put it on PATH.") from error
    if done.returncode:
        raise UserError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git_paths(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a git command lists."""
    return os.fsdecode(git(folder, command, "-z", *arguments)).split("\0")[:-1]


def top_level(folder: Path) -> Path | None:
    """The top of the work tree that holds `folder`. This needs no git program."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    for candidate in (folder, *folder.parents):
        if candidate != folder and str(candidate) in ceilings:
            break
        if is_work_tree(str(candidate)):
            return candidate
    return None


def is_work_tree(folder: str) -> bool:
    """Whether a repository or a submodule starts at `folder`."""
    return os.path.isfile(f"{folder}/.git") or os.path.exists(f"{folder}/.git/HEAD")


def path_from_top(root: Path) -> str:
    """The prefix of the root's files in patches and annotations, whose paths start at the top level."""
    return "".join(f"{part}/" for part in root.relative_to(top_level(root) or root).parts)
