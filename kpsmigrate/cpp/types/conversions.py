"""How well one argument fits one parameter."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import TYPE_CHECKING

from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.deduction import Deduction, Rigour, Verdict
from kpsmigrate.cpp.types.model import (
    BOOL,
    NULL,
    NUMBER,
    ZERO,
    Argument,
    Builtin,
    Entity,
    Hole,
    Pack,
    Pointer,
    Record,
    Type,
)
from kpsmigrate.cpp.types.qualifiers import REFERENCES, qualified_by, qualifiers_of
from kpsmigrate.cpp.types.shapes import is_auto
from kpsmigrate.cpp.types.special_members import has_conversion, may_have_constructor

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types


class Fit(IntEnum):
    NONE = auto()
    USER_DEFINED = auto()  # through a constructor or conversion function, if it fits at all
    INEXACT = auto()  # in some way, if it fits at all
    STANDARD = auto()  # surely, as a class fits its base and one number another
    UNKNOWN = auto()
    EXACT = auto()  # provided that the argument meets the parameter's demands

    def is_better_than(self, other: Fit) -> bool:
        if self is Fit.EXACT:
            return other in (Fit.USER_DEFINED, Fit.INEXACT, Fit.STANDARD)
        return self is Fit.STANDARD and other is Fit.USER_DEFINED


class Conversions:
    def __init__(self, types: Types) -> None:
        self._types = types

    def fit(self, parameter: Type, argument: Type) -> Fit:
        taken, given = (self._types.options(each, keep_parameters=True) for each in (parameter, argument))
        fits = {self._fit(one, other) for one in taken for other in given}
        return fits.pop() if len(fits) == 1 else Fit.UNKNOWN

    def demands(self, parameter: Type) -> set[str]:
        """What it asks of an argument of its own type. `&` and `*` want no `const`, and `?` is all else."""
        own = qualifiers_of(self._types, parameter)
        if own is None or "&&" in own:
            return {"?"}
        found = {"&"} if "&" in own and "const" not in own else set()
        for each in self._types.options(parameter, keep_parameters=True):
            if isinstance(each, Pointer):
                pointed = qualifiers_of(self._types, each.to)
                if pointed is None or (each.is_array and "&" in own):
                    return {"?"}
                found |= set() if "const" in pointed else {"*"}
        return found

    def is_writable(self, argument: Type) -> bool:
        """Whether it is surely a variable that is not constant, so that it meets the demand `&`."""
        if not isinstance(argument, Argument) or argument.node.type != "identifier":
            return False
        found = self._types.names.of_node(argument.node, argument.bound)
        return all(self._is_writable(each.entity, argument.node) for each in found)

    def _is_writable(self, entity: Entity, use: Node) -> bool:
        """For a local or a parameter. A lambda may hold a constant copy of it."""
        declared, declarator = entity.declaration, entity.declarator
        if (
            not declared
            or not declarator
            or declared.kind is not Kind.VARIABLE
            or declared.variant is not use.variant
        ):
            return False
        if is_auto(declarator.type) and declarator.has_layer(
            "reference_declarator", "structured_binding_declarator"
        ):
            return False
        if any(
            each.type == "lambda_expression" and each.start > declared.position for each in use.ancestors()
        ):
            return False
        types = self._types
        kind = NUMBER if is_auto(declarator.type) else types.declared.spelled(declarator.type, entity.bound)
        whole = types.declared.layered(qualified_by(declarator.owner, kind), declarator.layers, entity.bound)
        own = qualifiers_of(types, whole)
        return own is not None and own <= REFERENCES and "constexpr" not in declarator.specifiers

    def is_copied(self, parameter: Type) -> bool:
        own = qualifiers_of(self._types, parameter)
        return own is not None and REFERENCES.isdisjoint(own)

    def may_convert_itself(self, record: Record) -> bool:
        """Whether the class or a base may have a conversion function."""
        family = (record, *self._types.classes.ancestors(record))
        return any(not isinstance(each, Record) or has_conversion(each) for each in family)

    def _fit(self, parameter: Type, argument: Type) -> Fit:
        is_same = Deduction(self._types).match(parameter, argument, Rigour.ARGUMENT)
        if is_same is not False:
            return Fit.EXACT if is_same else Fit.UNKNOWN
        if not self._may_convert(parameter, argument):
            return Fit.NONE
        if isinstance(parameter, Builtin) and isinstance(argument, Builtin) and argument != NULL:
            return Fit.STANDARD
        if not any(isinstance(each, Record) and not each.is_enum for each in (parameter, argument)):
            return Fit.INEXACT
        is_base = self._is_base(parameter, argument)
        return Fit.INEXACT if is_base is None else Fit.STANDARD if is_base else Fit.USER_DEFINED

    def _may_convert(self, parameter: Type, argument: Type) -> bool:
        if isinstance(parameter, Record) and any(map(self._is_hole, parameter.arguments)):
            return self._may_be_base(parameter, argument)  # deduction knows no other conversion
        given = argument if isinstance(argument, Record) and not argument.is_enum else None
        if given and (self.may_convert_itself(given) or self._may_be_base(parameter, given)):
            return True
        if isinstance(parameter, Record):
            return not parameter.is_enum and may_have_constructor(parameter, converting=True)
        if isinstance(parameter, Pointer):
            return self._may_point(parameter, argument)
        if isinstance(parameter, Builtin):
            return not given and (parameter == BOOL or isinstance(argument, Builtin | Record))
        return True

    def _is_base(self, parameter: Type, argument: Type) -> Verdict:
        return Deduction(self._types, through_bases=True).match(parameter, argument, Rigour.ARGUMENT)

    def _may_be_base(self, parameter: Type, argument: Type) -> bool:
        return self._is_base(parameter, argument) is not False

    def _is_hole(self, type_: Type) -> bool:
        options = type_.items if isinstance(type_, Pack) else self._types.options(type_, keep_parameters=True)
        return any(isinstance(each, Hole) for each in options)

    def _may_point(self, parameter: Pointer, argument: Type) -> bool:
        if not isinstance(argument, Pointer):
            return (
                argument is ZERO or argument in (NULL, NUMBER) or not isinstance(argument, Builtin | Record)
            )
        is_untyped = Builtin("void") in self._types.options(parameter.to, keep_parameters=True)
        return is_untyped or self._may_be_base(parameter.to, argument.to)
