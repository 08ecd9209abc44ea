"""What the matchers of one pass share."""

from collections.abc import Callable, Container, Sequence
from functools import cached_property

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.kinds.base import Rule
from kpsmigrate.workspace.tree import SourceTree


class Context:
    def __init__(
        self,
        tree: SourceTree,
        rules: Sequence[Rule],
        select: Callable[[], Container[str]],
        jobs: int,
        partial: bool = False,
    ) -> None:
        self.tree = tree
        self.rules = rules  # of every kind
        self.jobs = jobs
        self.partial = partial  # whether a change may land that is not whole
        self._select = select

    @cached_property
    def selected(self) -> Container[str]:
        """The paths that may change. Finding them reads the files, so it waits for the rules' words."""
        return self._select()

    @cached_property
    def scanned(self) -> Container[str]:
        return self.selected

    @cached_property
    def code(self) -> Codebase:
        declarations = dict.fromkeys(rule.target.declarations for rule in self.rules if rule.target)
        names = [name for rule in self.rules for name in rule.cpp_names]
        return Codebase(self.tree, names, "".join(declarations))

    def probing(self, rules: Sequence[Rule], paths: Container[str]) -> "Context":
        """For learning what some rules would do to these files, if every file could change."""
        probe = Context(self.tree, [rule.unlimited() for rule in rules], lambda: self.tree, self.jobs)
        probe.scanned, probe.code = paths, self.code
        return probe

    def may_change(self, path: str, rule: Rule) -> bool:
        return path in self.selected and rule.applies_to(path)
