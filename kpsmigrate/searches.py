"""Making searches of a large tree ahead of time and on several cores. This changes no result."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from kpsmigrate.disk import Question
from kpsmigrate.parallel import parallel_map
from kpsmigrate.tree import Tree

MANY_FILES = 2000  # for fewer, another process costs more than it saves
_PARTS = 64  # enough for four processes; more would cost more to start than they save


class Search(NamedTuple):
    question: Question[Any]
    paths: Sequence[str]


def search_ahead(tree: Tree, searches: Sequence[Search], jobs: int, keep: Sequence[str] = ()) -> None:
    """Each file is read once for all questions. Not keeping its bytes is a third quicker."""
    disk = tree.disk
    unanswered = [(question, disk.unasked(question, tree.unreplaced(paths))) for question, paths in searches]
    lists = {id(paths): paths for _, paths in unanswered}  # most questions are about the same files
    files = list(dict.fromkeys(chain.from_iterable(lists.values())))
    if len(files) < MANY_FILES:
        return
    groups = {key: frozenset(paths) for key, paths in lists.items()}
    wanted = [(question, groups[id(paths)]) for question, paths in unanswered]
    kept = set(keep)
    files.sort(key=kept.__contains__, reverse=True)  # this process starts with them

    def sweep(part: list[str]) -> list[dict[str, Any]]:
        asking: list[tuple[Any, frozenset[str], dict[str, Any]]] = [
            (q.answer, paths, {}) for q, paths in wanted
        ]
        for path in part:
            data = disk[path] if path in kept else disk.glance(path)
            for answer, paths, found in asking:
                if path in paths and (result := answer(data)):
                    found[path] = result
        return [found for _, _, found in asking]

    bounds = pairwise(len(files) * part // _PARTS for part in range(_PARTS + 1))
    swept = parallel_map(sweep, [files[start:end] for start, end in bounds], jobs)
    for number, (question, paths) in enumerate(wanted):
        disk.record(question, paths, {path: found for part in swept for path, found in part[number].items()})
