"""What verification finds, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from kpsmigrate.verify.code.graph import Role


class Verdict(StrEnum):
    """From the best to the worst."""

    IDENTICAL = "identical"
    MATCHED = "matched"
    REPAIRED = "repaired"
    UNPROVEN = "unproven"
    SLOWER = "slower"
    DIFFERS = "differs"
    BROKEN = "broken"

    @property
    def exit_status(self) -> int:
        if self in (Verdict.IDENTICAL, Verdict.MATCHED, Verdict.REPAIRED):
            return 0
        return 3 if self is Verdict.UNPROVEN else 1


class Difference(NamedTuple):
    target: str  # "host" or an architecture
    symbol: str
    part: str
    detail: str
    resources: Mapping[str, tuple[int, int]] = {}  # those that changed, before and after


class Renaming(NamedTuple):
    before: str
    after: str
    role: Role


class Respelling(NamedTuple):
    """A line number or a name that the code holds as data, and that the change altered."""

    kind: str
    place: str
    before: str
    after: str


class Comparison(NamedTuple):
    differences: list[Difference]
    renamings: list[Renaming]
    respellings: list[Respelling]


class Timing(NamedTuple):
    """The time after over the time before, with its 99% interval."""

    ratio: float
    low: float
    high: float
    microseconds: float  # one launch, before


@dataclass
class Result:
    name: str
    path: str
    verdict: Verdict
    reason: str = ""
    differences: list[Difference] = field(default_factory=list)
    renamings: list[Renaming] = field(default_factory=list)
    respellings: list[Respelling] = field(default_factory=list)
    ran: bool = False  # on a GPU
    timing: Timing | None = None
    unchecked: tuple[str, ...] = ()

    def decide(self, verdict: Verdict, reason: str) -> None:
        self.verdict, self.reason = verdict, reason


class Mark(NamedTuple):
    """A changed file or one of its `#if` arms or declarations."""

    path: str
    line: int = 0  # of the directive that opens the arm, or of the declaration
    column: int = 0  # of a declaration only


@dataclass
class Evidence:
    """What one suite or one compile database shows."""

    results: list[Result]
    marks: set[Mark]  # those that a compile met
    notes: list[str]


class Gap(NamedTuple):
    """Changed code that no compile covered: an `#if` arm, a declaration, or at line 0 a whole file."""

    path: str
    line: int = 0
    condition: str = ""


@dataclass
class Report:
    results: list[Result] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was covered, and how

    @property
    def verdict(self) -> Verdict:
        verdicts = (result.verdict for result in self.results)
        return max(verdicts, key=list(Verdict).index, default=Verdict.IDENTICAL)
