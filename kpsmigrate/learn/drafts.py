"""Rules that are proposed, and what speaks for and against them."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, NamedTuple

from kpsmigrate.core.outcomes import Change
from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import readable
from kpsmigrate.kinds import rule_class
from kpsmigrate.kinds.base import Rule


class Backing(IntEnum):
    """What the code itself says for a draft, apart from how often the examples show it."""

    NONE = auto()
    LIKELY = auto()  # it looks like a move
    FIRM = auto()  # one site is enough, as where the old thing no longer exists
    SAME = auto()  # both sides mean the same thing
    IMPLIED = auto()  # another rule calls for it, so it needs no examples of its own


class ExampleSite(NamedTuple):
    path: str
    start: int
    end: int


@dataclass
class Evidence:
    confirmed: list[ExampleSite] = field(default_factory=list)
    contradicted: list[ExampleSite] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)  # the confirmed ones

    @property
    def files(self) -> set[str]:
        return {site.path for site in self.confirmed}

    @property
    def opposing_files(self) -> set[str]:
        return {site.path for site in self.contradicted}

    def add(self, other: "Evidence") -> None:
        self.confirmed += other.confirmed
        self.contradicted += other.contradicted
        self.changes += other.changes


@dataclass(eq=False)
class Draft:
    """Its texts are source text, with one character for each byte."""

    kind: str
    old: str
    new: str | tuple[str, ...]
    backing: Backing = Backing.NONE
    samples: list[str] = field(default_factory=list)  # code that it may change, the best example first
    narrower: list["Draft"] = field(default_factory=list)  # to fall back on
    types: tuple[str, ...] = ()
    include: str = ""
    retire: bool = False
    relative: bool = False
    places: tuple[str, ...] = ()  # of a word
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    origins: list[str] = field(default_factory=list)  # the file of each site that suggested it, if known
    remarks: list[str] = field(default_factory=list)  # for the reader of the rule file
    evidence: Evidence = field(default_factory=Evidence)

    def keys(self) -> dict[str, Any]:
        """As a rule file gives them."""
        keys = {
            "kind": self.kind,
            "from": readable(self.old),
            "to": readable(self.new) if isinstance(self.new, str) else list(map(readable, self.new)),
        }
        optional = {
            "types": list(map(readable, self.types)),
            "include": readable(self.include),
            "retire": self.retire,
            "relative": self.relative,
            "in": list(self.places),
            "paths": list(self.paths),
            "exclude": list(self.exclude),
        }
        return keys | {key: value for key, value in optional.items() if value}

    def rule(self, name: str) -> Rule:
        return rule_class(self.kind)(Table({"id": name, **self.keys()}, "a learned rule"))
