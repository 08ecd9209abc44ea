"""Reading the parts of the syntax tree that types are made from."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.directives import Arms
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import (
    PARAMETERS,
    TYPE_PARAMETERS,
    declarator_of,
    declarators_in,
    last_part,
)
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at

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


_TEMPLATE_PARAMETERS: Memo[Node, list[TemplateParameter]] = Memo()


def readable_at(variant: Variant, position: int) -> Node | None:
    """The token at a position, unless its statement cannot be parsed."""
    node = node_at(variant, position)
    return node if node and node.run.is_readable else None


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
    return specifier is not None and (
        specifier.type in ("placeholder_type_specifier", "auto") or specifier.text == "__auto_type"
    )


def is_in_template(node: Node) -> bool:
    """A function or lambda with an `auto` parameter is one too."""
    for each in node.ancestors():
        layer = (
            each.field("declarator") if each.type in ("lambda_expression", "function_definition") else None
        )
        takes_auto = layer is not None and any(is_auto(one.field("type")) for one in parameters_in(layer))
        if takes_auto or each.type == "template_declaration":
            return True
    return False


def abstract_layers(owner: Node) -> list[Node]:
    """Those of a type or parameter, which need have no name. The innermost comes first."""
    layers: list[Node] = []
    layer = owner.field("declarator")
    while layer and layer.type.endswith("_declarator"):
        layers.append(layer)
        inner = (each for each in layer.children if each.type.endswith("_declarator"))
        layer = layer.field("declarator") or next(inner, None)
    if owner.type in PARAMETERS and layers and _wraps_name(layers[-1]):
        layers.pop()
    return layers[::-1]


def _wraps_name(layer: Node) -> bool:
    """The grammar takes the parameter `int UNUSED(x)` for a function."""
    word = layer.field("declarator") if layer.type == "function_declarator" else None
    macros = layer.variant.source.codebase.macros
    return word is not None and (word.text in macros or macros.may_decorate(word.text))


def points_to_member(layer: Node) -> bool:
    return "::" in layer.text.partition("*")[0]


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


def has_open_parameters(function: Node) -> bool:
    """Whether a macro or a pack may give a function declarator any number of them."""
    variant, parameters = function.variant, parameters_in(function)
    listed = function.field("parameters")
    if (variant.macro and takes_any_more(function)) or (listed and not listed.text.startswith("(")):
        return True
    return any(is_pack(each) or may_be_list(each) for each in parameters)


def may_be_list(item: Node) -> bool:
    """Whether an argument or parameter is one word that a macro may turn into several."""
    macro, word = item.variant.macro, item.text
    if macro and macro.has_parameter(word):
        return item.type in PARAMETERS or (macro.variadic and word in (macro.parameters or ())[-1:])
    bodies = (each.body for each in item.variant.source.codebase.macros.definitions(word))
    return any(
        (item.type in PARAMETERS and len(body.code.split()) != 1)
        or any(body.enclosing(at) < 0 for at, character in enumerate(body.code) if character == ",")
        for body in bodies
    )


def object_qualifiers(function: Node) -> set[str]:
    """The `const` and `&` after the parameters of a member function."""
    return {each.text for each in function.children if each.type in ("type_qualifier", "ref_qualifier")}


def arms_at(variant: Variant, position: int) -> Arms:
    return variant.source.conditionals.at(variant.base + position)


def arms_of(node: Node) -> Arms:
    return arms_at(node.variant, node.start)


def are_compiled_together(one: Node, other: Node) -> bool:
    """False where an `#if` cuts through a statement. The parser has read one of its forms, or a mix."""
    return arms_of(one) == arms_of(other)


def is_constrained(declared: Node) -> bool:
    """Whether a `requires` or a concept may keep a class or function from being chosen."""
    variant, body = declared.variant, declared.field("body")
    head = variant.code[variant.statement_start(declared.start) : body.start if body else declared.end]
    names = (each.name for each in template_parameters(declared) if each.name)
    kinds = (each.type for name in names if (each := declarator_of(name)))
    return "requires" in word_set(head) or any(kind and kind.type in NAMES for kind in kinds)


def is_object(parameter: Node) -> bool:
    """As in `int size(this const A& self)`."""
    return parameter.variant.previous_token(parameter.start)[0] == "this" or parameter.text.startswith(
        "this "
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
    known = declared.variant.memos[_TEMPLATE_PARAMETERS]
    if declared not in known:
        known[declared] = _read_template_parameters(declared)
    return known[declared]


def _read_template_parameters(declared: Node) -> list[TemplateParameter]:
    holder = None if declared.is_top else declared.parent
    while holder and holder.type in ("friend_declaration", "declaration", "field_declaration"):
        holder = None if holder.is_top else holder.parent
    listed = holder.field("parameters") if holder and holder.type == "template_declaration" else None
    return [_template_parameter(each) for each in listed.children] if listed else []


def _template_parameter(node: Node) -> TemplateParameter:
    if node.type == "template_template_parameter_declaration":
        node = node.children[-1]
    default = node.field("default_type") or node.field("default_value")
    if node.type in TYPE_PARAMETERS:
        name = node.field("name") if default else node.child("type_identifier")
    else:
        name = next((each.name for each in declarators_in(node)), None)
    return TemplateParameter(name, default, is_pack(node))
