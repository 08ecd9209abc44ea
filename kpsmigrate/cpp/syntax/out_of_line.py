"""Qualified names that a statement defines or befriends, as in `int A::f() {`."""

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES, declarator_of, declarators_in
from kpsmigrate.cpp.syntax.heads import namespace_block
from kpsmigrate.cpp.syntax.names import FullName, Spelling, spelling_in
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import brackets_at, node_at, run_around

_NAME_NODES = ("qualified_identifier", "template_type", "nested_namespace_specifier")
_ANCHORS: Memo[int, int | None] = Memo()


def outermost_position(variant: Variant, position: int) -> int:
    """The position itself, or the bracket around it that stands directly in a namespace."""
    block = variant.block_at(position)
    namespace = namespace_block(variant, block)
    while block is not namespace and block.parent:
        position, block = block.open, block.parent
    while (opening := variant.enclosing(position)) > block.open:
        position = opening
    return position


def out_of_line_anchor(variant: Variant, position: int) -> int | None:
    """A place directly in the statement of a namespace around a position, if that may define an `A::f`."""
    known, position = variant.memos[_ANCHORS], outermost_position(variant, position)
    if position not in known:
        anchor, start = position, variant.statement_start(position)
        while start and variant.next_token(start)[0] == "catch":  # it belongs to the function before it
            anchor = max(variant.opening(start - 1), 0)
            start = variant.statement_start(anchor)
        known[position] = anchor if _may_define_qualified_name(variant, start) else None
    return known[position]


def _may_define_qualified_name(variant: Variant, start: int) -> bool:
    """False where the first `(` follows a plain name, as it does in most functions."""
    opening = variant.code.find("(", start)
    head = variant.code[start:opening] if opening >= 0 else variant.code[start:]
    if opening < 0 or "=" in head or "{" in head or ";" in head or head.count("<") != head.count(">"):
        return True
    name, at = variant.previous_token(opening)
    macros = variant.source.codebase.macros
    if name == head.strip() and variant.next_token(variant.closing(opening) + 1)[0] in (";", "{"):
        return False  # such as `REGISTER(a::b);`, which has no room for a declarator
    is_plain = is_identifier(name) and name not in macros and not macros.may_decorate(name)
    is_declarator = not _may_group_declarator(variant, opening) and "operator" not in head
    return not (is_plain and is_declarator) or variant.previous_token(at)[0] in ("::", "~")


def _may_group_declarator(variant: Variant, opening: int) -> bool:
    """As the first `(` does in `R (A::f)(R) {`, `R (*A::p)(R);` and `R (A::x) = {};`."""
    after = variant.next_token(variant.closing(opening) + 1)[0]
    return after in ("(", "[", "=") or variant.next_token(opening + 1)[0] in ("*", "&")


def may_be_defined_name(variant: Variant, position: int) -> bool:
    """Whether a place lies directly in a namespace, or in parentheses there that may group a declarator."""
    outermost = outermost_position(variant, position)
    if outermost == position:
        return True
    return (
        variant.code[outermost] == "("
        and variant.block_at(position) is variant.block_at(outermost)
        and _may_group_declarator(variant, outermost)
    )


def defined_name_at(variant: Variant, position: int) -> Node | None:
    """`A::f` in `int A::f() {` or `struct A::f {`, for a position directly in that or at its `{`."""
    run = run_around(variant, position)
    node = next((each for each in run.nodes if position < each.end), None)
    while node and node.type in (
        "template_declaration",
        "linkage_specification",
        "namespace_definition",
        "declaration_list",
    ):
        node = next(
            (
                each
                for each in node.children
                if position < each.end and each.type != "template_parameter_list"
            ),
            None,
        )
    names = [declarator.name for declarator in declarators_in(node)] if node else []
    if node and node.type in CLASSES and node.field("body"):
        names = node.fields("name")
    name = next((each for each in reversed(names) if each.start <= position), names[0] if names else None)
    return name if name and name.type == "qualified_identifier" else None


def friend_taking(variant: Variant, position: int) -> Node | None:
    """`A::f` in `friend void A::f(T);`, for a position among the parameters."""
    block = variant.block_at(position)
    if namespace_block(variant, block) is block or variant.code.find("friend", block.open, position) < 0:
        return None
    opening = variant.enclosing(position)
    if opening == block.open or "friend" not in variant.code[variant.statement_start(opening) : opening]:
        return None
    parameters = brackets_at(variant, opening)
    function = parameters and parameters.parent
    name = function.field("declarator") if function and function.type == "function_declarator" else None
    return name if name and name.type == "qualified_identifier" else None


def qualifier_of(name: Node) -> tuple[Spelling, int] | None:
    """`A::B` in `A::B::f`, and where its scope starts. The `T` of `A::f<T>` is outside that."""
    words: FullName = ()
    is_rooted = name.text.startswith("::")
    while name.type == "qualified_identifier" and (inner := name.field("name")):
        if scope := name.field("scope"):
            words += (spelling_in(scope) or Spelling(("",))).words
        name = inner
    start = name.end if name.field("arguments") else name.start
    return (Spelling(words, is_rooted), start) if words and all(words) else None


def is_defined_name(variant: Variant, position: int) -> bool:
    """Whether the qualified name that starts here is that of `int A::f() {` or `struct A::B {`."""
    if variant.macro or not may_be_defined_name(variant, position):
        return False
    name = node_at(variant, position)
    while name and not name.is_top and (holder := name.parent):
        if holder.type in (*CLASSES, "namespace_definition"):
            return holder.field("body") is not None and holder.field("name") == name
        if holder.start != position or holder.type not in _NAME_NODES:
            declarator = declarator_of(name) if name.type == "qualified_identifier" else None
            return declarator is not None and declarator.owner.type != "template_instantiation"
        name = holder
    return False
