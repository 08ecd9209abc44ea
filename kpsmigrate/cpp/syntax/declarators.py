"""Declarators: which names a declaration declares, and what stands around each."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, is_identifier, is_word
from kpsmigrate.cpp.preprocess.open_macros import token_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.nodes import Node

CLASSES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")
TYPE_PARAMETERS = (
    "type_parameter_declaration",
    "optional_type_parameter_declaration",
    "variadic_type_parameter_declaration",
)
OWNERS = frozenset(
    (
        *PARAMETERS,
        "declaration",
        "field_declaration",
        "function_definition",
        "type_definition",
        "for_range_loop",
        "template_instantiation",
    )
)
# These have no field for the declarator inside them.
_PLAIN_LAYERS = frozenset(
    (
        "reference_declarator",
        "parenthesized_declarator",
        "variadic_declarator",
        "attributed_declarator",
        "structured_binding_declarator",
    )
)
_LAYERS = _PLAIN_LAYERS | {
    "init_declarator",
    "pointer_declarator",
    "pointer_type_declarator",
    "array_declarator",
    "function_declarator",
}
_NAME_PARTS = (
    "qualified_identifier",
    "template_function",
    "template_type",
    "template_method",
    "dependent_name",
)
_TRANSPARENT = ("parenthesized_declarator", "attributed_declarator", "variadic_declarator", "init_declarator")
_BEFORE_NAME = frozenset(("*", "&", "&&", ">", ",", ")", "}", "]", "...", "[", "{", "("))
_AFTER_NAME = frozenset((";", ",", ")", "=", "(", "[", "{", ":", ">", "]", "<", "}", "...", "asm", ""))
_ENDS_TYPE = frozenset(("*", "&", "auto", "bool", "char", "double", "float", "int", "void"))
_BEFORE_OPERAND = frozenset(("return", "new", "delete", "throw", "case", "goto", "sizeof", "else", "do"))


class Declarator(NamedTuple):
    """In `const int *a[2], b;`, `a` has the layers `[2]` and `*`, and the whole is its owner."""

    name: Node  # with its qualifier and template arguments
    layers: list[Node]  # from the name outward
    owner: Node
    type: Node | None  # None for a constructor, a destructor and a conversion

    @property
    def function(self) -> Node | None:
        """Its function declarator, if it declares a function and not a pointer to one."""
        first = next((layer for layer in self.layers if layer.type not in _TRANSPARENT), None)
        return first if first and first.type == "function_declarator" else None

    @property
    def value(self) -> Node | None:
        """Its initialiser or default."""
        outermost = self.layers[-1] if self.layers else self.name
        if outermost.type == "init_declarator":
            return outermost.field("value")
        values = (*self.owner.fields("value"), *self.owner.fields("default_value"))
        later = [each.start for each in self.owner.fields("declarator") if each.start > outermost.start]
        return next((v for v in values if outermost.end <= v.start < min(later, default=v.end)), None)

    @property
    def specifiers(self) -> set[str]:
        """Such as `static`, `const` and `virtual`. They are those of the whole declaration."""
        return {part.text for part in self.owner.parts if part.text in KEYWORDS or part.text.startswith("__")}

    def has_layer(self, *types: str) -> bool:
        return any(layer.type in types for layer in self.layers)


def whole_name(node: Node) -> Node:
    """`a::b<T>`, from `b`."""
    while (parent := node.parent) and parent.type in _NAME_PARTS and last_part(parent) == node:
        node = parent
    return node


def last_part(name: Node) -> Node | None:
    """One step into a qualified name, or into a name with template arguments."""
    if name.type not in _NAME_PARTS:
        return None
    return name.children[-1] if name.type == "dependent_name" else name.field("name")


def last_word(name: Node) -> Node:
    """`b`, from `a::b<T>`."""
    while inner := last_part(name):
        name = inner
    return name


def declarator_of(word: Node) -> Declarator | None:
    """None unless a word is the name that a declarator declares."""
    node = name = whole_name(word)
    layers: list[Node] = []
    while not node.is_top and (parent := node.parent):
        if parent.type not in _PLAIN_LAYERS and not parent.has("declarator", node):
            break
        if parent.type in OWNERS:
            return Declarator(name, layers, parent, parent.field("type"))
        if parent.type not in _LAYERS:
            break
        layers.append(node := parent)
    return None


def declarators_in(owner: Node) -> Iterator[Declarator]:
    """Those that have a name."""
    pending: list[tuple[Node, list[Node]]] = [(each, []) for each in reversed(owner.fields("declarator"))]
    while pending:
        node, layers = pending.pop()
        if node.type in _LAYERS:
            inner = node.children if node.type in _PLAIN_LAYERS else node.fields("declarator")
            pending += ((each, [node, *layers]) for each in reversed(inner))
        elif not node.type.startswith(("abstract_", "attribute_", "ms_")):
            yield Declarator(node, layers, owner, owner.field("type"))


def may_be_declared(variant: Variant, position: int, word: str) -> bool:
    """Rules out most words by the tokens beside them, so that few statements are parsed."""
    before, before_at = variant.previous_token(position)
    after, after_at = variant.next_token(position + len(word))
    if after not in _AFTER_NAME and not (is_word(after) and _may_follow_name(variant, before, after)):
        return False
    if after == "<" and "template" not in variant.code[variant.statement_start(position) : position]:
        return False
    if before in ("module", "import"):
        return variant.previous_token(before_at)[0] not in ("", ";", "export")
    if before not in _BEFORE_NAME:
        return is_word(before) and before not in _BEFORE_OPERAND
    if before == "[":  # `a[i]` is neither a structured binding nor a capture
        subscripted = variant.previous_token(before_at)[0]
        return not is_identifier(subscripted) or subscripted in variant.source.codebase.macros
    if before == "(":
        return after == ")" and _may_hold_declarator(variant, before_at, after_at)
    if before in ("*", "&"):
        earlier, at = variant.previous_token(before_at)
        return earlier not in ("=", "return") and not (
            earlier in ("(", ",") and _is_operand(variant, at, after_at)
        )
    return not (before == "," and _is_operand(variant, before_at, after_at))


def _may_follow_name(variant: Variant, before: str, word: str) -> bool:
    """In `int a hidden;` the last word can only be a macro, however it is spelled and wherever defined."""
    macros = variant.source.codebase.macros
    may_be_macro = before in _ENDS_TYPE or word in macros or macros.may_decorate(word)
    return word == "final" or (is_identifier(word) and may_be_macro)


def _may_hold_declarator(variant: Variant, opening: int, close: int) -> bool:
    """As in `T (x);` and `int (max)(int a)`."""
    callee, at = variant.previous_token(opening)
    if variant.source.codebase.macros.has_wrapper({callee}):
        return True
    if variant.next_token(close + 1)[0] not in (";", "=", "(", "[", "{") or callee in (
        "if",
        "while",
        "switch",
    ):
        return False
    earlier, at = variant.previous_token(at)
    while earlier == "::" and is_identifier((qualifier := variant.previous_token(at))[0]):
        earlier, at = variant.previous_token(qualifier[1])
    return earlier not in (".", "->", "=", "return", "<", "(", "!")


def _is_operand(variant: Variant, mark: int, after: int) -> bool:
    """Whether a word that starts an item of a list in parentheses is no declarator, as in `f(a, &b)`."""
    opening = variant.enclosing(mark + 1)
    if opening < 0 or variant.code[opening] != "(":
        return False
    if mark == opening:
        return variant.next_token(variant.closing(opening) + 1)[0] not in ("(", "[", "=")
    return variant.code[after] == ")" or token_before(variant, opening)[0] not in ("for", "if", "switch")
