"""The places in a pattern from which template arguments are deduced."""

from collections.abc import Sequence

from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.model import Bound, Hole, Pack, Parameter, Pointer, Qualified, Type, Written
from kpsmigrate.cpp.types.shapes import TemplateParameter, parts_of


def parameter_named(name: Node) -> Parameter:
    return Parameter(name.variant, name.start)


def with_holes(parameters: Sequence[TemplateParameter], bound: Bound) -> Bound:
    keys = (parameter_named(each.name) for each in parameters if each.name)
    return bound.binding((key, Hole(key)) for key in keys)


def is_non_deduced(node: Node, bound: Bound) -> bool:
    """As `typename X<T>::type` and `decltype(T())` are. Only `T` itself shows what they stand for."""
    if not bound.arguments or node.type not in ("decltype", "qualified_identifier"):
        return False
    end = node.end if node.type == "decltype" else parts_of(node)[-1].word.start
    return _spells_hole(node.variant.code[node.start : end], bound)


def has_hole(type_: Type) -> bool:
    match type_:
        case Written(node, bound):
            return _spells_hole(node.text, bound)
        case Pointer(to) | Qualified(to):
            return has_hole(to)
        case Pack(items):
            return any(map(has_hole, items))
    return isinstance(type_, Hole)


def _spells_hole(text: str, bound: Bound) -> bool:
    words = word_set(text)
    return any(parameter.name in words and has_hole(given) for parameter, given in bound.arguments)
