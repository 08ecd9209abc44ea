"""What comes of one unit's compiles, before the units are looked at together."""

from collections.abc import Set
from typing import NamedTuple

from kpsmigrate.verify.verdicts import Comparison, Mark, Verdict


class Build(NamedTuple):
    verdict: Verdict | None  # None where the preprocessor shows that the change does not reach it
    reason: str = ""
    comparison: Comparison | None = None
    names: tuple[frozenset[str], ...] = (
        frozenset(),
        frozenset(),
    )  # by side: those that it shares with others
    marks: Set[Mark] = frozenset()
    is_lasting: bool = False  # whether the candidate's key covers all that it depends on
