"""The type of each sort of expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.open_macros import open_use_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.macros import expansions_at, fragment, inside, is_loose_operand
from kpsmigrate.cpp.types.model import (
    BOOL,
    NULL,
    NUMBER,
    UNKNOWN,
    ZERO,
    Bound,
    Builtin,
    Entity,
    Function,
    Later,
    Pointer,
    Record,
    Type,
    either,
)
from kpsmigrate.cpp.types.queries import Found, is_type
from kpsmigrate.cpp.types.shapes import NAMES, NamePart, arms_at, arms_of, parts_of

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_TEXT = Pointer(Builtin("char"), is_array=True)
_FIXED = {
    "true": BOOL,
    "false": BOOL,
    "null": NULL,
    "char_literal": Builtin("char"),
    "raw_string_literal": _TEXT,
    "concatenated_string": _TEXT,
    "sizeof_expression": Builtin("size_t"),
    "alignof_expression": Builtin("size_t"),
    "offsetof_expression": Builtin("size_t"),
}
_OPERATIONS = frozenset(
    f"{sort}_expression"
    for sort in ("pointer", "unary", "binary", "subscript", "assignment", "update", "comma")
)
_AS_LAST_CHILD = (
    "parenthesized_expression",
    "compound_statement",
    "expression_statement",
    "extension_expression",
)


class Expressions:
    def __init__(self, types: Types) -> None:
        self._types = types

    def type_of(self, node: Node, bound: Bound) -> Type:
        types = self._types
        if not node.run.is_readable:
            return UNKNOWN
        if node.type in NAMES:
            return either(self.value_of(each.entity) for each in types.names.of_node(node, bound))
        if node.type in _AS_LAST_CHILD:
            return types.type_of(node.children[-1], bound) if node.children else UNKNOWN
        if node.type in _OPERATIONS:
            return types.operators.result_of(node, bound)
        match node.type:
            case "this":
                return Pointer(Later(lambda: types.enclosing.this_at(node.variant, node.start, bound)))
            case "field_expression":
                return either(self.value_of(each.entity) for each in self.accessed(node, bound))
            case "call_expression":
                return types.calls.result_of(node, bound)
            case "cast_expression" | "compound_literal_expression":
                return types.declared.spelled(node.field("type"), bound)
            case "new_expression":
                made = types.declared.spelled(node.field("type"), bound)
                return Pointer(UNKNOWN if any(part.type == "*" for part in node.parts) else made)
            case "conditional_expression":
                return self._conditional(node, bound)
            case "lambda_expression":
                return self._lambda(node, bound)
            case "number_literal":
                return _number(node.text)
            case "string_literal":  # the lexer blanks a character as it does a string
                is_character = node.variant.source.text[node.variant.base + node.end - 1] == "'"
                return Builtin("char") if is_character else _TEXT
        return _FIXED.get(node.type, UNKNOWN)

    def value_of(self, entity: Entity) -> Type:
        if is_type(entity):
            return UNKNOWN
        if entity.declaration:
            return self._types.declared.type_of(entity.declaration, entity.bound)
        if entity.type is not None:
            return entity.type
        return self._types.foreign.made_from(entity.owner) if entity.owner else UNKNOWN

    def object_of(self, access: Node, bound: Bound) -> Type:
        """The class in which `a.m` or `a->m` looks for its member."""
        operator, argument = access.field("operator"), access.field("argument")
        if argument and not operator:  # a macro has it
            return self._left_open(access.variant, argument.start, argument.end, bound)
        if not operator or not argument or operator.type not in (".", "->"):
            return UNKNOWN
        if not set(arms_at(access.variant, argument.end - 1)) <= set(arms_of(operator)):
            return UNKNOWN  # other configurations have another object
        type_ = self._types.type_of(argument, bound)
        return self._types.operators.arrow(type_) if operator.type == "->" else type_

    def _left_open(self, variant: Variant, start: int, end: int, bound: Bound) -> Type:
        """The class that a macro such as `state->` leads into, if its use is all of a span."""
        use = open_use_before(variant, end)
        if not use or use.name.start != start:
            return UNKNOWN
        expansions = expansions_at(variant, start, use.name.text, bound)
        return either(
            [self._before_operator(each.macro.body, inside(each)) for each in expansions] or [UNKNOWN]
        )

    def _before_operator(self, body: Variant, bound: Bound) -> Type:
        operator, at = body.previous_token(len(body.code))
        if operator not in (".", "->"):
            return self._left_open(body, body.next_token(0)[1], len(body.code), bound)
        operand = fragment(body, (0, at), as_type=False)
        if operand is None or is_loose_operand(operand, body, at):
            return UNKNOWN
        # The arms of an `#if` may pair `state.` with an object, and `state->` with a pointer.
        options = self._types.options(self._types.type_of(operand, bound))
        type_ = either([each for each in options if not self._cannot_take(operator, each)] or [UNKNOWN])
        return self._types.operators.arrow(type_) if operator == "->" else type_

    def _cannot_take(self, operator: str, operand: Type) -> bool:
        if operator == ".":
            return isinstance(operand, Pointer)
        return isinstance(operand, Record) and not self._types.operators.members(operand, "->")

    def accessed(self, access: Node, bound: Bound, parts: list[NamePart] | None = None) -> list[Found]:
        """The members that `a.m` or `a->B::m` may name. `parts` may give only the start of the name."""
        types, name = self._types, access.field("field")
        assert name
        parts = parts or parts_of(name)
        owner = self.object_of(access, bound)
        return types.names.in_object(owner, name, parts, bound)

    def _conditional(self, node: Node, bound: Bound) -> Type:
        """`nullptr` and `0` take the type of the other branch."""
        branches = [self._types.type_of(each, bound) for each in node.children[-2:]]
        return either([each for each in branches if not isinstance(each, Builtin)] or branches)

    def _lambda(self, node: Node, bound: Bound) -> Type:
        declared = self._types.declared
        result, layer = Later(lambda: declared.returned(node, bound)), node.field("declarator")
        return declared.function(result, layer, bound) if layer else Function(result)


def _number(text: str) -> Type:
    if text == "0":
        return ZERO
    digits = text.rstrip("uUlL")
    if digits.isdecimal() and len(digits) < len(str(2**31)):
        words = ("unsigned" if letter in "uU" else "long" for letter in text[len(digits) :])
        return Builtin(" ".join((*words, "int")))
    if "." in text and text[-1] in "0123456789.fF":
        return Builtin("float" if text[-1] in "fF" else "double")
    return NUMBER
