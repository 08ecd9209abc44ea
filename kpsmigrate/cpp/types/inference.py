"""The way into types. Its parts call each other through it, since C++ lets each depend on all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.aggregates import Aggregates
from kpsmigrate.cpp.types.callees import Callees
from kpsmigrate.cpp.types.calls import Calls
from kpsmigrate.cpp.types.classes import Classes
from kpsmigrate.cpp.types.conversions import Conversions
from kpsmigrate.cpp.types.declared import Declared
from kpsmigrate.cpp.types.enclosing import Enclosing
from kpsmigrate.cpp.types.expressions import Expressions
from kpsmigrate.cpp.types.foreign import Foreign
from kpsmigrate.cpp.types.hiding import Hiding
from kpsmigrate.cpp.types.instantiations import Instantiations
from kpsmigrate.cpp.types.macro_names import MacroNames
from kpsmigrate.cpp.types.members import Members
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Either,
    Later,
    Parameter,
    Qualified,
    Type,
    Written,
    either,
)
from kpsmigrate.cpp.types.names import Names
from kpsmigrate.cpp.types.namespace_names import NamespaceNames
from kpsmigrate.cpp.types.operators import Operators
from kpsmigrate.cpp.types.overloads import Overloads
from kpsmigrate.cpp.types.templates import Templates

Answer = TypeVar("Answer")

# Templates can recurse without end, so a question that goes beyond these has no known answer.
_MAX_DEPTH = 40
_MAX_STEPS = 6000
_MAX_ALIASES = 100
_MAX_RECENT = 2000
_TYPES: Memo[None, Types] = Memo()
_RESULTS: Memo[tuple[str, Node, Bound], Type] = Memo()


def types_of(code: Codebase) -> Types:
    known = code.memos[_TYPES]
    if not known:
        known[None] = Types(code)
    return known[None]


class Types:
    def __init__(self, code: Codebase) -> None:
        self.code = code
        self.aggregates = Aggregates(self)
        self.callees = Callees(self)
        self.calls = Calls(self)
        self.classes = Classes(self)
        self.conversions = Conversions(self)
        self.declared = Declared(self)
        self.enclosing = Enclosing(self)
        self.expressions = Expressions(self)
        self.foreign = Foreign(self)
        self.hiding = Hiding(self)
        self.instantiations = Instantiations(self)
        self.macro_names = MacroNames(self)
        self.namespace_names = NamespaceNames(self)
        self.members = Members(self)
        self.names = Names(self)
        self.operators = Operators(self)
        self.overloads = Overloads(self)
        self.templates = Templates(self)
        self._open: set[object] = set()
        self._recent: dict[tuple[str, Node, Bound], Type] = {}
        self._depths: Counter[str] = Counter()
        self._steps_left = 0
        self._cuts = 0

    def type_of(self, expression: Node, bound: Bound = UNBOUND) -> Type:
        return self._once("value", expression, bound, self.expressions.type_of)

    def step(self, lazy: Written | Later) -> Type:
        """What a name stands for, which may be another name."""
        if isinstance(lazy, Later):
            return self.guarded(lazy, lazy.work_out, UNKNOWN)
        return self._once("type", lazy.node, lazy.bound, self.declared.named_by)

    def options(self, type_: Type, keep_parameters: bool = False) -> list[Type]:
        """All that a type can be, past qualifiers and aliases, and in all instantiations."""
        if not isinstance(type_, Either | Qualified | Written | Later | Parameter):
            return [type_]
        found: list[Type] = []
        seen: set[Type] = set()
        pending: list[tuple[Type, int]] = [(type_, 0)]
        while pending:
            each, depth = pending.pop()
            if each in seen:
                continue
            seen.add(each)
            if depth > _MAX_ALIASES:
                return [UNKNOWN]
            if isinstance(each, Parameter) and not keep_parameters:
                pending.append((self.instantiations.arguments_for(each), depth + 1))
            elif isinstance(each, Either):
                pending += ((option, depth + 1) for option in reversed(each.options))
            elif isinstance(each, Qualified):
                pending.append((each.to, depth + 1))
            elif isinstance(each, Written | Later):
                pending.append((self.step(each), depth + 1))
            else:
                found.append(each)
        self.spend(len(found) - 1)  # whoever asks goes on with each of them
        return found or [UNKNOWN]

    def map(self, type_: Type, change: Callable[[Type], Type]) -> Type:
        return either(map(change, self.options(type_)))

    @property
    def is_exhausted(self) -> bool:
        return bool(self._open) and self._steps_left < 0

    def spend(self, steps: int) -> None:
        """Counts work that asks no further question against the limit."""
        self._steps_left -= steps

    def guarded(
        self, question: object, answer: Callable[[], Answer], unknown: Answer, steps: int = _MAX_STEPS
    ) -> Answer:
        """Gives `unknown` for a question that leads back to itself, or takes the outermost one too far."""
        self._steps_left = self._steps_left - 1 if self._open else steps
        if question in self._open or len(self._open) > _MAX_DEPTH or self.is_exhausted:
            self._cuts += 1
            return unknown
        self._open.add(question)
        try:
            return answer()
        finally:
            self._open.remove(question)

    def nested(self, sort: str, most: int, answer: Callable[[], Answer]) -> Answer | None:
        """None where too many questions of a costly sort are open."""
        if self._depths[sort] >= most:
            self._cuts += 1
            return None
        self._depths[sort] += 1
        try:
            return answer()
        finally:
            self._depths[sort] -= 1

    def _once(self, sort: str, node: Node, bound: Bound, answer: Callable[[Node, Bound], Type]) -> Type:
        """A result that depends on bound arguments may refer to other files, so it is not kept for long."""
        if len(self._recent) > _MAX_RECENT:
            self._recent.clear()
        known = node.variant.memos[_RESULTS] if bound == UNBOUND else self._recent
        question, cuts = (sort, node, bound), self._cuts
        if (result := known.get(question)) is None:
            result = self.guarded(question, lambda: answer(node, bound), UNKNOWN)
            if cuts == self._cuts and not self.is_exhausted:
                known[question] = result
        return result
