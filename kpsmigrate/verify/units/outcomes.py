"""What comes of one unit's compiles, before the units are looked at together."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from kpsmigrate.verify.code.graph import Graph, Role
from kpsmigrate.verify.verdicts import Comparison, Mark, Verdict

Names = Mapping[str, Role]  # those that a unit shares with others


class Build(NamedTuple):
    verdict: Verdict | None  # None where the change does not reach it
    reason: str = ""
    comparison: Comparison | None = None
    names: tuple[Names, Names] = ({}, {})  # by side
    marks: Set[Mark] = frozenset()
    is_lasting: bool = False  # whether the candidate's key covers all that it depends on


def linked_names(graph: Graph) -> Names:
    return {name: node.role for name, node in graph.names.items() if node.role}
