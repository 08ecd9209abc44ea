"""Keeping what searches of a whole tree found, so that a check of a few files need not read the rest."""

import os
from array import array
from collections.abc import Callable, Sequence
from itertools import filterfalse

from kpsmigrate.cache import PACKAGE, Cache
from kpsmigrate.disk import Answer, Disk, Question
from kpsmigrate.tree import Tree

MANY_FILES = 1000  # fewer are read more quickly than their answers are loaded
_SMALL_SHARE = 10
_WORTH_STORING = 100  # files that had to be read
_SETTLED_NS = 100_000_000  # a file that changed just now may change again within one tick of the clock
_COARSE_NS = 10_000_000
_UNTRUSTED = 0

_CACHE = Cache("answers", PACKAGE)


def keep_answers(tree: Tree, selected: Sequence[str]) -> None:
    """This pays only where few files are selected. Windows has no change time to go by."""
    if os.name == "posix" and len(selected) * _SMALL_SHARE < len(tree.paths):
        tree.disk.ask = _KeptAnswers(tree.disk).ask


class _KeptAnswers:
    """An answer is filed under the stamp of its file, which no edit leaves as it was."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._stamps: dict[str, int] = {}

    def ask(
        self, question: Question[Answer], paths: Sequence[str], read: Callable[[str], bytes]
    ) -> dict[str, Answer]:
        if len(paths) < MANY_FILES:
            return question.ask(paths, read)
        stamps = self._stamps
        stamps |= {path: self._stamp(path) for path in filterfalse(stamps.__contains__, paths)}
        key = _CACHE.key_of(self._disk.root, *question.facts)
        stored: tuple[Sequence[int], dict[int, Answer]] = _CACHE.recall(key) or ((), {})
        listed, kept = stored
        known = set(listed)
        unknown = [path for path in paths if stamps[path] not in known]
        found = question.ask(unknown, read)
        learned = [path for path in unknown if stamps[path] != _UNTRUSTED and path not in self._disk.errors]
        if len(learned) >= _WORTH_STORING:
            known = known.intersection(stamps.values()).union(map(stamps.__getitem__, learned))
            kept = {stamp: answer for stamp, answer in kept.items() if stamp in known}
            kept |= {stamps[path]: found[path] for path in learned if path in found}
            _CACHE.remember(key, (array("q", known), kept))
        return {path: kept[stamps[path]] for path in paths if stamps[path] in kept} | found

    def _stamp(self, path: str) -> int:
        try:
            status = os.stat(self._disk.location(path))
        except OSError:
            return _UNTRUSTED
        changed = status.st_ctime_ns
        # FAT and SSHFS, whose times are coarse, give the settable modification time as the change time.
        if changed > self._disk.opened_ns - _SETTLED_NS or not changed % _COARSE_NS:
            return _UNTRUSTED
        return hash((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, changed))
