"""The code that rules with a target leave alone: what serves other releases, and the project's own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kpsmigrate.core.outcomes import Diagnostic, Outcome, Remark
from kpsmigrate.core.text import cite, readable
from kpsmigrate.cpp.preprocess.conditions import UNDEFINED
from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS
from kpsmigrate.cpp.preprocess.liveness import Compiled, Liveness
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.target import Target
from kpsmigrate.workspace.tree import is_header


class _StandIn(NamedTuple):
    """The project's own definition of a name that the library had."""

    name: FullName
    source: SourceFile
    offset: int
    compiled: Compiled

    @property
    def place(self) -> str:
        return cite(self.source.path, self.source.text.encode("latin-1"), self.offset)


class Targeting:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._rules = {rule.id: rule for rule in context.rules if rule.target}
        self._liveness = cache(lambda target: Liveness(target.macros))
        self._stand_ins = cache(self._find_stand_ins)

    def screen(self, outcomes: list[Outcome], scanned: SourceFile | None = None) -> list[Outcome]:
        """`scanned` may be a piece of C++ inside another kind of file."""
        if not self._rules:
            return outcomes
        return list(filter(None, (self._screened(outcome, scanned) for outcome in outcomes)))

    def screen_endings(self, conclusions: Iterable[Outcome]) -> list[Outcome]:
        """A library's name does not end in the root, so a `-D` that stands in for it holds nothing back."""
        replacing = {rule.id for rule in self._rules.values() if rule.replaced_names}
        return [outcome for outcome in conclusions if outcome.rule not in replacing]

    def notes(self) -> Iterator[str]:
        names = {(name, rule.target): None for rule in self._rules.values() for name in rule.replaced_names}
        held = self._context.code.files_naming({name[-1] for name, _ in names}) if names else {}
        for name, target in names:
            for own in self._stand_ins(name, target)[:1] if held[name[-1]] else ():
                yield f"{own.place} defines {readable(written(name))} itself, so the uses of that stay."

    def _screened(self, outcome: Outcome, scanned: SourceFile | None) -> Outcome | None:
        rule = self._rules.get(outcome.rule)
        if rule is None or not (scanned or self._context.tree.is_source(outcome.path)):
            return outcome
        source = (
            scanned
            if scanned and outcome.path == scanned.path
            else self._context.code.source_file(outcome.path)
        )
        directive = source.directive_at(outcome.offset)
        if directive and directive.keyword in (*OPENERS, *ALTERNATIVES):
            return None  # a test for the old release must go on finding it
        if self._liveness(rule.target).is_dead(source, outcome.offset):
            return None
        stand_ins = [
            own
            for name in rule.replaced_names
            for own in self._stand_ins(name, rule.target)
            if self._is_in_sight(own, source)
        ]
        if not stand_ins:
            return outcome
        if isinstance(outcome, Remark) or any(own.compiled is Compiled.ALWAYS for own in stand_ins):
            return None
        name, place = readable(written(stand_ins[0].name)), stand_ins[0].place
        message = f"{place} defines {name} in some builds only. Define it in all, or in none and run again."
        return Diagnostic(outcome.rule, outcome.path, outcome.offset, "ambiguous", message)

    def _is_in_sight(self, own: _StandIn, user: SourceFile) -> bool:
        visibility = self._context.code.visibility
        files = visibility.compiled_with(user.path) if is_header(user.path) else visibility.closure(user.path)
        return bool(files & visibility.bit(own.source.path))

    def _find_stand_ins(self, name: FullName, target: Target) -> list[_StandIn]:
        code = self._context.code
        macros = code.macros.definitions(name[0]) if len(name) == 1 else []
        holders = code.visibility.of(code.files_holding(name[-1], code.tree.sources))
        places = [(macro.source, macro.directive.start) for macro in macros if macro.source.path in code.tree]
        places += (
            (found.variant.source, found.offset) for found in code.index(name[-1]).members(name[:-1], holders)
        )
        # `#ifndef NAME` holds, since the target no longer has the name.
        liveness = Liveness({written(name): [UNDEFINED]} | target.macros)
        return [
            _StandIn(name, *place, liveness.at(*place)) for place in places if not liveness.is_dead(*place)
        ]
