"""What a call reaches, and what it returns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.syntax.declarators import last_word
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.deduction import Deduction, Rigour
from kpsmigrate.cpp.types.holes import parameter_named
from kpsmigrate.cpp.types.macros import expansions_at, fragment, inside, is_loose_operand
from kpsmigrate.cpp.types.model import (
    UNKNOWN,
    Argument,
    Bound,
    Builtin,
    Expansion,
    Function,
    Later,
    Pack,
    Parameter,
    Pointer,
    Record,
    Type,
    Undefined,
    either,
)
from kpsmigrate.cpp.types.overloads import Candidate, by_count
from kpsmigrate.cpp.types.queries import Found, is_type
from kpsmigrate.cpp.types.shapes import (
    NAMES,
    are_compiled_together,
    may_be_list,
    parameters_in,
    parts_of,
    template_parameters,
)
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_CALLABLE = (("std", "function"), ("std", "reference_wrapper"), ("std", "atomic"))


def candidate_for(found: Found) -> Candidate | None:
    """None unless it is a function whose declaration can be read."""
    entity = found.entity
    declarator = None if is_type(entity) else entity.declarator
    return (
        Candidate(declarator, entity.bound, found.arguments, entity)
        if declarator and declarator.function
        else None
    )


def candidates_in(found: Iterable[Found]) -> list[Candidate]:
    return list(filter(None, map(candidate_for, found)))


class Calls:
    def __init__(self, types: Types) -> None:
        self._types = types

    def result_of(self, call: Node, bound: Bound) -> Type:
        types, callee = self._types, call.field("function")
        assert callee
        if callee.type in ("primitive_type", "decltype"):
            return types.declared.spelled(callee, bound)
        arguments = self.arguments_of(call, bound)
        if callee.type == "field_expression":
            return self._of_found(types.expressions.accessed(callee, bound), arguments, call)
        if callee.type not in NAMES:
            return self._of_value(types.type_of(callee, bound), arguments)
        first, *rest = parts_of(callee)
        if first.word.text in _CASTS and first.arguments:
            return either(types.templates.arguments_in(first.arguments, bound))
        uses = [] if rest else expansions_at(call.variant, callee.start, first.word.text, bound)
        results = [self._of_macro(use, call) for use in uses if use.macro.parameters is not None]
        found = types.callees.of_name(callee, arguments, bound)
        # A function of a macro's name is called after `#undef`, and where `#if` leaves the macro out.
        if not results or any(each.entity.declaration for each in found):
            results.append(self._of_found(found, arguments, call))
        return either(results)

    def _of_macro(self, use: Expansion, call: Node) -> Type:
        body = fragment(use.macro.body, (0, len(use.macro.body.code)), as_type=False)
        if body is None or is_loose_operand(body, call.variant, call.end):
            return UNKNOWN
        return self._types.type_of(body, inside(use))

    def arguments_of(self, call: Node, bound: Bound) -> list[Type]:
        listed = call.field("arguments")
        return [
            Pack((UNKNOWN,))
            if _is_open(node, call)
            else Argument(partial(self._types.type_of, node, bound), node, bound)
            for node in (listed.children if listed else ())
        ]

    def candidates_of(self, call: Node | None, bound: Bound) -> list[Candidate]:
        """The functions that take as many arguments as a call has. Empty if it may call something else."""
        callee = call.field("function") if call and call.type == "call_expression" else None
        if not call or not callee:
            return []
        found = self._types.members.at(last_word(callee.field("field") or callee), bound)[0]
        candidates = candidates_in(found)
        return by_count(candidates, self.arguments_of(call, bound)) if len(candidates) == len(found) else []

    def of_member(self, owner: Type, word: str) -> Type:
        """The result of a call with no arguments."""
        return self._of_found(
            [Found(each, None) for each in self._types.classes.members(owner, word)], [], None
        )

    def _of_found(self, found: list[Found], arguments: Sequence[Type], call: Node | None) -> Type:
        types = self._types
        results: list[Type] = []
        by_owner: dict[Type | None, list[Candidate]] = {}
        for each in found:
            entity = each.entity
            if candidate := candidate_for(each):
                by_owner.setdefault(entity.owner, []).append(candidate)
            elif is_type(entity) and call:
                results.append(types.names.as_type(each, call.variant))
            elif entity.declaration or entity.type:
                results.append(self._of_value(types.expressions.value_of(entity), arguments))
            elif entity.owner or not call:
                results.append(
                    types.foreign.made_from(entity.owner or UNKNOWN, *(each.arguments or ()), *arguments)
                )
            else:  # a function or a class of a library
                named = Undefined(entity.names, each.arguments or (), call.variant)
                results.append(types.foreign.called(named, arguments))
        for candidates in by_owner.values():
            counted = by_count(candidates, arguments)
            if len({_result_text(each) for each in counted}) > 1:
                counted = types.overloads.by_types(counted, arguments)
            results.append(either(self.result(each, arguments) for each in counted))
        return either(results)

    def _of_value(self, callee: Type, arguments: Sequence[Type]) -> Type:
        def called(option: Type) -> Type:
            if isinstance(option, Pointer):
                return self._types.map(
                    option.to, lambda each: each.result if isinstance(each, Function) else UNKNOWN
                )
            if isinstance(option, Function):
                return option.result
            return self._types.operators.applied("()", option, arguments)

        return self._types.map(callee, called)

    def may_be_callable(self, type_: Type) -> bool:
        return any(map(self._may_be_callable, self._types.options(type_)))

    def _may_be_callable(self, option: Type) -> bool:
        types = self._types
        if isinstance(option, Pointer):
            return not all(isinstance(each, Builtin | Record | Pointer) for each in types.options(option.to))
        if not isinstance(option, Record):
            return not isinstance(option, Builtin)
        if is_description(option.variant):
            return option.name in _CALLABLE
        return types.conversions.may_convert_itself(option) or bool(types.operators.members(option, "()"))

    def result(self, candidate: Candidate, arguments: Sequence[Type]) -> Type:
        function = self._types.declared.of_declarator(
            candidate.declarator, self.bound_for(candidate, arguments)
        )
        return function.result if isinstance(function, Function) else UNKNOWN

    def bound_for(self, candidate: Candidate, arguments: Sequence[Type]) -> Bound:
        """A template argument is deduced when it is first needed."""
        types, parameters = self._types, template_parameters(candidate.declarator.owner)
        if not parameters:
            return candidate.bound
        spelled = candidate.arguments or ()
        bound = types.templates.bind(parameters[: len(spelled)], spelled, candidate.bound)[0]

        @cache
        def deduced() -> dict[Parameter, Type]:
            deduction = Deduction(types, through_bases=True)
            deduction.match_all(types.overloads.parameters(candidate), arguments, Rigour.ARGUMENT)
            return deduction.found

        def argument(key: Parameter, default: Type) -> Type:
            return deduced().get(key, default)

        function = candidate.declarator.function
        is_open = any(isinstance(each, Pack) for each in arguments)
        given = parameters_in(function)[: None if is_open else len(arguments)] if function else []
        deducible = {word for each in given for word in word_set(each.text)}
        for name, default, _ in parameters[len(spelled) :]:
            if name:
                fallback = UNKNOWN if name.text in deducible else types.declared.spelled(default, bound)
                key = parameter_named(name)
                bound = bound.binding([(key, Later(partial(argument, key, fallback)))])
        return bound


def _is_open(argument: Node, call: Node) -> bool:
    """Whether it may stand for any number of arguments."""
    if argument.type == "parameter_pack_expansion" or not are_compiled_together(argument, call):
        return True
    return argument.type == "identifier" and may_be_list(argument)


def _result_text(candidate: Candidate) -> tuple[str, ...]:
    """Overloads that spell one result need not be told apart."""
    declarator = candidate.declarator
    layers = (each.type for each in declarator.layers if each.type != "reference_declarator")
    is_plain = (
        declarator.type and declarator.type.text != "auto" and not template_parameters(declarator.owner)
    )
    return (declarator.type.text, *layers) if is_plain and declarator.type else (declarator.owner.text,)
