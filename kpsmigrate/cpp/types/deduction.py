"""Comparing types, and deducing the template arguments that make them equal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNKNOWN,
    Builtin,
    Constant,
    Function,
    Hole,
    Pack,
    Parameter,
    Pointer,
    Record,
    Type,
    Undefined,
    either,
)

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

Verdict = bool | None  # None where it is not known

_MAX_DEPTH = 12


def all_hold(verdicts: Iterable[Verdict]) -> Verdict:
    result: Verdict = True
    for verdict in verdicts:
        if verdict is False:
            return False
        result = result and verdict
    return result


def agreed(verdicts: Iterable[Verdict]) -> Verdict:
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else None


class Deduction:
    """Fills the holes of patterns. With `through_bases`, a class also matches as any of its bases."""

    def __init__(self, types: Types, through_bases: bool = False) -> None:
        self._types = types
        self._through_bases = through_bases
        self.found: dict[Parameter, Type] = {}

    def match_all(self, patterns: Sequence[Type], actuals: Sequence[Type], depth: int = 0) -> Verdict:
        verdicts: list[Verdict] = []
        for number, pattern in enumerate(patterns):
            if isinstance(pattern, Pack):
                if isinstance(hole := pattern.items[0], Hole):
                    self.found[hole.parameter] = Pack(tuple(actuals[number:]))
                return all_hold([*verdicts, isinstance(hole, Hole) or None])
            if number >= len(actuals) or isinstance(actuals[number], Pack):
                return all_hold([*verdicts, None])
            verdicts.append(self.match(pattern, actuals[number], depth))
        return all_hold(verdicts)

    def match(self, pattern: Type, actual: Type, depth: int = 0) -> Verdict:
        if depth > _MAX_DEPTH:
            return None
        patterns = self._types.options(pattern, keep_parameters=True)
        if isinstance(hole := patterns[0], Hole):
            earlier = self.found.setdefault(hole.parameter, actual)
            return earlier is actual or Deduction(self._types).match(earlier, actual, depth + 1)
        before, results = self.found, []
        deduced: dict[Parameter, list[Type]] = {}
        for option in self._types.options(actual, keep_parameters=True):
            self.found = dict(before)
            results.append(agreed(self._same(each, option, depth + 1) for each in patterns))
            for parameter, given in self.found.items() if results[-1] is not False else ():
                deduced.setdefault(parameter, []).append(given)
        is_open = None in results and len(results) > 1
        self.found = {
            key: either([*given, *([UNKNOWN] if is_open else [])]) for key, given in deduced.items()
        } | before
        return agreed(results)

    def _same(self, pattern: Type, actual: Type, depth: int) -> Verdict:
        if any(each in (UNKNOWN, FOREIGN) or isinstance(each, Hole) for each in (pattern, actual)):
            return None
        if isinstance(pattern, Parameter) or isinstance(actual, Parameter):
            return pattern == actual or None
        match pattern, actual:
            case Pointer(), Pointer():
                return self.match(pattern.to, actual.to, depth)
            case Function(), Function():
                result = self.match(pattern.result, actual.result, depth)
                return all_hold([result, self.match_all(pattern.parameters, actual.parameters, depth)])
            case Record(), Record():
                return self._same_class(pattern, actual, depth)
            case Builtin(), Builtin():
                return _same_builtin(pattern.name, actual.name)
            case Constant(), Constant():
                is_plain = all(
                    each.text.isdecimal() or each.text in ("true", "false") for each in (pattern, actual)
                )
                return pattern == actual if is_plain else None
            case Undefined(), Undefined() if pattern.names[-1:] == actual.names[-1:]:
                return self.match_all(pattern.arguments, actual.arguments, depth)
        return None if isinstance(pattern, Undefined) or isinstance(actual, Undefined) else False

    def _same_class(self, pattern: Record, actual: Record, depth: int) -> Verdict:
        if pattern.is_same_class(actual):
            return self.match_all(pattern.arguments, actual.arguments, depth)
        for base in self._types.classes.ancestors(actual) if self._through_bases else ():
            if isinstance(base, Record) and pattern.is_same_class(base):
                return self.match_all(pattern.arguments, base.arguments, depth)
            if not isinstance(base, Record) and not self._types.foreign.is_foreign(base):
                return None
        return False


def _canonical(name: str) -> str:
    """`long unsigned int` is `unsigned long`, and `signed` is `int`."""
    words = name.split()
    implied = () if "char" in words else ("int", "signed")
    return " ".join(sorted(word for word in words if word not in implied)) or (name and "int")


def _same_builtin(first: str, second: str) -> Verdict:
    """`size_t` and its kin are other names for what the platform chooses."""
    first, second = _canonical(first), _canonical(second)
    if first and first == second:
        return True
    if {first, second} & {"bool", "float", "double", "void"} and first and second:
        return False
    return None if any(not name or name.endswith("_t") for name in (first, second)) else False
