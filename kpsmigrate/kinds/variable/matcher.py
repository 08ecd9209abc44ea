"""Running the variable rules of one pass."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.kinds.base import CppMatcher
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.variable.renaming import Renaming
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.sharing import Sharing


class VariableMatcher(CppMatcher):
    takes_whole_words = True

    def __init__(self, rules: Sequence[VariableRule], context: Context) -> None:
        self._context = context
        self._renamings: dict[str, list[Renaming]] = defaultdict(list)
        for rule in rules:
            rivals = [other for other in rules if other.new == rule.new and other.old != rule.old]
            self._renamings[rule.old].append(Renaming(rule, rivals))
        self.words = self._renamings.keys()

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        for word in words:
            for renaming in self._renamings[word]:
                if renaming.rule.applies_to(source.path):
                    yield from renaming.scan(source)

    def conclude(self, outcomes: Sequence[Outcome], words: Collection[str]) -> Iterator[Outcome]:
        tied = [outcome for outcome in outcomes if outcome.atomic_groups]
        for renamings in self._renamings.values():
            for renaming in renamings:
                yield from Sharing(renaming, self._context).conclude(tied)
