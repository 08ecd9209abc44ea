"""What every rule kind provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from kpsmigrate.core.globs import path_filter
from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.core.tables import Table

if TYPE_CHECKING:
    from kpsmigrate.cpp.preprocess.source_file import SourceFile
    from kpsmigrate.editing.headers import Header
    from kpsmigrate.kinds.context import Context
    from kpsmigrate.kinds.preview import Preview
    from kpsmigrate.kinds.target import Target
    from kpsmigrate.workspace.prefetching import Prefetch
    from kpsmigrate.workspace.tree import SourceTree

COMMON_KEYS = ("kind", "id", "description", "source", "paths", "exclude", "example", "from", "to")

Revisions = Mapping[Outcome, Sequence[Outcome]]  # what takes the place of some outcomes


class Stage(IntEnum):
    """The rules of one file run in this order, and those of one stage match the same text."""

    MOVED_FILES = 0  # so that other rules see the headers that a file includes by their old paths
    CODE = 1
    WORDS = 2  # so that they can wait for a rename that is held back
    FILES = 3  # so that all other rules know a file by its old path


class Example(NamedTuple):
    before: str
    after: str


class Rule(ABC):
    """One `[[rule]]` table. A subclass reads and checks its own keys in `__init__`."""

    keys: ClassVar[tuple[str, ...]] = ()  # besides the common ones
    reads_cpp: ClassVar[bool] = True
    include: tuple[Header, ...] = ()  # the headers to add to each file that the rule edits
    declared_by: tuple[str, ...] = ()  # a library's headers, one of which a file needs for the new name
    retire = False
    target: Target | None = None  # that of its rule file

    def __init__(self, table: Table) -> None:
        table.allow((*COMMON_KEYS, *self.keys))
        self.table = table
        self.kind = table.text("kind")
        self.id = table.text("id", table.text("from"))
        self.description = table.text("description", "")
        self.source = table.text("source", "")  # where the mapping comes from
        self.paths = table.globs("paths")
        self.exclude = table.globs("exclude")
        self.examples = tuple(map(_read_example, table.tables("example")))

    def unlimited(self) -> Self:
        """This rule for every path."""
        rule = copy(self)
        rule.paths = rule.exclude = ()
        return rule

    @property
    def ended_words(self) -> tuple[str, ...]:
        """Code that needs what this rule ends spells the last of these, and its project spells them all."""
        return ()

    @property
    def cpp_names(self) -> Iterable[tuple[str, ...]]:
        """The full names that it speaks of. Lookup takes them as declared where it finds no header."""
        return ()

    @property
    def replaced_names(self) -> Iterable[tuple[str, ...]]:
        """The full names whose uses it replaces or reports."""
        return ()

    def stage(self, tree: SourceTree) -> Stage:
        return Stage.CODE

    def applies_to(self, path: str) -> bool:
        return (not self.paths or path_filter(self.paths)(path)) and not path_filter(self.exclude)(path)

    def follows(self, other: Rule) -> bool:
        """Whether this rule only makes sense if `other`, of an earlier stage, lands."""
        return False

    def feeds(self, other: Rule) -> bool:
        """Whether `other`, which may be this rule, could match what this rule writes."""
        return False

    @classmethod
    @abstractmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        """The matcher for all rules of this kind in one pass."""


class Matcher(ABC):
    words: Collection[str]  # a file that holds none of these, even inside a longer word, is never scanned


class TreeMatcher(Matcher):
    """Finds its own way through the tree, since it reads other files than code too."""

    @abstractmethod
    def scan(self) -> Iterable[Outcome]: ...

    def notes(self) -> Iterable[str]:
        """Remarks on what the scan met."""
        return ()


class CppMatcher(Matcher):
    takes_whole_words: ClassVar[bool] = False  # then a file with `ctx` only inside `dev_ctx` is not scanned

    @abstractmethod
    def scan(self, source: SourceFile, words: Collection[str]) -> Iterable[Outcome]:
        """Match one file or embedded fragment, in which `words` of this matcher's occur."""

    def conclude(self, outcomes: Sequence[Outcome], words: Collection[str]) -> Iterable[Outcome]:
        """More outcomes, given those of every scanned file, and the words that those files hold."""
        return ()

    def ended_rules(self) -> Iterable[Rule]:
        """Those whose definition lies under PATH, and has followed them in an earlier run."""
        return ()

    def audit(self, preview: Preview) -> Revisions:
        """Revises those of its changes that would break the tree that they leave."""
        return {}

    def notes(self, outcomes: Sequence[Outcome]) -> Iterable[str]:
        """Remarks on the rules themselves, given all outcomes of the pass."""
        return ()

    def foresee(self) -> Iterable[Prefetch]:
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


def outside_paths(rule: str, path: str, offset: int) -> Diagnostic:
    """A site that must change with the rest, in a file that may not."""
    message = (
        "That file has the old name, and this run may not change it. Add it to PATH, or take it out of "
        "`exclude`. To migrate a part at a time, pass --partial."
    )
    return Diagnostic(rule, path, offset, "outside-paths", message, quiet=True)


def _read_example(table: Table) -> Example:
    table.allow(("before", "after"))
    before = table.text("before")
    return Example(before, table.text("after", before))
