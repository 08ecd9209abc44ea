"""Deciding what each import becomes, and which variables take a new name with it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import libcst as cst
from libcst.metadata import ClassScope, Scope

from kpsmigrate.core.outcomes import AtomicGroup, Outcome
from kpsmigrate.kinds.python_name.reexports import Reexports
from kpsmigrate.kinds.python_name.rule import Moves
from kpsmigrate.kinds.python_name.statements import StatementWriter, Target, target_of
from kpsmigrate.python import syntax
from kpsmigrate.python.lookup import Binding, Imported, Lookup, Use, is_within

Variable = tuple[Scope, str]


def variable_of(binding: Binding) -> Variable:
    return binding.scope, binding.name.value


class Bindings:
    """The variables of one file that the rules concern, and the imports as they will be."""

    def __init__(self, lookup: Lookup, moves: Moves, reexports: Reexports, names: Collection[str]) -> None:
        self.lookup = lookup
        self.source = lookup.source
        self.moves = moves
        self.reexports = reexports
        self.uses: dict[Variable, list[Use]] = defaultdict(list)
        self.unbound: list[Use] = []
        self.exports = list(syntax.exported_strings(self.source))
        self.renamed: dict[Variable, str] = {}
        self.targets: dict[Imported, Target | None] = {
            imported: target_of(imported) for imported in lookup.imports
        }
        self.added: dict[Imported, list[Target]] = defaultdict(list)  # by the import that they follow
        self.moved: dict[Imported, Target] = {}  # also where the line goes, as another one says the same
        self.causes: dict[Imported, tuple[str, AtomicGroup]] = {}  # with the rule that changes each
        self._written = Counter(self.targets.values())
        self._claimed: dict[str, tuple[tuple[str, ...], set[Variable]]] = {}
        self._collect(names)

    def _collect(self, names: Collection[str]) -> None:
        for imported in self.lookup.imports:
            if imported.local in names and (
                bindings := self.lookup.variable_at(imported.local, imported.alias)
            ):
                self.uses.setdefault(variable_of(bindings[0]), [])
        for name in sorted(names):
            for use in self.lookup.uses(name):
                bindings = self.lookup.variable_at(name, use.node)
                (self.uses[variable_of(bindings[0])] if bindings else self.unbound).append(use)

    def of(self, variable: Variable) -> list[Binding]:
        return self.lookup.variable(variable[1], variable[0])

    def atomic_group(self, variable: Variable) -> AtomicGroup:
        start = self.source.start(self.of(variable)[0].name)
        return AtomicGroup("imported name", path=self.source.path, span=(start, start))

    def retarget(self, binding: Binding, target: Target | None, rule: str) -> None:
        assert binding.imported
        if target != self.targets[binding.imported]:
            self.targets[binding.imported] = target
            self.causes[binding.imported] = rule, self.atomic_group(variable_of(binding))

    def is_taken(self, variable: Variable) -> bool:
        """Whether other code may reach the variable as an attribute of its module or class."""
        scope, name = variable
        if scope is not self.lookup.top:
            return isinstance(scope, ClassScope)
        own = (*self.lookup.module, name)
        follows = self.moves(own) != (*self.moves(self.lookup.module), name)
        return not follows and self.reexports.take(name, self.lookup.module[-1])

    def is_exported(self, variable: Variable) -> bool:
        listed = variable[0] is self.lookup.top and variable[1] in map(syntax.string_value, self.exports)
        return listed or self.is_taken(variable)

    def claim(self, name: str, meaning: tuple[str, ...], variable: Variable) -> bool:
        """Take a name for `meaning` at every use of a variable, if that changes what no other name means."""
        rivals = self.lookup.rivals(name, variable[0], [use.node for use in self.uses[variable]])
        if rivals is None or any(
            self.moves(rival.meaning) != meaning or not rival.imported for rival in rivals
        ):
            return False
        claimed, holders = self._claimed.get(name, (meaning, set()))
        others = {*map(variable_of, rivals), *(holder for holder in holders if holder[1] != variable[1])}
        if claimed != meaning or not all(self._can_merge(variable, other) for other in others):
            return False
        holders.add(variable)
        self._claimed[name] = meaning, holders
        return True

    def _can_merge(self, first: Variable, second: Variable) -> bool:
        """A local import hides an outer one in its whole function, so it must have run before each use."""
        inner, outer = (first, second) if is_within(first[0], second[0]) else (second, first)
        if inner[0] is outer[0] or not is_within(inner[0], outer[0]):
            return True
        lookup, source = self.lookup, self.source
        return all(
            source.start(binding.name) < source.start(use.node)
            and lookup.block_of(binding.name) in source.ancestors(use.node)
            for use in lookup.uses(outer[1])
            if is_within(lookup.scope_at(use.node), inner[0])
            for binding in self.of(inner)
        )

    def add(self, binding: Binding, target: Target, rule: str) -> None:
        assert binding.imported
        if target not in self.added[binding.imported]:
            self.added[binding.imported].append(target)
            self.causes[binding.imported] = rule, self.atomic_group(variable_of(binding))

    def would_repeat(self, imported: Imported, target: Target) -> bool:
        """Whether the move makes a duplicate that was none before."""
        is_written = target in self._written or target in self.moved.values()
        return is_written and self._written[target_of(imported)] == 1 and target in self.beside(imported)

    def beside(self, imported: Imported) -> Iterator[Target]:
        """The other imports that have run wherever this one is used."""
        block, start = self.lookup.block_of(imported.statement), self.source.start(imported.statement)
        lines = getattr(block, "body", ())
        code = (line for line in lines if not _only_imports(line) and self._start_of(line) > start)
        limit = next(map(self._start_of, code), len(self.source.text))
        for other in self.lookup.imports:
            if self.lookup.block_of(other.statement) is block and self.source.start(other.statement) < limit:
                yield from self.added.get(other, ())
                if other is not imported and (target := self.targets[other]):
                    yield target

    def _start_of(self, line: cst.CSTNode) -> int:
        return self.source.start(line.body[0] if isinstance(line, cst.SimpleStatementLine) else line)

    def statement_changes(self) -> Iterator[Outcome]:
        by_statement = defaultdict(list)
        for imported in self.lookup.imports:
            by_statement[id(imported.statement)].append(imported)
        for statement in self.source.import_statements:
            names = by_statement[id(statement)]
            causes = [self.causes[imported] for imported in names if imported in self.causes]
            relative = isinstance(statement, cst.ImportFrom) and statement.relative
            writer = StatementWriter(self.lookup, self.moves, statement)
            rule = self.moves.rule_for(writer.origin) or (
                relative and self.moves.rule_for(self.lookup.module)
            )
            if causes or (rule and writer.origin):
                added = [target for imported in names for target in self.added.get(imported, ())]
                if edits := writer.edits({imported: self.targets[imported] for imported in names}, added):
                    rule_id = causes[0][0] if causes else rule.id  # type: ignore[union-attr]
                    yield self.source.change(
                        rule_id, writer.span[0], edits, (atomic_group for _, atomic_group in causes)
                    )


def _only_imports(line: cst.CSTNode) -> bool:
    statements = line.body if isinstance(line, cst.SimpleStatementLine) else [line]
    return all(isinstance(statement, cst.Import | cst.ImportFrom) for statement in statements)
