"""Keeping what searches of a whole tree found, so that a check of a few files need not read the rest."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TYPE_CHECKING

from kpsmigrate.workspace.disk import Answer, Disk, FileQuery
from kpsmigrate.workspace.parallel import meanwhile

if TYPE_CHECKING:
    from kpsmigrate.workspace.tree import SourceTree

_MANY_FILES = 1000  # fewer are read more quickly than their answers are loaded
_SMALL_SHARE = 10
_WORTH_STORING = 100  # files that had to be read
_SETTLED_NS = 100_000_000  # a file that changed just now may change again within one tick of the clock
_COARSE_NS = 10_000_000


@contextmanager
def kept_answers(tree: "SourceTree", selected: Sequence[str], jobs: int) -> Iterator[None]:
    """This pays only where few files are selected. Windows has no change time to go by."""
    if os.name != "posix" or len(tree.paths) < max(_MANY_FILES, len(selected) * _SMALL_SHARE):
        yield
        return
    disk, sources = tree.disk, tree.sources
    with meanwhile(lambda: [_stamp(disk, path) for path in sources], jobs) as stamps:
        disk.ask = _KeptAnswers(disk, lambda: dict(zip(sources, stamps(), strict=True))).ask
        try:
            yield
        finally:
            disk.ask = FileQuery.ask


class _KeptAnswers:
    """An answer is filed under the stamp of its file, which no edit leaves as it was."""

    def __init__(self, disk: Disk, first_stamps: Callable[[], dict[str, int | None]]) -> None:
        self._disk = disk
        self._first_stamps = first_stamps
        self._grouped = cache(self._find_grouped)

    @cached_property
    def _stamps(self) -> dict[str, int | None]:
        return self._first_stamps()

    def ask(
        self, query: FileQuery[Answer], paths: Sequence[str], read: Callable[[str], bytes]
    ) -> dict[str, Answer]:
        if len(paths) < _MANY_FILES:
            return query.ask(paths, read)
        from kpsmigrate.workspace.cache import PACKAGE, Cache

        store = Cache("answers", PACKAGE)
        key = store.key_of(self._disk.root, *query.facts)
        stored: tuple[Sequence[int], dict[int, Answer]] = store.recall(key) or ((), {})
        asked, kept = stored
        stamped, unstamped = self._grouped(tuple(paths))  # last, since the stamps may still be on their way
        new = {stamp: stamped[stamp] for stamp in stamped.keys() - asked}
        found = query.ask([*new.values(), *unstamped], read)
        if len(new) >= _WORTH_STORING:
            learned = {stamp: path for stamp, path in new.items() if path not in self._disk.errors}
            current = set(asked).intersection(self._stamps.values())
            kept = {stamp: answer for stamp, answer in kept.items() if stamp in current}
            kept |= {stamp: found[path] for stamp, path in learned.items() if path in found}
            store.remember(key, (array("q", current.union(learned)), kept))
        return {stamped[stamp]: answer for stamp, answer in kept.items() if stamp in stamped} | found

    def _find_grouped(self, paths: tuple[str, ...]) -> tuple[dict[int, str], list[str]]:
        """The files by their stamps, and those that have none of their own."""
        stamps, stamped, unstamped = self._stamps, {}, []
        for path in paths:
            stamp = stamps[path] = stamps.get(path) or _stamp(self._disk, path)
            if stamp is None or stamp in stamped:  # a link to an earlier file
                unstamped.append(path)
            else:
                stamped[stamp] = path
        return stamped, unstamped


def _stamp(disk: Disk, path: str) -> int | None:
    try:
        status = os.stat(disk.location(path))
    except OSError:
        return None
    changed = status.st_ctime_ns
    # FAT and SSHFS, whose times are coarse, give the settable modification time as the change time.
    if changed > disk.opened_ns - _SETTLED_NS or not changed % _COARSE_NS:
        return None
    return hash((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, changed))
