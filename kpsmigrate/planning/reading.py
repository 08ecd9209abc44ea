"""The first reading of a large tree. A second process makes those searches that need no bytes kept."""

from collections.abc import Sequence
from typing import Any

from kpsmigrate.cpp.macro_table import DEFINITIONS
from kpsmigrate.disk import Question
from kpsmigrate.parallel import may_fork, meanwhile
from kpsmigrate.planning.admission import MAY_BE_OPAQUE
from kpsmigrate.planning.skips import MAY_SKIP
from kpsmigrate.python.scanning import KERNEL_MARKS
from kpsmigrate.tree import Tree

_MANY_SOURCES = 2000


def read_ahead(tree: Tree, sources: Sequence[str], others: Sequence[str], jobs: int) -> None:
    """This only saves time. Every answer would otherwise be worked out when it is needed."""
    if len(sources) < _MANY_SOURCES or not may_fork(jobs):
        return
    surveys: list[tuple[Sequence[Question[Any]], Sequence[str]]] = [
        ((DEFINITIONS,), sources),
        ((MAY_BE_OPAQUE, MAY_SKIP, KERNEL_MARKS), others),
    ]
    with meanwhile(lambda: [tree.disk.sweep(*survey) for survey in surveys]) as result:
        tree.gather(MAY_BE_OPAQUE, sources)
        tree.gather(MAY_SKIP, sources)
        for (questions, paths), answers in zip(surveys, result(), strict=True):
            for question, found in zip(questions, answers, strict=True):
                tree.disk.record(question, paths, found)
