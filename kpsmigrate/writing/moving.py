"""Moving files so that the destination is whole at every moment."""

import errno
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

PARTIAL_SUFFIX = ".kpsmigrate-partial"
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2


def swap(slot: str, path: str) -> None:
    """Put the file at `slot` in the place of the one at `path`, and that one at `slot`."""
    if _renamed(slot, path, _RENAME_EXCHANGE):
        return
    # Either this file system cannot exchange, or the steps below fail too and say why.
    os.replace(slot, staged := f"{slot}.staged")
    try:
        os.link(path, slot)
    except OSError:
        _copy(path, slot)
    move(staged, path)


def create(slot: str, path: str) -> None:
    """Put the file at `slot` where there is none."""
    if _renamed(slot, path, _RENAME_NOREPLACE):
        return
    require_vacant(path)
    move(slot, path)


def require_vacant(path: str) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "another file has taken that place")


def move(source: str, destination: str) -> None:
    try:
        os.replace(source, destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(source, destination)
        os.unlink(source)


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _copy(source: str, destination: str) -> None:
    partial = destination + PARTIAL_SUFFIX
    with suppress(FileNotFoundError):
        os.unlink(partial)  # it could be a link
    shutil.copy2(source, partial)
    status = os.stat(source)
    with suppress(PermissionError):
        os.chown(partial, status.st_uid, status.st_gid)
    sync(partial)
    os.replace(partial, destination)


def _renamed(source: str, destination: str, flags: int) -> bool:
    rename = _renameat2()
    return bool(
        rename and not rename(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(destination), flags)
    )


@cache
def _renameat2() -> Callable[[int, bytes, int, bytes, int], int] | None:
    """Linux exchanges two files in one step, which is several times quicker than a link and a rename."""
    import ctypes

    return getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
