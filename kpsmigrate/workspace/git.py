"""Asking git."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, run

from kpsmigrate.core.errors import UserError


def git(folder: Path, *arguments: str) -> bytes:
    """What git prints. A failure is a UserError in git's own words."""
    with start_git(folder, *arguments) as process:
        return finish_git(process)


def git_paths(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a git command lists."""
    return split_paths(git(folder, command, "-z", *arguments))


def start_git(folder: Path, *arguments: str) -> Popen[bytes]:
    # In a linked work tree git sets GIT_DIR for its hooks, which would make `folder` the top level.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
    try:
        return Popen(["git", *arguments], cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except OSError as error:
        raise UserError(f"git cannot be run: {error.strerror}. Install it, or put it on PATH.") from error


def finish_git(process: Popen[bytes]) -> bytes:
    output, complaint = process.communicate()
    if process.returncode:
        raise UserError(
            f"git failed: {os.fsdecode(complaint).strip() or f'exit status {process.returncode}'}"
        )
    return output


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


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


def work_trees(folder: Path) -> list[Path]:
    """All that share the repository around a folder."""
    lines = os.fsdecode(git(folder, "worktree", "list", "--porcelain")).splitlines()
    return [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]


def commit_named(folder: Path, name: str) -> str:
    """Its hash. The name is the user's, so it cannot pass for an option."""
    return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()


def current_branch(folder: Path) -> str | None:
    """The branch that is checked out, or else the commit. None outside git."""
    with suppress(UserError):  # a detached HEAD is no symbolic reference
        return os.fsdecode(git(folder, "symbolic-ref", "--quiet", "HEAD")).strip()
    with suppress(UserError):
        return os.fsdecode(git(folder, "rev-parse", "--verify", "HEAD")).strip()
    return None


def path_from_top(root: Path) -> str:
    """The prefix of the root's files in patches and annotations, whose paths start at the top level."""
    return "".join(f"{part}/" for part in root.relative_to(top_level(root) or root).parts)


def read_blobs(root: Path, ids: Iterable[str]) -> dict[str, bytes]:
    """The contents of objects, by id, from one git process."""
    wanted = list(dict.fromkeys(ids))
    request = "".join(f"{blob}\n" for blob in wanted).encode()
    output = run(["git", "cat-file", "--batch"], cwd=root, input=request, capture_output=True).stdout
    contents = {}
    position = 0
    for blob in wanted:
        start = output.find(b"\n", position) + 1
        head = output[position:start].split()
        if head[1:2] != [b"blob"]:
            raise UserError(f"git does not have the object {blob}. Fetch the whole revision.")
        position = start + int(head[2]) + 1
        contents[blob] = output[start : position - 1]
    return contents
