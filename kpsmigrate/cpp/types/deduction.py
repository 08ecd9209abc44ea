"""Comparing types, and deducing the template arguments that make them equal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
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
    requalified,
)
from kpsmigrate.cpp.types.qualifiers import REFERENCES, qualifiers_of
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

Verdict = bool | None  # None where it is not known

_MAX_DEPTH = 12


class Rigour(Enum):
    ARGUMENT = auto()  # of a call. Its qualifiers are not known
    PARAMETER = auto()  # of a function. Its outermost `const` does not count, and an array is a pointer
    EXACT = auto()


def all_hold(verdicts: Iterable[Verdict]) -> Verdict:
    result: Verdict = True
    for verdict in verdicts:
        if verdict is False:
            return False
        result = result and verdict
    return result


def any_holds(verdicts: Iterable[Verdict]) -> Verdict:
    distinct = set(verdicts)
    return True if True in distinct else None if None in distinct else False


def agreed(verdicts: Iterable[Verdict]) -> Verdict:
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else None


class Deduction:
    """Fills the holes of patterns. With `through_bases`, a class also matches as any of its bases."""

    def __init__(self, types: Types, through_bases: bool = False) -> None:
        self._types = types
        self._through_bases = through_bases
        self.found: dict[Parameter, Type] = {}

    def match_all(
        self, patterns: Sequence[Type], actuals: Sequence[Type], rigour: Rigour, depth: int = 0
    ) -> Verdict:
        verdicts: list[Verdict] = []
        for number, pattern in enumerate(patterns):
            rest = actuals[number:]
            if isinstance(pattern, Pack):
                if isinstance(hole := pattern.items[0], Hole):
                    self.found[hole.parameter] = Pack(tuple(_deduced(each, rigour) for each in rest))
                return all_hold([*verdicts, isinstance(hole, Hole) or None])
            if not rest or isinstance(rest[0], Pack):
                return all_hold([*verdicts, None if rest else False])
            verdicts.append(self.match(pattern, rest[0], rigour, depth))
        extra = (None if isinstance(each, Pack) else False for each in actuals[len(patterns) :])
        return all_hold([*verdicts, *extra])

    def match_arguments(
        self, patterns: Sequence[Type], actuals: Sequence[Type], are_complete: bool, depth: int = 0
    ) -> Verdict:
        """For a template's. A list that is not complete may leave out those that have defaults."""
        if are_complete or len(patterns) == len(actuals) or (patterns and isinstance(patterns[-1], Pack)):
            return self.match_all(patterns, actuals, Rigour.EXACT, depth)
        count = min(len(patterns), len(actuals))
        return self.match_all(patterns[:count], actuals[:count], Rigour.EXACT, depth) and None

    def match(self, pattern: Type, actual: Type, rigour: Rigour, depth: int = 0) -> Verdict:
        if depth > _MAX_DEPTH:
            return None
        patterns = self._types.options(pattern, keep_parameters=True)
        if isinstance(hole := patterns[0], Hole):
            return self._fill(hole, pattern, actual, rigour, depth)
        if rigour is Rigour.PARAMETER and REFERENCES & (qualifiers_of(self._types, pattern) or frozenset()):
            rigour = Rigour.EXACT
        alike = rigour is Rigour.ARGUMENT or self._are_qualified_alike(pattern, actual, rigour)
        rigour = Rigour.ARGUMENT if alike is None else rigour
        before, results = self.found, []
        deduced: dict[Parameter, list[Type]] = {}
        for option in self._types.options(actual, keep_parameters=True):
            self.found = dict(before)
            results.append(agreed(self._same(each, option, rigour, depth + 1) for each in patterns))
            for parameter, given in self.found.items() if results[-1] is not False else ():
                deduced.setdefault(parameter, []).append(given)
        doubt = [UNKNOWN] if None in results and len(results) > 1 else []
        self.found = {key: either([*given, *doubt]) for key, given in deduced.items()} | before
        return agreed(results) and alike

    def _fill(self, hole: Hole, pattern: Type, actual: Type, rigour: Rigour, depth: int) -> Verdict:
        """`const T` fits only a type that is constant, and takes the `const` away from it."""
        wanted = None if rigour is Rigour.ARGUMENT else qualifiers_of(self._types, pattern)
        given = requalified(actual) if wanted else _deduced(actual, rigour)
        earlier = self.found.setdefault(hole.parameter, given)
        is_same = earlier is given or Deduction(self._types).match(earlier, given, rigour, depth + 1)
        if not wanted:
            return is_same
        own = qualifiers_of(self._types, actual)
        fits = None if own is None else wanted <= own and wanted & REFERENCES == own & REFERENCES
        is_defined = all(
            isinstance(each, Record | Builtin) for each in self._types.options(actual, keep_parameters=True)
        )
        return all_hold([is_same, fits if fits or is_defined else None])

    def _are_qualified_alike(self, pattern: Type, actual: Type, rigour: Rigour) -> Verdict:
        one, other = qualifiers_of(self._types, pattern), qualifiers_of(self._types, actual)
        if one is None or other is None:
            return None
        is_by_value = rigour is Rigour.PARAMETER and REFERENCES.isdisjoint(one | other)
        return is_by_value or one == other

    def _same(self, pattern: Type, actual: Type, rigour: Rigour, depth: int) -> Verdict:
        if any(each in (UNKNOWN, FOREIGN) or isinstance(each, Hole) for each in (pattern, actual)):
            return None
        if isinstance(pattern, Parameter) or isinstance(actual, Parameter):
            return pattern == actual or None
        match pattern, actual:
            case Pointer(), Pointer():
                return self._same_pointer(pattern, actual, rigour, depth)
            case Function(), Function():
                return self._same_function(pattern, actual, rigour, depth)
            case (Pointer(), Function()) | (Function(), Pointer()) if rigour is not Rigour.EXACT:
                one, other = (each.to if isinstance(each, Pointer) else each for each in (pattern, actual))
                return self.match(one, other, rigour, depth)  # a function decays to a pointer
            case Record(), Record():
                return self._same_class(pattern, actual, depth)
            case Builtin(), Builtin():
                return _same_builtin(pattern.name, actual.name)
            case Constant(), Constant():
                one_number, other_number = _number(pattern), _number(actual)
                return None if one_number is None or other_number is None else one_number == other_number
            case Undefined(), Undefined() if pattern.names[-1:] == actual.names[-1:]:
                return self.match_arguments(pattern.arguments, actual.arguments, False, depth)
        return None if isinstance(pattern, Undefined) or isinstance(actual, Undefined) else False

    def _same_pointer(self, pattern: Pointer, actual: Pointer, rigour: Rigour, depth: int) -> Verdict:
        if rigour is Rigour.EXACT and pattern.is_array != actual.is_array:
            return False
        is_same = self.match(
            pattern.to, actual.to, rigour if rigour is Rigour.ARGUMENT else Rigour.EXACT, depth
        )
        has_length = rigour is Rigour.EXACT and (pattern.has_length or actual.has_length)
        return is_same and None if has_length else is_same

    def _same_function(self, pattern: Function, actual: Function, rigour: Rigour, depth: int) -> Verdict:
        result = self.match(pattern.result, actual.result, Rigour.ARGUMENT, depth)
        parameters = self.match_all(pattern.parameters, actual.parameters, Rigour.PARAMETER, depth)
        is_same = all_hold([result, parameters])
        if rigour is Rigour.ARGUMENT:
            return is_same
        results_alike = self._are_qualified_alike(pattern.result, actual.result, Rigour.EXACT)
        return is_same and (bool(results_alike and pattern.suffix == actual.suffix) or None)

    def _same_class(self, pattern: Record, actual: Record, depth: int) -> Verdict:
        if pattern.is_same_class(actual):
            is_described = is_description(pattern.variant)
            are_complete = bool(pattern.arguments and actual.arguments) and not is_described
            is_same = self.match_arguments(pattern.arguments, actual.arguments, are_complete, depth)
            # One class such as `__iterator` stands for those of all containers.
            is_shared = is_described and pattern.name and pattern.name[-1].startswith("__")
            return is_same and None if is_shared else is_same
        for base in self._types.classes.ancestors(actual) if self._through_bases else ():
            if isinstance(base, Record) and pattern.is_same_class(base):
                return self._same_class(pattern, base, depth)
            if not isinstance(base, Record) and not self._types.foreign.is_foreign(base):
                return None
        return False


def _deduced(actual: Type, rigour: Rigour) -> Type:
    return requalified(actual) if rigour is Rigour.ARGUMENT else actual


def _number(constant: Constant) -> int | None:
    text = {"true": "1", "false": "0"}.get(constant.text, constant.text)
    return int(text) if text == "0" or (text.isdecimal() and text[0] != "0") else None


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
