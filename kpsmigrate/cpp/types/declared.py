"""The types that declarations give, and those that code spells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.semantics.class_bodies import is_specialised
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.declarators import CLASSES, PARAMETERS, Declarator
from kpsmigrate.cpp.syntax.macro_uses import TYPEOF
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.holes import is_non_deduced
from kpsmigrate.cpp.types.macros import fragment
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Builtin,
    Constant,
    Function,
    Later,
    Pointer,
    Qualified,
    Record,
    Type,
    Undefined,
    Written,
    either,
    requalified,
)
from kpsmigrate.cpp.types.qualifiers import qualified_by
from kpsmigrate.cpp.types.shapes import (
    NAMES,
    abstract_layers,
    are_compiled_together,
    is_auto,
    is_pack,
    parameters_in,
    points_to_member,
    readable_at,
    returned_values,
    takes_any_more,
    template_parameters,
)

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_BUILTINS = ("primitive_type", "sized_type_specifier")


def _may_be_retyped(declarator: Declarator, bound: Bound) -> bool:
    """A specialisation of a variable, or of a function that returns `auto`, has a type of its own."""
    if declarator.function:
        is_deduced = is_auto(declarator.type) and not declarator.function.child("trailing_return_type")
        is_open = is_deduced and (bound != UNBOUND or template_parameters(declarator.owner))
    else:
        is_open = declarator.owner.type != "type_definition" and template_parameters(declarator.owner)
    return bool(is_open) and is_specialised(declarator.owner.variant.source.codebase, declarator.name.text)


def _may_call_macro(name: Node) -> bool:
    """As in `POINTER_TO(A) p`."""
    return is_identifier(name.text) and name.variant.next_token(name.end)[0] == "("


class Declared:
    def __init__(self, types: Types) -> None:
        self._types = types

    def type_of(self, declaration: Declaration, bound: Bound) -> Type:
        """That of a variable or function, or the one that an alias names."""
        if declaration.declarator:
            return self.of_declarator(declaration.declarator, bound)
        word = readable_at(declaration.variant, declaration.position)
        holder = word and word.parent
        if holder and holder.type == "alias_declaration":
            named = holder.field("type")
            return self.spelled(named, bound) if named and are_compiled_together(holder, named) else UNKNOWN
        if holder and holder.type == "lambda_capture_initializer" and (value := holder.field("right")):
            return self._types.type_of(value, bound)
        if declaration.kind is Kind.CONSTANT and holder and holder.type == "enumerator":
            return Record(declaration.variant, declaration.variant.block_at(declaration.position), bound)
        return UNKNOWN

    def of_declarator(self, declarator: Declarator, bound: Bound) -> Type:
        if _may_be_retyped(declarator, bound):
            return self.layered(UNKNOWN, declarator.layers, bound) if declarator.function else UNKNOWN
        if not is_auto(declarator.type):
            kind = self.spelled(declarator.type, bound)
            if declarator.owner.type == "type_definition":  # those of an object are never asked for
                kind = qualified_by(declarator.owner, kind)
            return self.layered(kind, declarator.layers, bound)
        if declarator.function:
            return self.layered(
                Later(lambda: self.returned(declarator.owner, bound)), declarator.layers, bound
            )
        deduced = Later(lambda: self._deduced(declarator, bound))
        return Qualified(deduced, "&") if declarator.has_layer("reference_declarator") else deduced

    def spelled(self, node: Node | None, bound: Bound) -> Type:
        """For a specifier, or a whole type such as `const T*`. It looks nothing up."""
        if node is None or not node.run.is_readable:
            return UNKNOWN
        if node.type in _BUILTINS:
            return Builtin(" ".join(node.text.split()))
        if node.type == "type_descriptor" or node.type in PARAMETERS:
            kind = qualified_by(node, self.spelled(node.field("type"), bound))
            return self.layered(kind, abstract_layers(node), bound)
        return Written(node, bound)

    def named_by(self, node: Node, bound: Bound) -> Type:
        types = self._types
        if node.type in CLASSES:
            if body := node.field("body"):
                return Record(node.variant, node.variant.block_at(body.start + 1), bound)
            name = node.field("name")
            return types.names.type_named(name, bound, is_tag=True) if name else UNKNOWN
        if node.type == "dependent_type":
            return self.spelled(node.children[-1], bound)
        if is_non_deduced(node, bound):
            return UNKNOWN
        if node.type == "decltype":
            return requalified(types.type_of(node.children[0], bound)) if node.children else UNKNOWN
        if node.type == "macro_type_specifier":
            return self._named_by_macro(node, bound)
        if node.type in NAMES:
            named = types.names.type_named(node, bound)
            return UNKNOWN if isinstance(named, Undefined) and _may_call_macro(node) else named
        return UNKNOWN if is_auto(node) else Constant(node.text)

    def _named_by_macro(self, node: Node, bound: Bound) -> Type:
        """The grammar of C reads `typeof(x)` as a macro too."""
        types, name = self._types, node.children[0]
        if name.text in TYPEOF:
            operand = fragment(node.variant, (node.children[-1].start, node.children[-1].end), as_type=False)
            return requalified(types.type_of(operand, bound)) if operand else UNKNOWN
        return self.named_by(name, bound)

    def returned(self, function: Node, bound: Bound) -> Type:
        """What the body of a function or lambda returns."""
        body = function.field("body")
        return either(self._types.type_of(each, bound) for each in returned_values(body)) if body else UNKNOWN

    def function(self, result: Type, layer: Node, bound: Bound) -> Function:
        trailing, listed = layer.child("trailing_return_type"), layer.field("parameters")
        parameters = [(each, self.spelled(each, bound)) for each in parameters_in(layer)]
        suffix = layer.variant.code[listed.end : layer.end].strip() if listed else ""
        return Function(
            self.spelled(trailing.children[-1], bound) if trailing else result,
            tuple(each for node, type_ in parameters for each in self._expanded(node, type_)),
            f"...{suffix}" if takes_any_more(layer) else suffix,
        )

    def _expanded(self, parameter: Node, type_: Type) -> Sequence[Type]:
        return self._types.templates.expanded(type_) if is_pack(parameter) else [type_]

    def layered(self, type_: Type, layers: Sequence[Node], bound: Bound) -> Type:
        for layer in reversed(layers):
            shape = layer.type.removeprefix("abstract_")
            if shape in ("pointer_declarator", "pointer_type_declarator"):
                type_ = UNKNOWN if points_to_member(layer) else qualified_by(layer, Pointer(type_))
            elif shape == "array_declarator":
                type_ = Pointer(type_, is_array=True, has_length=layer.field("size") is not None)
            elif shape == "reference_declarator":
                type_ = Qualified(type_, "&&" if layer.text.startswith("&&") else "&")
            elif shape == "function_declarator":
                type_ = self.function(type_, layer, bound)
        return type_

    def _deduced(self, declarator: Declarator, bound: Bound) -> Type:
        """For `auto`. The `*` of `auto* p` is part of what it deduces."""
        types, owner = self._types, declarator.owner
        if owner.type in PARAMETERS:
            return types.instantiations.given_to_lambda(owner, bound)
        value = owner.field("right") if owner.type == "for_range_loop" else declarator.value
        if value and value.type in ("argument_list", "initializer_list") and owner.type != "for_range_loop":
            is_list = value.type == "initializer_list" and value.variant.previous_token(value.start)[0] == "="
            value = value.children[0] if len(value.children) == 1 and not is_list else None
        if value is None or not are_compiled_together(declarator.name, value):
            return UNKNOWN
        whole = types.type_of(value, bound)
        if owner.type == "for_range_loop":
            whole = types.operators.element_of(whole)
        binding = next(
            (each for each in declarator.layers if each.type == "structured_binding_declarator"), None
        )
        if binding:
            return types.aggregates.part_of(whole, binding, declarator.name)
        return requalified(whole)
