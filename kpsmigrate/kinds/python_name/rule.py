"""The rule, and which files it has to look at."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Ending, Outcome
from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.kinds.base import Rule
from kpsmigrate.kinds.python_base import PythonMatcher, read_dotted
from kpsmigrate.kinds.python_name.reexports import Reexports
from kpsmigrate.python.modules import Dotted, Modules, starts_with
from kpsmigrate.workspace.words import holds_word

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context
    from kpsmigrate.python.source import Source

_RELATIVE_IMPORT = re.compile(rb"from[\s\\]*\.")


class PythonNameRule(Rule):
    reads_cpp = False

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = read_dotted(table, "from", "package.module.name")
        self.new = read_dotted(table, "to", "package.module.name")
        if self.old == self.new:
            table.fail("`from` and `to` are the same. Write the new name as `to`.")

    @property
    def keeps_parent(self) -> bool:
        return self.old[:-1] == self.new[:-1]

    @property
    def ended_words(self) -> tuple[str, ...]:
        return tuple(map(as_source_text, self.old))

    def feeds(self, other: Rule) -> bool:
        return isinstance(other, PythonNameRule) and other.covers(self.new)

    def covers(self, name: Dotted) -> bool:
        """After `a` moves to `a.b`, `a.b.c` is a new name and stays."""
        arrived = len(self.new) > len(self.old) and starts_with(name, self.new)
        return starts_with(name, self.old) and not arrived

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> PythonMatcher:
        return _Matcher(rules, context)


def definition_atomic_group(rule: str) -> AtomicGroup:
    return AtomicGroup("definition", rule)


class Moves:
    """Where names go. Of several rules, the one with the longest `from` decides."""

    def __init__(self, rules: Iterable[PythonNameRule]) -> None:
        self.rules = sorted(rules, key=lambda rule: -len(rule.old))

    def rule_for(self, name: Dotted) -> PythonNameRule | None:
        return next((rule for rule in self.rules if rule.covers(name)), None)

    def __call__(self, name: Dotted) -> Dotted:
        rule = self.rule_for(name)
        return rule.new + name[len(rule.old) :] if rule else name


class _Matcher(PythonMatcher):
    def __init__(self, rules: Sequence[PythonNameRule], context: Context) -> None:
        self.rules = rules
        self.context = context
        self.modules = Modules(context.tree, {name[0] for rule in rules for name in (rule.old, rule.new)})
        self.reexports = Reexports(self.modules)
        self._renaming = {rule.id for rule in rules if self._renames_definition(rule)}
        self._by_word: dict[str, list[PythonNameRule]] = {}
        for rule in rules:
            self._by_word.setdefault(as_source_text(rule.old[-1]), []).append(rule)
        # The relative imports of a package that changes its parent break without spelling its name.
        self._uprooted = [rule for rule in rules if not rule.keeps_parent and self.modules.paths_of(rule.old)]
        self.words = {*self._by_word, *(["import"] if self._uprooted else [])}

    def may_match(self, path: str, words: Collection[str]) -> bool:
        data, module = self.context.tree.read(path), self.modules.name_of(path)
        if any(rule.covers(module) for rule in self._uprooted) and _RELATIVE_IMPORT.search(data):
            return True
        return any(
            rule.applies_to(path)
            and (rule.old[0] == module[0] or rule.old[0].encode() in data)
            and holds_word(data, rule.old[-1])
            for word in words
            for rule in self._by_word.get(word, ())
        )

    def scan(self, source: Source) -> Iterable[Outcome]:
        from kpsmigrate.kinds.python_name.moving import move_names
        from kpsmigrate.kinds.python_name.wrappers import is_wrapper, self_reference

        rules = [rule for rule in self.rules if rule.applies_to(source.path)]
        wrapped = [rule for rule in rules if is_wrapper(source, rule, self.modules)]
        for rule in wrapped:
            yield from self_reference(rule, move_names(source, Moves([rule]), self.modules, self.reexports))
        moves = Moves(rule for rule in rules if rule not in wrapped)
        for outcome in move_names(source, moves, self.modules, self.reexports):
            tied = outcome.rule in self._renaming and isinstance(outcome, Change)
            atomic_groups = (*outcome.atomic_groups, definition_atomic_group(outcome.rule))
            yield outcome._replace(atomic_groups=atomic_groups, ends=Ending.IN_ROOT) if tied else outcome

    def _renames_definition(self, rule: PythonNameRule) -> bool:
        """Whether the new name exists only once the rule has renamed the old one's definition."""
        homes = self.modules.paths_of(rule.old[:-1]) if rule.keeps_parent else []
        defined = re.compile(rb"^(?:(?:async +)?def +|class +)?%b *[(:=\[]" % rule.new[-1].encode(), re.M)
        is_module = self.modules.paths_of(rule.old) or self.modules.paths_of(rule.new)
        return (
            bool(homes)
            and not is_module
            and not any(defined.search(self.context.tree.read(p)) for p in homes)
        )

    def conclude(self) -> Iterator[Outcome]:
        for rule in self.rules:
            arrived = self.modules.paths_of(rule.new)
            for path in () if arrived else self.modules.paths_of(rule.old):
                what = "package" if "__init__." in path else "module"
                message = f"This {what} must become {'.'.join(rule.new)}. Move it there with `git mv`."
                quiet = not self.context.may_change(path, rule)
                yield Diagnostic(
                    rule.id, path, 0, "module-must-move", message, quiet=quiet, ends=Ending.IN_ROOT
                )
