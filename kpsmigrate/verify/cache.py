"""The cache of verification."""

import os

from kpsmigrate.workspace.cache import PACKAGE, Cache

_CACHE = Cache("verify", PACKAGE / "verify")
key_of, recall, remember = _CACHE.key_of, _CACHE.recall, _CACHE.remember


def file_identity(path: str) -> tuple[object, ...]:
    """For programs and libraries, which are too large to hash. No edit leaves the change time as it was."""
    try:
        status = os.stat(path)
    except OSError:
        return (path,)
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
