"""Results kept under a hash of all that they depend on.

The cache is the user's and not the tree's, so that a checkout cannot bring verdicts along.
"""

import os
import pickle
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from kpsmigrate.workspace.listing import walk

PACKAGE = Path(__file__).parents[1]
_LIFETIME_S = 30 * 24 * 3600
_DIGEST_BYTES = 32


class Cache:
    """`code` is the folder of the modules that make its entries."""

    def __init__(self, name: str, code: Path) -> None:
        self._name = name
        self._code = code

    def key_of(self, *facts: object) -> str:
        """`facts` are plain values whose `repr` is complete and in a fixed order."""
        return sha256(code_digest(self._code) + ascii(facts).encode()).hexdigest()

    def recall(self, key: str) -> Any:
        """None where there is no entry, or a damaged one."""
        path = self._folder() / key
        try:
            data = path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        digest, body = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        return pickle.loads(body) if sha256(body).digest() == digest else None

    def remember(self, key: str, value: object) -> None:
        """A cache that cannot be written only costs time, and the digest exposes a torn entry."""
        body = pickle.dumps(value)
        with suppress(OSError):
            _prepared(self._folder()).joinpath(key).write_bytes(sha256(body).digest() + body)

    def _folder(self) -> Path:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return Path(home, "kpsmigrate", self._name)


@cache
def _prepared(folder: Path) -> Path:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for entry in folder.iterdir():
        if entry.stat().st_mtime < time.time() - _LIFETIME_S:
            entry.unlink(missing_ok=True)
    return folder


@cache
def code_digest(folder: Path) -> bytes:
    """Another release may work differently, or store its results in another form."""
    digest = sha256()
    for name in walk(folder):
        if name.endswith(".py"):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.digest()
