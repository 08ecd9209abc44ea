"""A private mirror of the disk that shows one side after the other, at the same path.

Compilers put paths into their output, so the sides must share one. The user's files that a compile can read
are copies, the folders on the way to them are real, and all else is a link to the original.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kpsmigrate.verify.closure import PRECOMPILED, Closure, with_includes_moved
from kpsmigrate.verify.sides import Side, is_under


@contextmanager
def staged(closure: Closure, folders: Iterable[str] = ()) -> Iterator["Stage"]:
    """`folders` are real too: those that a compiler starts in or searches."""
    with TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        yield Stage(os.path.realpath(scratch), closure, folders)


class Stage:
    def __init__(self, scratch: str, closure: Closure, folders: Iterable[str]) -> None:
        self.scratch = scratch  # for outputs
        self.top = f"{scratch}/tree"
        self._copies = {source.real: source.versions for source in closure.files.values() if source.versions}
        self._shown: dict[str, bytes | None] = {}
        real = {*closure.folders, *map(os.path.realpath, folders), *map(os.path.dirname, self._copies)}
        real |= {str(parent) for folder in real for parent in Path(folder).parents}
        for folder in sorted(real):
            self._mirror(folder, real)

    def place(self, path: str) -> str:
        return self.top + path

    def original(self, path: str) -> str:
        """Which file of the disk a real path stands for."""
        return path.removeprefix(self.top) if is_under(path, self.top) else path

    def tidy(self, message: str) -> str:
        return message.replace(self.top, "")

    def show(self, side: Side, replaced: Mapping[str, bytes] = {}) -> None:
        for path, versions in self._copies.items():
            text = replaced.get(path, versions[side])
            if text is self._shown.get(path):
                continue
            copy = Path(self.place(path))
            copy.unlink(missing_ok=True)
            if text is not None:
                copy.write_bytes(with_includes_moved(text, self.top))
            if versions[0] is versions[1] and path not in replaced:
                _copy_time(path, copy)
            self._shown[path] = text

    def _mirror(self, folder: str, real: set[str]) -> None:
        os.makedirs(self.place(folder), exist_ok=True)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return  # it is closed to us, or exists on one side only
        for entry in entries:
            path = entry.path
            if path not in real and path not in self._copies and not path.endswith(PRECOMPILED):
                os.symlink(
                    self.place(os.path.realpath(path)) if entry.is_symlink() else path, self.place(path)
                )


def _copy_time(path: str, copy: Path) -> None:
    """To GCC's `#pragma once`, files with equal content and time are one file."""
    with suppress(OSError):
        status = os.stat(path)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
