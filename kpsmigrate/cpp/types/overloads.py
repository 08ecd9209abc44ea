"""Ruling out the overloads that a call's arguments cannot choose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.conversions import Fit
from kpsmigrate.cpp.types.deduction import Deduction, Rigour
from kpsmigrate.cpp.types.holes import with_holes
from kpsmigrate.cpp.types.model import UNKNOWN, Bound, Entity, Pack, Pointer, Type
from kpsmigrate.cpp.types.shapes import (
    arms_of,
    is_constrained,
    is_object,
    may_be_list,
    object_qualifiers,
    parameters_in,
    takes_any_more,
    template_parameters,
)

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_STEPS_PER_CANDIDATE = 5  # reading its parameters takes about as long as that many questions


class Candidate(NamedTuple):
    """A function that a call may reach."""

    declarator: Declarator
    bound: Bound
    arguments: tuple[Type, ...] | None = None  # the template arguments that the call spells
    entity: Entity | None = None

    @property
    def is_template(self) -> bool:
        return bool(template_parameters(self.declarator.owner))

    @property
    def object_qualifiers(self) -> set[str]:
        """A static function takes any object, as a constant one does."""
        function = self.declarator.function
        return (
            object_qualifiers(function)
            if function and "static" not in self.declarator.specifiers
            else {"const"}
        )


class _Viable(NamedTuple):
    candidate: Candidate
    parameters: list[Type]
    arguments: Sequence[Type]
    fits: list[Fit]  # one for each argument


class Overloads:
    def __init__(self, types: Types) -> None:
        self._types = types

    def choose(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
        """Those that may be the best. Types are asked for only where the count leaves several."""
        counted = by_count(candidates, arguments)
        return counted if len(counted) < 2 else self.by_types(counted, arguments)

    def by_types(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
        self._types.spend(_STEPS_PER_CANDIDATE * len(candidates))
        if self._types.is_exhausted:
            return list(candidates)
        fitted = (self._fitted(each, arguments) for each in candidates)
        viable = [each for each in fitted if Fit.NONE not in each.fits]
        plain = [each for each in viable if not each.candidate.is_template]  # a template may drop out unseen
        return [
            one.candidate
            for one in viable
            if not any(other is not one and self._beats(other, one) for other in plain)
        ]

    def is_exact(self, candidates: Sequence[Candidate], arguments: Sequence[Type]) -> bool:
        return all(set(self.fits(each, arguments)) <= {Fit.EXACT} for each in candidates)

    def fits(self, candidate: Candidate, arguments: Sequence[Type]) -> list[Fit]:
        return self._fitted(candidate, arguments).fits

    def parameters(self, candidate: Candidate) -> list[Type]:
        """With holes for its own template parameters."""
        declarator, function = candidate.declarator, candidate.declarator.function
        if function is None or any(may_be_list(each) or is_object(each) for each in parameters_in(function)):
            return [Pack((UNKNOWN,))]
        bound = with_holes(template_parameters(declarator.owner), candidate.bound)
        return list(self._types.declared.function(UNKNOWN, function, bound).parameters)

    def _fitted(self, candidate: Candidate, arguments: Sequence[Type]) -> _Viable:
        parameters, fits = self.parameters(candidate), []
        for parameter, argument in zip(parameters, arguments, strict=False):
            if isinstance(parameter, Pack) or isinstance(argument, Pack):
                break
            fits.append(self._types.conversions.fit(parameter, argument))
        return _Viable(candidate, parameters, arguments, fits + [Fit.UNKNOWN] * (len(arguments) - len(fits)))

    def _beats(self, one: _Viable, other: _Viable) -> bool:
        """Whether `other` is never chosen. Valid code has no tie, so one better argument is enough."""
        is_better = any(map(Fit.is_better_than, one.fits, other.fits))
        numbers = range(len(one.fits))
        if not (is_better or (set(one.fits) <= {Fit.EXACT} and other.candidate.is_template)):
            return False
        if not all(self._takes_as_much(one, other, number) for number in numbers):
            return False
        if _may_drop_out(one.candidate, other.candidate):
            return False
        same_object = one.candidate.object_qualifiers == other.candidate.object_qualifiers
        return is_better or (same_object and all(self._ties(one, other, number) for number in numbers))

    def _takes_as_much(self, one: _Viable, other: _Viable, number: int) -> bool:
        """Whether `one` can take an argument if `other` can. The argument may be constant or temporary."""
        if number >= len(one.parameters):
            return False
        own, theirs = one.parameters[number], _nth(other.parameters, number)
        demands = self._types.conversions.demands
        fits = one.fits[number] in (Fit.EXACT, Fit.STANDARD)
        if self._binds_variable(one, number):
            return True
        if other.candidate.is_template:
            return fits and not demands(own)
        if fits and demands(own) <= demands(theirs) - {"?"}:
            return True
        return Deduction(self._types).match(own, theirs, Rigour.PARAMETER) is True

    def _binds_variable(self, one: _Viable, number: int) -> bool:
        """As `A&` does one of type `A`. Nothing fits better."""
        conversions = self._types.conversions
        is_plain = one.fits[number] is Fit.EXACT and conversions.demands(one.parameters[number]) == {"&"}
        return is_plain and conversions.is_writable(one.arguments[number])

    def _ties(self, one: _Viable, template: _Viable, number: int) -> bool:
        """A template may take an argument with less `const`, as `T&&` or `T*` does, and then it wins."""
        own, conversions = one.parameters[number], self._types.conversions
        if any(isinstance(each, Pointer) for each in self._types.options(own, keep_parameters=True)):
            return False
        if self._binds_variable(one, number):
            return True
        theirs = _nth(template.parameters, number)
        return conversions.is_copied(own) or not (isinstance(theirs, Pack) or conversions.demands(theirs))


def _nth(parameters: Sequence[Type], number: int) -> Type:
    return parameters[number] if number < len(parameters) else UNKNOWN


def _may_drop_out(one: Candidate, other: Candidate) -> bool:
    """Whether `one` may be no candidate where `other` is, whatever the arguments."""
    own = one.declarator.owner
    if is_constrained(own) or not set(arms_of(own)) <= set(arms_of(other.declarator.owner)):
        return True
    return one.object_qualifiers not in ({"const"}, {"const", "&"}, other.object_qualifiers)


def by_count(candidates: Sequence[Candidate], arguments: Sequence[Type]) -> list[Candidate]:
    if any(isinstance(each, Pack) for each in arguments):
        return list(candidates)
    return [each for each in candidates if _takes(each, len(arguments))]


def _gains_defaults(member: Declarator) -> bool:
    """As with `int A::f(int n = 0) { ... }` further down in its file."""
    variant, word = member.name.variant, member.name.text
    starts = (at for at in positions_of(variant.code, word) if variant.previous_token(at)[0] == "::")
    declarators = (declarator_of(node) for at in starts if (node := node_at(variant, at)))
    functions = (each.function for each in declarators if each and each.function)
    return any(
        each.type == "optional_parameter_declaration" for one in functions for each in parameters_in(one)
    )


def _takes(candidate: Candidate, count: int) -> bool:
    function = candidate.declarator.function
    if function is None:
        return True
    if candidate.arguments and not candidate.is_template:
        return False
    parameters = parameters_in(function)
    needed = sum(each.type == "parameter_declaration" and not is_object(each) for each in parameters)
    has_enough = needed <= count or _gains_defaults(candidate.declarator)
    is_in_range = has_enough and (count <= len(parameters) or takes_any_more(function))
    return is_in_range or any(map(may_be_list, parameters))
