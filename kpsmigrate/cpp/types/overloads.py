"""Ruling out the overloads that a call's arguments cannot choose."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.types.deduction import Deduction
from kpsmigrate.cpp.types.expressions import ZERO
from kpsmigrate.cpp.types.model import (
    BOOL,
    NULL,
    Bound,
    Builtin,
    Entity,
    Hole,
    Pack,
    Pointer,
    Record,
    Type,
)
from kpsmigrate.cpp.types.shapes import (
    abstract_layers,
    is_pack,
    parameters_in,
    takes_any_more,
    template_parameters,
)
from kpsmigrate.cpp.types.standard import is_description
from kpsmigrate.cpp.types.templates import with_holes

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types


class Candidate(NamedTuple):
    """A function that a call may reach."""

    declarator: Declarator
    bound: Bound
    arguments: tuple[Type, ...] | None = None  # the template arguments that the call spells
    entity: Entity | None = None


class Fit(IntEnum):
    NONE = auto()
    CONVERTED = auto()  # surely worse than an exact one, and maybe impossible
    UNKNOWN = auto()
    EXACT = auto()


class Overloads:
    def __init__(self, types: Types) -> None:
        self._types = types

    def choose(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
        """Those that may be the best. Types are asked for only where the count leaves several."""
        counted = by_count(candidates, arguments)
        return counted if len(counted) < 2 else self.by_types(counted, arguments)

    def by_types(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
        fits = [(each, self._fits(each, arguments)) for each in candidates]
        viable = [(each, fit) for each, fit in fits if Fit.NONE not in fit]
        return [one[0] for one in viable if not any(_beats(other, one) for other in viable)]

    def is_exact(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> bool:
        return all(set(self._fits(each, arguments)) <= {Fit.EXACT} for each in candidates)

    def parameters(self, candidate: Candidate) -> list[Type]:
        """With holes for its own template parameters."""
        declarator, function = candidate.declarator, candidate.declarator.function
        bound = with_holes(template_parameters(declarator.owner), candidate.bound)
        found: list[Type] = []
        for each in parameters_in(function) if function else ():
            type_ = self._types.declared.spelled(each, bound)
            found.append(
                Pack(tuple(self._types.options(type_, keep_parameters=True))) if is_pack(each) else type_
            )
        return found

    def _fits(self, candidate: Candidate, arguments: Sequence[Type]) -> list[Fit]:
        parameters, fits = self.parameters(candidate), []
        for parameter, argument in zip(parameters, arguments, strict=False):
            if isinstance(parameter, Pack) or isinstance(argument, Pack):
                break
            options = self._types.options
            pairs = {self._fit(p, a) for p in options(parameter, True) for a in options(argument, True)}
            fits.append(pairs.pop() if len(pairs) == 1 else Fit.UNKNOWN)
        return fits + [Fit.UNKNOWN] * (len(arguments) - len(fits))

    def _fit(self, parameter: Type, argument: Type) -> Fit:
        is_same = Deduction(self._types).match(parameter, argument)
        if is_same is not False:
            return Fit.EXACT if is_same else Fit.UNKNOWN
        return Fit.CONVERTED if self._may_convert(parameter, argument) else Fit.NONE

    def _may_convert(self, parameter: Type, argument: Type) -> bool:
        types = self._types
        if isinstance(parameter, Record) and any(map(self._is_hole, parameter.arguments)):
            # Deduction looks at bases, and at no other conversion.
            return Deduction(types, through_bases=True).match(parameter, argument) is not False
        if isinstance(argument, Record) and not argument.is_enum:
            family = [argument, *types.classes.ancestors(argument)]
            if not all(isinstance(each, Record) and not types.operators.may_convert(each) for each in family):
                return True
            if Deduction(types, through_bases=True).match(parameter, argument) is not False:
                return True
        if isinstance(parameter, Record):
            return not parameter.is_enum and _may_have_constructor(parameter)
        if isinstance(parameter, Pointer):
            return self._may_point(parameter, argument)
        if isinstance(parameter, Builtin):
            is_number = isinstance(argument, Builtin) or (isinstance(argument, Record) and argument.is_enum)
            return is_number or (parameter == BOOL and not isinstance(argument, Record))
        return True

    def _is_hole(self, type_: Type) -> bool:
        options = type_.items if isinstance(type_, Pack) else self._types.options(type_, keep_parameters=True)
        return any(isinstance(each, Hole) for each in options)

    def _may_point(self, parameter: Pointer, argument: Type) -> bool:
        if not isinstance(argument, Pointer):
            return (
                argument is ZERO
                or argument in (NULL, Builtin(""))
                or not isinstance(argument, Builtin | Record)
            )
        types = self._types
        if Builtin("void") in types.options(parameter.to, keep_parameters=True):
            return True
        pointed = types.options(argument.to, keep_parameters=True)
        bases = (
            base for each in pointed if isinstance(each, Record) for base in types.classes.ancestors(each)
        )
        return any(Deduction(types).match(parameter.to, each) is not False for each in (*pointed, *bases))


def _beats(one: tuple[Candidate, list[Fit]], other: tuple[Candidate, list[Fit]]) -> bool:
    """A template beats nothing, since it may drop out for reasons that are not followed here."""
    if template_parameters(one[0].declarator.owner):
        return False
    is_template = bool(template_parameters(other[0].declarator.owner))
    spelled = [_spelled_parameters(each.declarator) for each in (one[0], other[0])]
    is_alike = [not is_template and a == b for a, b in zip(*spelled, strict=False)]
    fits = list(zip(one[1], other[1], strict=True))
    is_no_worse = all(own is Fit.EXACT or is_alike[n : n + 1] == [True] for n, (own, _) in enumerate(fits))
    return is_no_worse and (is_template or (Fit.EXACT, Fit.CONVERTED) in fits)


def _spelled_parameters(declarator: Declarator) -> list[tuple[str, ...]]:
    parameters = parameters_in(declarator.function) if declarator.function else []
    kinds = ((each.field("type"), abstract_layers(each)) for each in parameters)
    return [(kind.text if kind else "", *(layer.type for layer in layers)) for kind, layers in kinds]


def by_count(candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
    if any(isinstance(each, Pack) for each in arguments):
        return list(candidates)
    return [each for each in candidates if _takes(each, len(arguments))]


def _takes(candidate: Candidate, count: int) -> bool:
    function = candidate.declarator.function
    if function is None or function.variant.macro:  # a parameter of the macro may stand for several
        return True
    if candidate.arguments and not template_parameters(candidate.declarator.owner):
        return False
    parameters = parameters_in(function)
    needed = sum(each.type == "parameter_declaration" for each in parameters)
    return needed <= count and (count <= len(parameters) or takes_any_more(function))


def _may_have_constructor(record: Record) -> bool:
    """Going by whether its body spells its name before a `(`, or could inherit constructors."""
    variant, body, head = record.variant, record.body, head_of(record.variant, record.body)
    if is_description(variant) or head.bases:
        return True
    matches = (
        m
        for name in head.names[-1:]
        for m in whole_word(name.text).finditer(variant.code, body.open, body.close)
    )
    return any(
        variant.next_token(match.end())[0] == "("
        and variant.previous_token(match.start())[0] not in ("explicit", "~")
        for match in matches
    )
