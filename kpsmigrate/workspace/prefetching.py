"""Making searches of a large tree ahead of time and on several cores. This changes no result."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.tree import SourceTree

MANY_FILES = 2000  # for fewer, another process costs more than it saves
_PARTS = 64  # enough for four processes; more would cost more to start than they save


class Prefetch(NamedTuple):
    query: FileQuery[Any]
    paths: Sequence[str]
    keeps: bool = False  # whether the files that have an answer will be read next


def search_ahead(tree: SourceTree, searches: Sequence[Prefetch], jobs: int, keep: Sequence[str] = ()) -> None:
    """Each file is read once for all questions. Not keeping its bytes is a third quicker."""
    disk = tree.disk
    unanswered = [s._replace(paths=disk.unasked(s.query, tree.unreplaced(s.paths))) for s in searches]
    lists = {id(paths): paths for _, paths, _ in unanswered}  # most questions are about the same files
    files = list(dict.fromkeys(chain.from_iterable(lists.values())))
    if len(files) < MANY_FILES:
        return
    groups = {key: frozenset(paths) for key, paths in lists.items()}
    kept = set(keep)
    files.sort(key=kept.__contains__, reverse=True)  # this process starts with them

    def sweep(part: list[str]) -> list[dict[str, Any]]:
        answers: list[dict[str, Any]] = [{} for _ in unanswered]
        asking = [
            (query.answer, groups[id(paths)], keeps, found)
            for (query, paths, keeps), found in zip(unanswered, answers, strict=True)
        ]
        for path in part:
            data = disk[path] if path in kept else disk.glance(path)
            for answer, paths, keeps, found in asking:
                if path in paths and (result := answer(data)):
                    found[path] = result
                    if keeps:
                        disk[path] = data
        return answers

    bounds = pairwise(len(files) * part // _PARTS for part in range(_PARTS + 1))
    swept = parallel_map(sweep, [files[start:end] for start, end in bounds], jobs)
    for number, (query, paths, _) in enumerate(unanswered):
        answers = {path: found for part in swept for path, found in part[number].items()}
        disk.record(query, groups[id(paths)], answers)
