"""What the matchers of one pass share."""

from collections.abc import Collection, Sequence
from functools import cached_property

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.kinds.base import Rule
from kpsmigrate.tree import Tree


class Context:
    def __init__(self, tree: Tree, rules: Sequence[Rule], selected: Collection[str], jobs: int) -> None:
        self.tree = tree
        self.rules = rules  # of every kind
        self.selected = selected  # the paths that may change
        self.jobs = jobs

    @cached_property
    def code(self) -> Codebase:
        return Codebase(self.tree)

    def may_change(self, path: str, rule: Rule) -> bool:
        return path in self.selected and rule.applies_to(path)
