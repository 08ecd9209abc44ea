"""Functions that argument-dependent lookup can find, by the types of their parameters."""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import is_identifier, tokens, words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.declarators import declarators_in
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, written
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import brackets_at

Signature = tuple[tuple[str, ...], ...]

# The language and its library call these free functions with no name in the code.
FOUND_BY_ARGUMENTS = ("begin", "end", "get", "swap", "make_error_code", "make_error_condition")
_NO_PARTS = ("::", "=", "struct", "class", "union", "enum", "typename")  # of a signature


def takes_own_type(variant: Variant, position: int, namespace: FullName) -> bool:
    """Whether the function named at a position has a parameter whose type belongs to a namespace."""
    return bool(own_types(variant, position, namespace))


def own_types(variant: Variant, position: int, namespace: FullName) -> list[FullName]:
    """The types of a namespace among its parameters. A class stands for those that it holds."""
    return [
        alias_chain[-1][: len(namespace) + 1]
        for _, alias_chain, found in parameter_bindings(variant, position)
        if found
        and found.kind in (Kind.CLASS, Kind.ALIAS, Kind.USING)
        and alias_chain
        and alias_chain[-1][: -2 if found.of_class else -1] == namespace
    ]


def is_generic(variant: Variant, position: int) -> bool:
    """Whether the type of one of its parameters is a template's parameter, or is made from one."""
    declared = (binding.declaration for binding in parameter_bindings(variant, position))
    return any(each and each.kind is Kind.TYPE_PARAMETER for each in declared)


def parameter_bindings(variant: Variant, position: int) -> Iterator[Binding]:
    """What the names in the next parentheses mean."""
    opening = variant.code.find("(", position)
    for at, word in words_in(variant.code, opening, variant.closing(opening)) if opening >= 0 else ():
        if at not in declarations_of(variant, word).by_position:
            name = name_ending_at(variant, at, word)
            yield from variant.source.codebase.lookup.resolve(variant, name.start, name.spelling)


def signature_at(variant: Variant, position: int) -> Signature:
    """The parameters in the next parentheses, so that two declarations of one function compare equal."""
    opening = variant.code.find("(", position)
    parameters = brackets_at(variant, opening) if opening >= 0 else None
    return tuple(tuple(sorted(_type_parts(each))) for each in (parameters.children if parameters else ()))


def _type_parts(parameter: Node) -> Iterator[str]:
    variant, default = parameter.variant, parameter.field("default_value")
    own = {each.name.start for each in declarators_in(parameter)}
    for token in tokens(variant.code, parameter.start, default.start if default else parameter.end):
        if token.start in own or token.text in _NO_PARTS or variant.next_token(token.end)[0] == "::":
            continue
        name = name_ending_at(variant, token.start, token.text) if is_identifier(token.text) else None
        bindings = variant.source.codebase.lookup.resolve(variant, name.start, name.spelling) if name else []
        # A template's parameter has no full name, and each declaration may call it something else.
        yield written(sum(bindings[0].alias_chain[-1:], ())) if bindings else token.text
