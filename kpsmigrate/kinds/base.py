"""What every rule kind provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from kpsmigrate.changes import Outcome
from kpsmigrate.globs import path_filter
from kpsmigrate.tables import Table

if TYPE_CHECKING:
    from kpsmigrate.cpp.outline import Outline
    from kpsmigrate.planning.context import Context
    from kpsmigrate.searches import Search

COMMON_KEYS = ("kind", "id", "description", "paths", "exclude", "example", "from", "to")


class Example(NamedTuple):
    before: str
    after: str


class Rule(ABC):
    """One `[[rule]]` table. A subclass reads and checks its own keys in `__init__`."""

    keys: ClassVar[tuple[str, ...]] = ()  # besides the common ones
    include = ""  # a header to add to each file that the rule edits
    retire = False

    def __init__(self, table: Table) -> None:
        table.allow((*COMMON_KEYS, *self.keys))
        self.table = table
        self.kind = table.text("kind")
        self.id = table.text("id", table.text("from"))
        self.description = table.text("description", "")
        self.paths = table.globs("paths")
        self.exclude = table.globs("exclude")
        self.examples = tuple(map(_read_example, table.tables("example")))

    def applies_to(self, path: str) -> bool:
        return (not self.paths or path_filter(self.paths)(path)) and not path_filter(self.exclude)(path)

    def feeds(self, other: Rule) -> bool:
        """Whether `other`, which may be this rule, could match what this rule writes."""
        return False

    @classmethod
    @abstractmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        """The matcher for all rules of this kind in one pass."""


class Matcher(ABC):
    words: Collection[str]  # a file that holds none of these, even inside a longer word, is never scanned


class CppMatcher(Matcher):
    takes_whole_words: ClassVar[bool] = False  # then a file with `ctx` only inside `dev_ctx` is not scanned

    @abstractmethod
    def scan(self, source: Outline, words: Collection[str]) -> Iterable[Outcome]:
        """Match one file or embedded fragment, in which `words` of this matcher's occur."""

    def conclude(self, outcomes: Sequence[Outcome]) -> Iterable[Outcome]:
        """More outcomes, given those of every scanned file."""
        return ()

    def foresee(self) -> Iterable[Search]:
        """Searches that it will probably make. They join the first reading of a large tree."""
        return ()

    def prepare(self, words: Collection[str]) -> None:
        """Do once what every worker of a wide pass would need. `words` occur in the files to scan."""
        return

    def retire(self, migrated: Context) -> Iterable[Outcome | Deletion]:
        """What to remove from the tree as the pass left it. Called only if a rule has `retire`."""
        return ()


class Deletion(NamedTuple):
    rule: str
    path: str


def _read_example(table: Table) -> Example:
    table.allow(("before", "after"))
    before = table.text("before")
    return Example(before, table.text("after", before))
