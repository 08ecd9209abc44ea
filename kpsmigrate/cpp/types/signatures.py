"""Whether two member functions have one signature, so that one overrides or defines the other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.deduction import Deduction, Verdict, all_hold
from kpsmigrate.cpp.types.model import Bound, Builtin, Entity, Function, Pointer
from kpsmigrate.cpp.types.shapes import abstract_layers, parameters_in, takes_any_more, template_parameters

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_OVERRIDE = frozenset(("override", "final"))


def _declarator(entity: Entity) -> Declarator | None:
    return entity.declaration.declarator if entity.declaration else None


def is_function(entity: Entity) -> bool:
    declarator = _declarator(entity)
    return declarator is not None and declarator.function is not None


def says_override(entity: Entity) -> bool:
    return not _OVERRIDE.isdisjoint(_words_around(entity))


def may_be_virtual(entity: Entity) -> bool:
    """Going by its own declaration."""
    return "virtual" in (words := _words_around(entity)) or not _OVERRIDE.isdisjoint(words)


def _words_around(entity: Entity) -> set[str]:
    """Those before a function's name and after its parameters, also in the macros that stand there."""
    declarator = _declarator(entity)
    listed = declarator.function.field("parameters") if declarator and declarator.function else None
    if not declarator or not listed:
        return set()
    variant, owner = listed.variant, declarator.owner
    end = body.start if (body := owner.field("body")) else owner.end
    before = variant.code[variant.statement_start(declarator.name.start) : declarator.name.start]
    words = word_set(f"{before} {variant.code[listed.end : end]}")
    macros = variant.source.codebase.macros
    return words.union(*(word_set(macro.body.code) for word in words for macro in macros.definitions(word)))


def same_signature(types: Types, one: Entity, other: Entity) -> Verdict:
    first, second = _declarator(one), _declarator(other)
    if not (first and first.function and second and second.function):
        return None
    if template_parameters(first.owner) or template_parameters(second.owner):
        return False
    return same_parameters(types, (first, one.bound), (second, other.bound))


def same_parameters(types: Types, one: tuple[Declarator, Bound], other: tuple[Declarator, Bound]) -> Verdict:
    first, second = one[0].function, other[0].function
    if not first or not second:
        return not first and not second
    if any(each.variant.macro and _is_open(each) for each in (first, second)):
        return None
    lists = _parameters(types, first, one[1]), _parameters(types, second, other[1])
    if len(lists[0]) != len(lists[1]) or _qualifiers(first) != _qualifiers(second):
        return False
    return all_hold(_same_parameter(types, a, one[1], b, other[1]) for a, b in zip(*lists, strict=True))


def _parameters(types: Types, function: Node, bound: Bound) -> list[Node]:
    """An alias of `void` is no parameter either."""
    listed = parameters_in(function)
    is_void = len(listed) == 1 and types.options(types.declared.spelled(listed[0], bound)) == [
        Builtin("void")
    ]
    return [] if is_void else listed


def _is_open(function: Node) -> bool:
    """Whether a macro's arguments may give it more parameters."""
    macro = function.variant.macro
    return takes_any_more(function) or any(
        macro and macro.has_parameter(each.text) for each in parameters_in(function)
    )


def _qualifiers(function: Node) -> list[str]:
    return [each.text for each in function.children if each.type in ("type_qualifier", "ref_qualifier")]


def _same_parameter(
    types: Types, first: Node, first_bound: Bound, second: Node, second_bound: Bound
) -> Verdict:
    """Types have no `const` and no `&`, so the spelling has to show those."""
    names = ["".join(kind.text.split()) if (kind := each.field("type")) else "" for each in (first, second)]
    both = types.declared.spelled(first, first_bound), types.declared.spelled(second, second_bound)
    are_functions = [any(isinstance(each, Function) for each in types.options(type_)) for type_ in both]
    if are_functions[0] != are_functions[1]:  # a function decays to a pointer
        function, other = both if are_functions[0] else both[::-1]
        return Deduction(types).match(Pointer(function), other) and None
    is_same = Deduction(types).match(*both)
    if is_same is False:
        return False
    is_named_alike = names[0].rpartition("::")[2] == names[1].rpartition("::")[2]
    if _marks(first) == _marks(second):
        return True if is_named_alike else is_same
    return False if is_named_alike else None


def _marks(parameter: Node) -> list[str]:
    layers = [each for each in abstract_layers(parameter) if "parenthesized" not in each.type]
    marks = [each.parts[0].text if "reference" in each.type else "*" for each in layers]
    is_const = any(each.text == "const" for each in parameter.children)
    return [*marks, "const"] if marks and is_const else marks
