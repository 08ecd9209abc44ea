"""What the matchers of one pass share."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.kinds.base import Rule
from kpsmigrate.tree import Tree


class Context:
    def __init__(
        self, tree: Tree, rules: Sequence[Rule], select: Callable[[], Collection[str]], jobs: int
    ) -> None:
        self.tree = tree
        self.rules = rules  # of every kind
        self.jobs = jobs
        self._select = select

    @cached_property
    def selected(self) -> Collection[str]:
        """The paths that may change. Finding them reads the files, so it waits for the rules' words."""
        return self._select()

    @cached_property
    def code(self) -> Codebase:
        return Codebase(self.tree)

    def may_change(self, path: str, rule: Rule) -> bool:
        return path in self.selected and rule.applies_to(path)
