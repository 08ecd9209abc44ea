"""Whether two member functions have one signature, so that one overrides or defines the other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.deduction import Deduction, Rigour, Verdict, all_hold
from kpsmigrate.cpp.types.model import Bound, Builtin, Entity, Parameter
from kpsmigrate.cpp.types.shapes import (
    abstract_layers,
    has_open_parameters,
    object_qualifiers,
    parameters_in,
    points_to_member,
    takes_any_more,
    template_parameters,
)

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_OVERRIDE = frozenset(("override", "final"))


def is_function(entity: Entity) -> bool:
    return entity.declarator is not None and entity.declarator.function is not None


def is_static(entity: Entity) -> bool:
    return entity.declarator is not None and "static" in entity.declarator.specifiers


def is_left_open(entity: Entity) -> bool:
    """Whether a macro ends with its name, so that parameters may follow, as in `METHOD(Run)(int)`."""
    name = entity.declarator and entity.declarator.name
    return name is not None and name.variant.macro is not None and not name.variant.next_token(name.end)[0]


def says_override(entity: Entity) -> bool:
    return not _OVERRIDE.isdisjoint(_words_around(entity))


def may_be_virtual(entity: Entity) -> bool:
    """Going by its own declaration."""
    return "virtual" in (words := _words_around(entity)) or not _OVERRIDE.isdisjoint(words)


def _words_around(entity: Entity) -> set[str]:
    """Those before a function's name and after its parameters, also in the macros that stand there."""
    declarator = entity.declarator
    if declarator is None:
        return set()
    name, listed = declarator.name, declarator.function and declarator.function.field("parameters")
    variant = name.variant
    after = variant.code[listed.end : _end_of_head(declarator)] if listed else ""
    words = word_set(
        f"{variant.code[variant.statement_start(declarator.owner.start + 1) : name.start]} {after}"
    )
    return words.union(*(variant.source.codebase.macros.words_from(word) for word in words))


def _end_of_head(declarator: Declarator) -> int:
    return body.start if (body := declarator.owner.field("body")) else declarator.owner.end


def same_signature(types: Types, one: Entity, other: Entity) -> Verdict:
    first, second = one.declarator, other.declarator
    if not (first and first.function and second and second.function):
        return None
    if template_parameters(first.owner) or template_parameters(second.owner):
        return False
    return same_parameters(types, (first, one.bound), (second, other.bound))


def same_parameters(types: Types, one: tuple[Declarator, Bound], other: tuple[Declarator, Bound]) -> Verdict:
    first, second = one[0].function, other[0].function
    if not first or not second:
        return not first and not second
    if has_open_parameters(first) or has_open_parameters(second):
        return None
    lists = _parameters(types, first, one[1]), _parameters(types, second, other[1])
    if len(lists[0]) != len(lists[1]) or takes_any_more(first) != takes_any_more(second):
        return False
    is_same = object_qualifiers(first) == object_qualifiers(second) and all_hold(
        _same_parameter(types, a, one[1], b, other[1]) for a, b in zip(*lists, strict=True)
    )
    return None if is_same is False and (_hides_const(one[0]) or _hides_const(other[0])) else is_same


def _hides_const(declarator: Declarator) -> bool:
    """Whether a macro after the function's name stands for `const`, which the parser does not see."""
    variant = declarator.name.variant
    words = word_set(variant.code[declarator.name.end : _end_of_head(declarator)])
    return any("const" in variant.source.codebase.macros.words_from(word) for word in words)


def _parameters(types: Types, function: Node, bound: Bound) -> list[Node]:
    """An alias of `void` is no parameter either."""
    listed = parameters_in(function)
    options = types.options(types.declared.spelled(listed[0], bound)) if len(listed) == 1 else []
    return [] if options == [Builtin("void")] else listed


def _same_parameter(
    types: Types, first: Node, first_bound: Bound, second: Node, second_bound: Bound
) -> Verdict:
    """Where a type is not known, a name that both spell is taken for the same type."""
    both = types.declared.spelled(first, first_bound), types.declared.spelled(second, second_bound)
    if (is_same := Deduction(types).match(*both, Rigour.PARAMETER)) is not None:
        return is_same
    if any(
        isinstance(each, Parameter) for type_ in both for each in types.options(type_, keep_parameters=True)
    ):
        return None  # two templates may each have a `T`
    kinds = (each.field("type") for each in (first, second))
    short, long = sorted(("".join(each.text.split()) if each else "" for each in kinds), key=len)
    return _marks(first) == _marks(second) if f"::{long}".endswith(f"::{short.removeprefix('::')}") else None


def _marks(parameter: Node) -> list[str]:
    layers = [each for each in abstract_layers(parameter) if "parenthesized" not in each.type]
    marks = [_mark(each, is_outermost=each == layers[0]) for each in layers]
    is_const = any(each.text == "const" for each in parameter.children)
    return [*marks, "const"] if marks and is_const else marks


def _mark(layer: Node, is_outermost: bool) -> str:
    if "reference" in layer.type:
        return layer.parts[0].text
    if (size := layer.field("size")) and not is_outermost:
        return size.text
    return "::*" if points_to_member(layer) else "*"
