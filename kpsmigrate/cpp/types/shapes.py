"""Reading the parts of the syntax tree that types are made from."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.syntax.declarators import PARAMETERS, TYPE_PARAMETERS, declarators_in, last_part
from kpsmigrate.cpp.syntax.nodes import Node

_WORDS = ("identifier", "type_identifier", "field_identifier", "namespace_identifier")
_TEMPLATE_IDS = ("template_type", "template_function", "template_method")
NAMES = frozenset((*_WORDS, *_TEMPLATE_IDS, "qualified_identifier", "dependent_name"))
_NO_STATEMENTS = ("expression_statement", "declaration", "lambda_expression", "field_declaration_list")


class NamePart(NamedTuple):
    word: Node  # or the `decltype` that a name starts with
    arguments: Node | None
    text: str


class TemplateParameter(NamedTuple):
    name: Node | None
    default: Node | None
    is_pack: bool


def parts_of(name: Node) -> list[NamePart]:
    """`a`, `b<T>` and `c`, from `a::b<T>::c`."""
    if name.type in _TEMPLATE_IDS and (word := name.field("name")):
        return [NamePart(word, name.field("arguments"), word.text)]
    if not (rest := last_part(name)):
        return [NamePart(name, None, name.text)]
    scope = name.field("scope")
    return [*(parts_of(scope) if scope else ()), *parts_of(rest)]


def name_through(word: Node) -> tuple[Node, list[NamePart]]:
    """The whole name that a word is part of, and its parts up to that word."""
    name = word
    while not name.is_top and (parent := name.parent) and parent.type in NAMES:
        name = parent
    return name, [part for part in parts_of(name) if part.word.start <= word.start]


def is_auto(specifier: Node | None) -> bool:
    return specifier is not None and specifier.type in ("placeholder_type_specifier", "auto")


def abstract_layers(owner: Node) -> list[Node]:
    """Those of a type or parameter, which need have no name. The innermost comes first."""
    layers: list[Node] = []
    layer = owner.field("declarator")
    while layer and layer.type.endswith("_declarator"):
        layers.append(layer)
        inner = (each for each in layer.children if each.type.endswith("_declarator"))
        layer = layer.field("declarator") or next(inner, None)
    return layers[::-1]


def parameters_in(function: Node) -> list[Node]:
    """Those of a function declarator. `(void)` has none."""
    listed = function.field("parameters")
    return (
        [each for each in listed.children if each.type in PARAMETERS and each.text != "void"]
        if listed
        else []
    )


def takes_any_more(function: Node) -> bool:
    listed = function.field("parameters")
    return listed is not None and any(
        part.type in ("...", "variadic_parameter") or is_pack(part) for part in listed.parts
    )


def is_pack(parameter: Node) -> bool:
    return parameter.type.startswith("variadic_")


def returned_values(body: Node) -> Iterator[Node]:
    for node in body.children:
        if node.type == "return_statement":
            yield from node.children
        elif node.type not in _NO_STATEMENTS:
            yield from returned_values(node)


def template_parameters(declared: Node) -> list[TemplateParameter]:
    """Those of the `template <...>` that stands directly before a class, function or alias."""
    holder = None if declared.is_top else declared.parent
    while holder and holder.type in ("friend_declaration", "declaration", "field_declaration"):
        holder = None if holder.is_top else holder.parent
    listed = holder.field("parameters") if holder and holder.type == "template_declaration" else None
    return [template_parameter(each) for each in listed.children] if listed else []


def template_parameter(node: Node) -> TemplateParameter:
    if node.type == "template_template_parameter_declaration":
        node = node.children[-1]
    default = node.field("default_type") or node.field("default_value")
    if node.type in TYPE_PARAMETERS:
        name = node.field("name") if default else node.child("type_identifier")
    else:
        name = next((each.name for each in declarators_in(node)), None)
    return TemplateParameter(name, default, is_pack(node))
