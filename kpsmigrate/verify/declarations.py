"""A source file cut into its functions, other declarations and directives.

The cuts only say which changes count as covered. No comparison of code depends on them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.codebase import lone_source
from kpsmigrate.cpp.preprocess.directives import macro_name
from kpsmigrate.cpp.preprocess.lexer import lex_directive, word_set, words_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES, Declarator, declarators_in, last_word
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.statements import statements_between, without_prefixes

_WITHOUT_CODE = ("static_assert_declaration", "template_instantiation", "access_specifier")
_LAYOUT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//.*|/\*(?s:.*?)\*/|\s+|\\(?=\r?\n)""")


class Kind(Enum):
    FUNCTION = auto()  # is covered by the instructions made from it
    NAMED = auto()  # a type, constant or macro: may leave none, and is covered through what uses it
    INERT = auto()  # a prototype, an include or the like: holds no code, so its arm speaks for it


class Declaration(NamedTuple):
    kind: Kind
    span: Span
    line: int
    column: int
    last_line: int
    names: tuple[str, ...]  # by which other code uses it
    words: frozenset[str]
    identity: tuple[str, ...]  # the scopes around it and its own text, without layout


def without_layout(text: str) -> str:
    return _LAYOUT.sub(r"\1", text)


@lru_cache(maxsize=4096)
def read_declarations(data: bytes) -> list[Declaration]:
    return _Reader(lone_source(data)).read()


class _Reader:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source.text))]
        self._scopes: list[tuple[str, tuple[str, ...]]] = []  # each head, and the name if it is a class's

    def read(self) -> list[Declaration]:
        variants = self._source.variants or [Variant(self._source, self._source.code)]
        statements = (each for variant in variants for each in self._in_block(variant, variant.block_at(0)))
        return [*self._directives(), *sorted(set(statements), key=lambda each: (each.span, each.identity))]

    def _directives(self) -> Iterator[Declaration]:
        text = self._source.text
        for directive in self._source.directives:
            span = directive.start, directive.end
            code = lex_directive(text[directive.operand : directive.end]).code
            if directive.keyword == "define":
                yield self._declaration(Kind.NAMED, span, (macro_name(text, directive),), code)
            else:
                yield self._declaration(Kind.INERT, span, (), code)

    def _in_block(self, variant: Variant, block: Block) -> Iterator[Declaration]:
        for (start, end), statement in statements_between(variant, block.open + 1, block.close):
            if variant.code[start] == ":":  # after `public`
                start = variant.next_token(start + 1)[1]
            brace = variant.code.find("{", start, end)
            body = variant.block_at(brace + 1) if brace >= 0 else None
            if body and head_of(variant, body).kind in (BlockKind.NAMESPACE, BlockKind.CLASS):
                yield from self._scope(variant, body, (start, end))
            elif start < end:
                kind, names = self._classify(statement, variant.code[start:end])
                yield self._declaration(kind, (start, end), names)

    def _scope(self, variant: Variant, body: Block, span: Span) -> Iterator[Declaration]:
        head = head_of(variant, body)
        names = tuple(name.text for name in head.names[-1:] if head.kind is BlockKind.CLASS)
        if names or variant.code[span[0] : max(head.start, 0)].strip():
            yield self._declaration(Kind.NAMED, (span[0], body.open + 1), names)
        self._scopes.append((without_layout(variant.code[span[0] : body.open]), names))
        yield from self._in_block(variant, body)
        self._scopes.pop()
        if declared := _names(variant.code[body.close + 1 : span[1]]):
            after = variant.next_token(body.close + 1)[1], span[1]
            yield self._declaration(Kind.NAMED, after, declared + self._class_name)

    @property
    def _class_name(self) -> tuple[str, ...]:
        return self._scopes[-1][1] if self._scopes else ()

    def _classify(self, statement: Node | None, code: str) -> tuple[Kind, tuple[str, ...]]:
        if statement is None:
            return (Kind.FUNCTION, ()) if code.endswith("}") else (Kind.NAMED, _names(code))
        node = without_prefixes(statement)
        declarators = list(declarators_in(node))
        names = tuple(last_word(each.name).text.lstrip("~") for each in declarators)
        is_directive = node.type == "using_declaration" and "namespace" in word_set(code)
        if node.type in _WITHOUT_CODE or is_directive or code.startswith(("asm", "__asm")):
            return Kind.INERT, ()
        if node.type in CLASSES and not node.field("body"):
            return Kind.INERT, _names(node.text)[-1:]
        if declarators and (code.endswith("}") or _has_body(declarators[0])):
            # What is evaluated while compiling leaves no instructions.
            is_constant = not declarators[0].specifiers.isdisjoint(("constexpr", "consteval"))
            return Kind.NAMED if is_constant else Kind.FUNCTION, names
        if declarators and declarators[0].function and (declarators[0].type or self._class_name):
            return Kind.NAMED if _has_default(declarators[0]) else Kind.INERT, names
        if name := node.field("name") if node.type == "alias_declaration" else None:
            return Kind.NAMED, (name.text,)
        if not declarators or not declarators[0].type or "enum" in word_set(code):
            return (Kind.FUNCTION, ()) if code.endswith("}") else (Kind.NAMED, _names(code))
        # A field that nothing names still takes room in its class.
        is_field = node.type == "field_declaration" and "static" not in declarators[0].specifiers
        return Kind.NAMED, names + self._class_name if is_field else names

    def _declaration(self, kind: Kind, span: Span, names: tuple[str, ...], code: str = "") -> Declaration:
        start, end = span
        line, last_line = (bisect_right(self._line_starts, offset) for offset in (start, end - 1))
        return Declaration(
            kind,
            span,
            line,
            start - self._line_starts[line - 1] + 1,
            last_line,
            names,
            frozenset(word_set(code or self._source.code[start:end])),
            (*(head for head, _ in self._scopes), without_layout(self._source.text[start:end])),
        )


def _has_body(declarator: Declarator) -> bool:
    """As a function has, and a variable that holds a lambda which is not called at once."""
    value, owner = declarator.value, declarator.owner
    is_definition = owner.type == "function_definition" and owner.text.endswith("}")
    return is_definition or (value is not None and value.type == "lambda_expression")


def _has_default(declarator: Declarator) -> bool:
    parameters = declarator.function and declarator.function.field("parameters")
    return parameters is not None and parameters.child("optional_parameter_declaration") is not None


def _names(code: str) -> tuple[str, ...]:
    return tuple(word.text for word in words_in(code, 0, len(code)))
