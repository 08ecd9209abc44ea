"""The rule, and which files it has to look at."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.kinds.base import Rule
from kpsmigrate.kinds.python_base import PythonMatcher, read_dotted
from kpsmigrate.python.modules import Modules
from kpsmigrate.workspace.words import holds_word

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context
    from kpsmigrate.python.source import Source

CONSTRUCTORS = ("__init__", "__new__")
_UNPACKING = re.compile(rb"\*\*(?<![\w)\]]\*\*)(?<![\w)\]] \*\*)")  # not a power
_OTHER_NAMES = (
    rb"\b%b +as +(\w+)",
    rb"(?:^|[;:])[ \t]*(?=(\w+) *(?::[^=\n]*)?= *[\w.]*\b%b[ \t]*(?:[#;\r]|$))",
    rb"^[ \t]*class +(\w+) *\([^)]*\b%b\b",
)


class PythonKeywordRule(Rule):
    keys = ("function",)
    reads_cpp = False

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        function = read_dotted(table, "function", "package.module.function")
        self.function = function[:-1] if function[-1] in CONSTRUCTORS else function
        if len(self.function) < 2:
            table.fail('`function` needs its module too. Write it like function = "package.module.function".')
        [self.old] = read_dotted(table, "from", "old_keyword")
        [self.new] = read_dotted(table, "to", "new_keyword")
        if self.old == self.new:
            table.fail("`from` and `to` are the same. Write the new keyword as `to`.")

    @property
    def ended_words(self) -> tuple[str, ...]:
        return tuple(map(as_source_text, (self.function[-1], self.old)))

    def feeds(self, other: Rule) -> bool:
        return isinstance(other, PythonKeywordRule) and (other.function, other.old) == (
            self.function,
            self.new,
        )

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> PythonMatcher:
        return _Matcher(rules, context)


class _Matcher(PythonMatcher):
    def __init__(self, rules: Sequence[PythonKeywordRule], context: Context) -> None:
        self.context = context
        self.modules = Modules(context.tree, {rule.function[0] for rule in rules})
        spellings = {name: self._spellings(name) for name in {rule.function[-1] for rule in rules}}
        self.spellings = {rule: spellings[rule.function[-1]] for rule in rules}
        self.words = {as_source_text(word) for words in spellings.values() for word in words}

    def _spellings(self, name: str) -> set[str]:
        """The function's name, and what any file may call it: aliases, and the subclasses of a class."""
        found, pending = {name}, [name]
        while pending:
            word = pending.pop().encode()
            pattern = re.compile(b"|".join(form % word for form in _OTHER_NAMES), re.M)
            texts = (
                data
                for data in map(self.context.tree.read, self.modules.files)
                if holds_word(data, word.decode())
            )
            others = {b"".join(groups).decode() for data in texts for groups in pattern.findall(data)} - found
            found |= others
            pending += others
        return found

    def _rules_for(self, path: str) -> Iterator[PythonKeywordRule]:
        data = self.context.tree.read(path)
        for rule, spellings in self.spellings.items():
            passes = holds_word(data, rule.old) or _UNPACKING.search(data)
            if passes and rule.applies_to(path) and any(holds_word(data, word) for word in spellings):
                yield rule

    def may_match(self, path: str, words: Collection[str]) -> bool:
        return any(self._rules_for(path))

    def scan(self, source: Source) -> Iterator[Outcome]:
        from kpsmigrate.kinds.python_keyword.calls import Calls
        from kpsmigrate.kinds.python_keyword.definitions import rename_parameters
        from kpsmigrate.python.flow import Flow

        flow = Flow(source, self.modules)
        for rule in self._rules_for(source.path):
            calls = Calls(flow, rule)
            yield from calls.outcomes(self.spellings[rule])
            yield from rename_parameters(calls)
