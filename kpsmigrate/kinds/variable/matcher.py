"""Running the variable rules of one pass."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.base import CppMatcher
from kpsmigrate.kinds.variable.renaming import Renaming
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.sharing import Sharing
from kpsmigrate.planning.context import Context


class VariableMatcher(CppMatcher):
    takes_whole_words = True

    def __init__(self, rules: Sequence[VariableRule], context: Context) -> None:
        self._context = context
        self._renamings: dict[str, list[Renaming]] = defaultdict(list)
        for number, rule in enumerate(rules):
            rivals = [other for other in rules if other.new == rule.new and other.old != rule.old]
            self._renamings[rule.old].append(Renaming(rule, number, rivals))
        self.words = self._renamings.keys()

    def scan(self, source: Outline, words: Collection[str]) -> Iterator[Outcome]:
        for word in words:
            for renaming in self._renamings[word]:
                if renaming.rule.applies_to(source.path):
                    yield from renaming.scan(source)

    def conclude(self, outcomes: Sequence[Outcome], words: Collection[str]) -> Iterator[Outcome]:
        tied = [outcome for outcome in outcomes if outcome.ties]
        for renamings in self._renamings.values():
            for renaming in renamings:
                yield from Sharing(renaming, self._context).conclude(tied)
