"""The state folder, the lock on a root, and which places may be written."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.project import STATE_FOLDER

_PATIENCE_S = 5.0
_held: set[int] = set()


def state_folder(root: Path, name: str) -> Path:
    """A folder inside .kpsmigrate/, made on demand. Raises OSError where that is not possible."""
    require_inside(root, f"{STATE_FOLDER}/{name}/")
    folder = root / STATE_FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    ignore = root / STATE_FOLDER / ".gitignore"
    if not ignore.is_symlink() and not (ignore.exists() and ignore.stat().st_size):
        ignore.write_text("*\n")
    return folder


def require_inside(root: Path, *paths: str) -> None:
    """Refuse root-relative paths that leave the root, enter .git or pass through a linked folder."""
    top = os.path.realpath(root)
    for folder in {path.rpartition("/")[0] for path in paths} - {""}:
        place = f"{top.rstrip('/')}/{folder}"
        if "\0" in folder or os.path.realpath(place) != place or ".git" in folder.lower().split("/"):
            raise UserError(
                f"{folder} is a link or no plain folder of the root, so nothing is written through it."
            )


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Keep other runs from writing under `root`. The lock ends with the process, however that ends."""
    if os.name != "posix":
        raise UserError(
            "writing needs Linux, macOS or WSL. Here, run `kpsmigrate diff --output changes.patch`, "
            "then `git apply changes.patch`."
        )
    descriptor = os.open(root, os.O_RDONLY)
    _held.add(descriptor)
    try:
        _acquire(descriptor, root)
        yield
    finally:
        _held.remove(descriptor)
        os.close(descriptor)


def _acquire(descriptor: int, root: Path) -> None:
    import fcntl

    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
    raise UserError(f"another kpsmigrate is at work in {root}. Try again when it has finished.")


def _release_in_worker() -> None:
    """A worker that outlives a killed run must not keep `undo` out."""
    while _held:
        os.close(_held.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_in_worker)
