"""Respelling the uses of one variable, and importing what the new spellings need."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import libcst as cst

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.kinds.python_name.bindings import Bindings, Variable
from kpsmigrate.kinds.python_name.rule import PythonNameRule
from kpsmigrate.kinds.python_name.statements import Target, target_of
from kpsmigrate.python import syntax
from kpsmigrate.python.lookup import Binding, Use
from kpsmigrate.python.modules import Dotted, shared_length, starts_with


class _Reading(NamedTuple):
    """One thing that a use may mean."""

    binding: Binding
    meaning: Dotted  # of the variable
    full: Dotted


class UseWriter:
    def __init__(self, bindings: Bindings, variable: Variable) -> None:
        self.bindings = bindings
        self.lookup = bindings.lookup
        self.source = bindings.source
        self.moves = bindings.moves
        self.variable = variable
        self.name = bindings.renamed.get(variable, variable[1])
        self.imports = [binding for binding in bindings.of(variable) if binding.imported]
        self._kept: list[Dotted] = []  # what is still reached through the variable
        self._left: list[tuple[PythonNameRule, Dotted]] = []  # what was, before it moved

    def outcomes(self) -> Iterator[Outcome]:
        respelled = [(use, *self._respell(use)) for use in self.bindings.uses[self.variable]]
        self._mend_imports()
        changing = self.variable in self.bindings.renamed or any(
            b.imported in self.bindings.causes for b in self.imports
        )
        atomic_groups = [self.bindings.atomic_group(self.variable)] if changing else []
        for use, rule, parts in respelled:
            if not rule or parts == use.parts:
                continue
            edits = self._edits(use, parts) if parts else None
            if edits:
                yield self.source.change(rule.id, use.spans[0][0], edits, atomic_groups)
            else:
                message = (
                    f"This may mean {'.'.join(rule.old)}, but cannot be respelled safely. Change it by hand."
                )
                yield self.source.diagnostic(
                    rule.id, use.spans[0][0], "ambiguous-name", message, atomic_groups
                )

    def _respell(self, use: Use) -> tuple[PythonNameRule | None, Dotted | None]:
        """The new spelling, or None where the readings disagree."""
        renamed = (self.name, *use.parts[1:])
        renaming = self._renaming_rule()
        if isinstance(use.node, cst.Name) and syntax.is_assigned(self.source, use.node):
            return renaming, renamed
        readings = [
            _Reading(binding, meaning, meaning and meaning + use.parts[1:])
            for binding in self.lookup.reaching(use.parts[0], use.node)
            for meaning in self.lookup.meanings(binding)
        ]
        rule = next(filter(None, (self.moves.rule_for(reading.full) for reading in readings)), None)
        if not rule:
            self._kept += (reading.full for reading in readings)
            return renaming, renamed
        alike = len({reading.meaning for reading in readings}) == 1
        spellings = {
            self._spell(reading, readings, alike) or (renamed if not reading.full else None)
            for reading in readings
        }
        return rule, spellings.pop() if len(spellings) == 1 else None

    def _renaming_rule(self) -> PythonNameRule | None:
        if self.name == self.variable[1]:
            return None
        meanings = (binding.meaning for binding in self.bindings.of(self.variable))
        return next(
            filter(None, map(self.moves.rule_for, (*meanings, (*self.lookup.module, self.variable[1]))))
        )

    def _spell(self, reading: _Reading, readings: list[_Reading], alike: bool) -> Dotted | None:
        binding, meaning, full = reading
        new, rule = self.moves(full), self.moves.rule_for(full)
        if not full:
            return None
        if not binding.imported or not binding.imported.plain or self._target(binding).style == "as":
            if starts_with(new, self.moves(meaning)):
                self._kept.append(new)
                return (self.name, *new[len(self.moves(meaning)) :])
        elif new[0] == self.name or any(
            self._target(r.binding).full[:1] == new[:1] for r in readings if r.binding.imported
        ):
            return self._spell_in_full(reading, rule) if rule else full
        if (
            not rule
            or not binding.imported
            or not alike
            or len(self.imports) < len(self.bindings.of(self.variable))
        ):
            return None
        self._left.append((rule, full))
        return self._spell_through_import(reading, rule)

    def _target(self, binding: Binding) -> Target:
        assert binding.imported
        return self.bindings.moved.get(binding.imported) or target_of(binding.imported)

    def _spell_in_full(self, reading: _Reading, rule: PythonNameRule) -> Dotted:
        """`a.b.f` becomes `a.c.f`. Where `a.b` was imported, `a.c` must be."""
        new, home = self.moves(reading.full), self._module_of(rule.new)
        loading = [b for b in self.imports if b.imported and b.imported.full == self._module_of(rule.old)]
        if not rule.keeps_parent and loading and not self.moves.rule_for(self._module_of(rule.old)):
            for binding in loading:
                if not self._is_loaded(home, binding):
                    self._require(binding, Target(home, home[0], "plain"), rule)
            self._left.append((rule, reading.full))
        self._kept.append(new)
        return new

    def _is_loaded(self, module: Dotted, binding: Binding) -> bool:
        """Whether `import module` has run wherever an import is used."""
        assert binding.imported
        targets = chain([self._target(binding)], self.bindings.beside(binding.imported))
        return any(target.style == "plain" and starts_with(target.full, module) for target in targets)

    def _module_of(self, name: Dotted) -> Dotted:
        """The module that holds a name, taking a capitalised part for a class."""
        classes = (index for index, part in enumerate(name[:-1]) if index and part[0].isupper())
        return name[: next(classes, max(len(name) - 1, 1))]

    def _spell_through_import(self, reading: _Reading, rule: PythonNameRule) -> Dotted | None:
        """Reach the new name through another import, in the style of the old one."""
        binding, meaning, full = reading
        assert binding.imported
        new = self.moves(full)
        if (
            new[0] == "builtins"
            and len(new) > 1
            and not any(
                self.lookup.variable_at(new[1], use.node) for use in self.bindings.uses[self.variable]
            )
        ):
            return new[1:]
        present = [
            target
            for target in self.bindings.beside(binding.imported)
            if starts_with(rule.new[:-1] or rule.new, target.meaning)
            and starts_with(target.full, self._module_of(rule.new))
        ]
        depth = len(rule.old) - len(meaning)
        imported = rule.new[: max(len(rule.new) - depth, len(self._module_of(rule.new)))]
        fresh = Target(imported, imported[-1], "from")
        # `import a` does not load the submodule `a.b`, while `from a import b` takes whatever `b` is.
        if (
            len(full) > len(rule.old)
            and not rule.new[-1][0].isupper()
            and len(rule.new) > 1
            and len(imported) < len(rule.new)
            and (self.lookup.modules.paths_of(rule.new) or not depth - 1)
        ):
            fresh = Target(rule.new, rule.new[-1], "from")
        elif binding.imported.plain:
            fresh = Target(self._module_of(rule.new), rule.new[0], "plain")
        aliased = Target(fresh.full, "_".join(fresh.full) + ("_" if len(fresh.full) == 1 else ""), "from")
        for target in (*present, fresh, aliased):
            if self.bindings.claim(target.local, target.meaning, self.variable) or self._inherits_name(
                target
            ):
                self._require(binding, target, rule)
                return (target.local, *new[len(target.meaning) :])
        return None

    def _inherits_name(self, target: Target) -> bool:
        """Whether all uses move to a module of the same name, as from `a.util.f` to `b.util.f`."""
        if target.local != self.name or self.bindings.is_exported(self.variable):
            return False
        meanings = {binding.meaning for binding in self.imports}
        uses = self.bindings.uses[self.variable]
        return all(
            starts_with(self.moves(m + use.parts[1:]), target.meaning) for m in meanings for use in uses
        )

    def _require(self, binding: Binding, target: Target, rule: PythonNameRule) -> None:
        assert binding.imported
        if target not in self.bindings.beside(binding.imported):
            self.bindings.add(binding, target, rule.id)

    def _mend_imports(self) -> None:
        """Drop an import whose uses all moved. Keep what a moved `import a.b.c` also gave, such as `a.b`."""
        for binding in self.imports:
            assert binding.imported
            old, new = binding.imported.full, self._target(binding)
            rule = self.moves.rule_for(old)
            if rule and new.style == "plain":
                shared = max((shared_length(rule.old[:-1], full) for full in self._kept), default=0)
                parent = old[:shared]
                if parent and not self._is_loaded(parent, binding):
                    self._require(binding, Target(parent, parent[0], "plain"), rule)
            elif emptied := [rule for rule, full in self._left if starts_with(full, old)]:
                needed = any(starts_with(full, new.full) for full in self._kept)
                if new.style == "plain" and not needed:
                    needed = not self._is_spare(binding)
                if not (needed or new.explicit or self.bindings.is_exported(self.variable)):
                    self.bindings.retarget(binding, None, emptied[0].id)

    def _is_spare(self, binding: Binding) -> bool:
        """Whether other imports load whatever the remaining uses took from `import a.b`."""
        assert binding.imported
        others = [target.full for target in self.bindings.beside(binding.imported) if target.style == "plain"]
        given = (full[: shared_length(binding.imported.full, full)] for full in self._kept)
        return all(any(starts_with(other, part) for other in others) for part in given if part)

    def _edits(self, use: Use, parts: Dotted) -> list[Edit] | None:
        old, spans = use.parts, use.spans
        if len(old) == len(parts):
            return [
                self.source.edit(span, new)
                for span, was, new in zip(spans, old, parts, strict=True)
                if was != new
            ]
        shortest = min(len(old), len(parts)) - 1
        tail = min(shared_length(old[::-1], parts[::-1]), shortest)
        head = min(shared_length(old, parts), shortest - tail)
        span = spans[head][0], spans[len(old) - tail - 1][1]
        if any(mark in self.source.text[span[0] : span[1]] for mark in "()#"):
            return None
        return [self.source.edit(span, ".".join(parts[head : len(parts) - tail]))]
