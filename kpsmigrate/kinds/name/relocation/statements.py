"""The statements of a namespace, each with all the text that belongs to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import is_identifier, word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.syntax.declarators import CLASSES, declarator_of, declarators_in
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.name.reopening import end_of_comment

_FOR_NEXT_DECLARATION = re.compile(
    r"omp\s+declare\s+(?:simd|variant)|acc\s+routine|nv_exec_check_disable|hd_warning_disable"
)
_WRAPPERS = ("template_declaration", "linkage_specification", "friend_declaration")
_BESIDE_WRAPPED = ("template_parameter_list", "requires_clause", "string_literal")


class Statement(NamedTuple):
    variant: Variant
    node: Node | None  # None for the call of a macro, and for a plain deduction guide
    start: int  # at the first attribute macro, which the node lacks
    end: int  # after the semicolon

    @property
    def is_template(self) -> bool:
        """Also where it only holds one, such as a member template or a generic lambda."""
        return not word_set(self.variant.code[self.start : self.end]).isdisjoint(("template", "auto"))

    @property
    def with_comments(self) -> Span:
        """With those on the lines just above it, its directives, and the comment that ends its last line."""
        source = self.variant.source
        return _start_of_comments(source, self._first_directive()), end_of_comment(source, self.end)

    def _first_directive(self) -> int:
        """A pragma may apply to it, and an `#if` may hold that pragma or an attribute."""
        source, start = self.variant.source, self.start
        if not source.has_directive(gap := self.variant.previous_token(start)[1], start):
            return start
        arms = source.conditionals.at
        for line in reversed([each for each in source.directives if gap <= each.start < start]):
            is_own = line.keyword == "pragma" and _FOR_NEXT_DECLARATION.match(source.text, line.operand)
            if is_own or arms(start) != arms(self.end - 1):
                start = line.start
        return start

    @property
    def defined_class(self) -> Node | None:
        """The class or enum whose body it holds."""
        inner = self.node and unwrapped(self.node)
        specifier = inner.field("type") if inner and inner.type not in CLASSES else inner
        return specifier if specifier and specifier.type in CLASSES and specifier.field("body") else None

    @property
    def unscoped_enum(self) -> Block | None:
        """The body of one that it defines. Its enumerators belong to the namespace."""
        braces = self.defined_class and self.defined_class.field("body")
        body = braces and self.variant.block_at(braces.start + 1)
        return body if body and head_of(self.variant, body).leaks else None

    @property
    def names(self) -> list[Node]:
        """Those that it declares or defines, without enumerators."""
        if self.node is None:
            return []
        inner, specifier = unwrapped(self.node), self.defined_class
        is_of_class = inner.type == "template_instantiation" and not inner.field("declarator")
        own = (specifier or (is_of_class and inner.field("type")) or inner).field("name")
        return [*([own] if own else []), *(declarator.name for declarator in declarators_in(inner))]


def unwrapped(node: Node) -> Node:
    """A declaration without its `template <...>`, `extern "C"` and `friend`."""
    while node.type in _WRAPPERS:
        inner = [child for child in node.children if child.type not in _BESIDE_WRAPPED]
        if not inner:
            break
        node = inner[-1]
    return node


def statement_around(variant: Variant, position: int) -> Statement | None:
    """None where the parser cannot read it."""
    position = outermost_position(variant, position)
    word, start = variant.previous_token(position)
    if variant.code[position] == "(" and _makes_statements(variant, word):
        return Statement(variant, None, start, _after_semicolon(variant, variant.closing(position) + 1))
    if is_plain_guide(variant, position):
        return Statement(
            variant, None, start if word == "explicit" else position, variant.code.find(";", position) + 1
        )
    node = node_at(variant, position)
    if node is None or not node.run.is_readable:
        return None
    while not node.is_top and (parent := node.parent) and parent.type != "declaration_list":
        node = parent
    holder = None if node.is_top else node.parent
    siblings = holder.children if holder else node.run.nodes
    earlier = (sibling.end for sibling in siblings if sibling.end <= node.start)
    start = max(earlier, default=holder.start + 1 if holder else node.run.start)
    return Statement(
        variant, node, _own_start(variant, start, node.start), _after_semicolon(variant, node.end)
    )


def is_plain_guide(variant: Variant, position: int) -> bool:
    """For the first word of `T(int) -> T<long>;`, which the grammar only knows after `template <...>`."""
    word, _ = variant.next_token(position)
    bracket, opening = variant.next_token(position + len(word))
    arrow, at = variant.next_token(variant.closing(opening) + 1) if bracket == "(" else ("", 0)
    is_first = variant.code[variant.statement_start(position) : position].strip() in ("", "explicit")
    return is_first and arrow == "->" and variant.next_token(at + len(arrow))[0] == word


def _after_semicolon(variant: Variant, end: int) -> int:
    following, at = variant.next_token(end)
    return at + 1 if following == ";" and not variant.source.has_directive(end, at) else end


def _own_start(variant: Variant, position: int, limit: int) -> int:
    """Of the macros that the parser was not shown, some are statements of their own."""
    while True:
        token, start = variant.next_token(position)
        position = start + len(token)
        if start >= limit:
            return limit
        if is_identifier(token):
            bracket, opening = variant.next_token(position)
            position = variant.closing(opening) + 1 if bracket == "(" and opening < limit else position
        if token != ";" and not _stands_alone(variant, token, position):
            return start


def _stands_alone(variant: Variant, word: str, end: int) -> bool:
    source, following = variant.source, variant.next_token(end)[1]
    is_apart = source.text.count("\n", end, following) > 1 and not source.has_directive(end, following)
    return is_apart or _makes_statements(variant, word)


def _makes_statements(variant: Variant, word: str) -> bool:
    macros = variant.source.codebase.macros.definitions(word)
    return any(macro.body.code.rstrip().endswith((";", "}")) for macro in macros)


def _start_of_comments(source: SourceFile, start: int) -> int:
    text = source.text
    while True:
        line = text.rfind("\n", 0, start) + 1
        above = text.rfind("\n", 0, max(line - 1, 0)) + 1
        last = above + len(text[above:start].rstrip()) - 1
        comment = source.comment_at(last) if last >= above else None
        if not comment or text[text.rfind("\n", 0, comment[0]) + 1 : comment[0]].strip():
            return start
        start = comment[0]


def is_in_defined_name(word: Node) -> bool:
    """As `T` is in `int a::T::f() {`, `struct T::Inner {` and `template class T<int>;`."""
    name = word
    while not name.is_top and (parent := name.parent):
        if parent.type in CLASSES:
            holder = None if parent.is_top else parent.parent
            is_alone = holder is None or (
                holder.type in ("template_declaration", "template_instantiation")
                and not holder.field("declarator")
            )
            return parent.field("name") == name and (is_alone or parent.field("body") is not None)
        if parent.type not in ("qualified_identifier", "template_type", "template_function"):
            break
        name = parent
    return declarator_of(name) is not None


def enumerators_of(declared: Declaration) -> Iterator[str]:
    variant, statement = declared.variant, statement_around(declared.variant, declared.position)
    if statement and (body := statement.unscoped_enum):
        yield from (each.name for each in namespace_members(variant, body) if each.kind is Kind.CONSTANT)
