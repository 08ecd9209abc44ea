"""The way into the syntax tree of a variant. Each run of statements is parsed when first asked for, once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import tree_sitter

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.ambiguities import repairs_for
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Parse, Setting, parse_span
from kpsmigrate.cpp.syntax.partial_macros import has_class_key_macro
from kpsmigrate.cpp.syntax.skeleton import (
    CLASS_KEYS,
    has_statements,
    list_items,
    run_at,
    runs_in,
    statement_block,
)

_LONG_RUN = 5000  # characters
_HEAD_WORDS = CLASS_KEYS | {"namespace", "extern", "requires"}
_IN_FILE = (Setting.NAMESPACE, Setting.CLASS, Setting.LIST)  # a file may be included anywhere
_IN_MACRO = (Setting.FUNCTION, Setting.CLASS, Setting.LIST, Setting.PARAMETERS, Setting.TYPE)
_IN_ARGUMENT = (Setting.ARGUMENTS, Setting.TYPE, Setting.PARAMETERS, Setting.FUNCTION)
_STATEMENTS = (Setting.FUNCTION, Setting.CLASS)
_INSIDE = {
    "declaration_list": Setting.NAMESPACE,
    "field_declaration_list": Setting.CLASS,
    "enumerator_list": Setting.ENUM,
    "initializer_list": Setting.LIST,
    "compound_statement": Setting.FUNCTION,
    "requirement_seq": Setting.REQUIREMENTS,
    "argument_list": Setting.ARGUMENTS,
    "parameter_list": Setting.PARAMETERS,
}


class Run:
    """The parse of one or more statements of a block, or of what a pair of brackets holds."""

    __slots__ = ("_last_found", "end", "opening", "parse", "start", "variant")

    def __init__(self, variant: Variant, span: Span, opening: int, parse: Parse) -> None:
        self.variant = variant
        self.start, self.end = span
        self.opening = opening  # the bracket around it, or -1
        self.parse = parse
        self._last_found: Node | None = None

    @property
    def setting(self) -> Setting:
        return self.parse.setting

    @property
    def is_readable(self) -> bool:
        return not self.parse.flaws

    @property
    def nodes(self) -> list[Node]:
        """Those at its top."""
        root, size = self.parse.root, len(self.setting.value[0])
        bracket = root.descendant_for_byte_range(size - 1, size) if size else None
        holder = (bracket.parent if bracket else None) or root
        nodes = (Node(self, raw) for raw in holder.named_children if raw.end_byte > size)
        return [node for node in nodes if node.start < node.end]

    @property
    def outer(self) -> Node | None:
        """The node of the brackets around it."""
        return brackets_at(self.variant, self.opening) if self.opening >= 0 else None

    def is_surrounding(self, raw: tree_sitter.Node | None) -> bool:
        """Whether a node of tree-sitter's belongs to the setting, and not to the code."""
        return raw is None or raw.start_byte < len(self.setting.value[0]) or raw.type == "translation_unit"

    def node_at(self, position: int) -> Node | None:
        """The token at a position. None for one that was blanked."""
        at = self.parse.offsets.forward(position)
        if self.end - self.start > _LONG_RUN:  # going on from the last answer keeps a deep tree linear
            start = self._last_found or next((node for node in self.nodes if position < node.end), None)
            if found := start and start.token_nearby(at):
                self._last_found = found
                return found
            self._last_found = None
        raw = self.parse.root.descendant_for_byte_range(at, at + 1)
        is_token = raw is not None and raw.child_count == 0 and not self.is_surrounding(raw)
        return Node(self, raw) if raw and is_token else None

    def inside(self, opening: int) -> list[Run]:
        """What one of its hidden brackets holds."""
        variant = self.variant
        if variant.code[opening] == "{" and has_statements(variant, block := variant.block_at(opening + 1)):
            return list(runs_of(variant, block))
        known = variant.memos[_INNER]
        if opening not in known:
            known[opening] = self._parse_inside(opening)
        return known[opening]

    def _parse_inside(self, opening: int) -> list[Run]:
        variant, span = self.variant, (opening + 1, self.parse.hidden[opening])
        bracket = self.node_at(opening)
        holder = bracket and bracket.parent
        callee, macros = variant.previous_token(opening)[0], variant.source.codebase.macros
        is_block = variant.code[opening] == "{"
        settings: Sequence[Setting] = _IN_ARGUMENT
        if holder and (
            is_block or not (callee == "typeid" or callee in macros or macros.may_decorate(callee))
        ):
            settings = (_INSIDE[holder.type],) if holder.type in _INSIDE else settings
            whole = _run(variant, span, opening, (*settings, *(_IN_MACRO if is_block else ())))
            if whole.is_readable or is_block:
                return [whole]
        return [
            _run(
                variant, each, opening, _STATEMENTS if variant.previous_token(each[1])[0] == ";" else settings
            )
            for each in list_items(variant, opening)
        ]


_REPAIRED: Memo[Span, Run] = Memo()
_UNREPAIRED: Memo[Span, Run] = Memo()
_FLAWED: Memo[Span, Run] = Memo()
_INNER: Memo[int, list[Run]] = Memo()
_SETTINGS: Memo[Block, Setting] = Memo()


def node_at(variant: Variant, position: int) -> Node | None:
    """The token at a position, with the way up the tree. None for a macro that was blanked."""
    return run_around(variant, position).node_at(position)


def brackets_at(variant: Variant, position: int) -> Node | None:
    """The node that a bracket opens or closes, such as an argument list or a class body."""
    bracket = node_at(variant, position)
    return bracket and bracket.parent


def run_around(variant: Variant, position: int) -> Run:
    block = statement_block(variant, position)
    span = run_at(variant, block, position)
    run = variant.memos[_REPAIRED].get(span) or _run(
        variant, span, block.open, _settings(variant, block, span)
    )
    while hidden := [start for start, end in run.parse.hidden.items() if start < position < end]:
        inner = next((each for each in run.inside(hidden[0]) if each.start <= position < each.end), None)
        if inner is None:
            break
        run = inner
    return run


def runs_of(variant: Variant, block: Block) -> Iterator[Run]:
    """All of a block that has statements, or of the variant's root block."""
    return (
        _run(variant, span, block.open, _settings(variant, block, span)) for span in runs_in(variant, block)
    )


def has_flaws(variant: Variant) -> bool:
    """Whether a statement that has been asked for so far cannot be parsed."""
    return bool(variant.memos[_FLAWED])


def parse_fragment(variant: Variant, span: Span, *settings: Setting) -> Run:
    """A span by itself, in the first of the settings that fits. It has nothing around it."""
    return Run(variant, span, -1, parse_span(variant, span, settings))


def parse_whole(variant: Variant, *settings: Setting) -> Run:
    """A variant that is one piece of code with nothing around it, such as a pattern."""
    return _run(variant, (0, len(variant.code)), -1, settings)


def body_of(variant: Variant, block: Block) -> Node | None:
    """The node of a block whose head has a keyword such as `namespace` or `class`. Others are code."""
    if head := variant.macro_heads.get(block.open):
        variant = Variant(variant.source, head + "{}")
        return _unrepaired_brackets(variant, len(head))
    words = word_set(variant.code[variant.statement_start(block.open) : block.open])
    has_keyword = not words.isdisjoint(_HEAD_WORDS) or has_class_key_macro(variant, words)
    return _unrepaired_brackets(variant, block.open) if has_keyword else None


def _unrepaired_brackets(variant: Variant, position: int) -> Node | None:
    """Repairs ask lookup, which asks what blocks are. No repair changes that."""
    run = unrepaired_around(variant, position)
    bracket = run.node_at(position) or node_at(variant, position)
    return bracket and bracket.parent


def unrepaired_around(variant: Variant, position: int) -> Run:
    block = statement_block(variant, position)
    span = run_at(variant, block, position)
    known = variant.memos[_UNREPAIRED]
    return known.get(span) or _unrepaired(variant, span, block.open, _settings(variant, block, span))


def _unrepaired(variant: Variant, span: Span, opening: int, settings: Sequence[Setting]) -> Run:
    known = variant.memos[_UNREPAIRED]
    if span not in known:
        known[span] = Run(variant, span, opening, parse_span(variant, span, settings))
        if not known[span].is_readable:
            variant.memos[_FLAWED][span] = known[span]
    return known[span]


def _run(variant: Variant, span: Span, opening: int, settings: Sequence[Setting]) -> Run:
    known = variant.memos[_REPAIRED]
    if span not in known:
        known[span] = run = _unrepaired(variant, span, opening, settings)  # lookup may come back here
        if repairs := repairs_for(run, partial(unrepaired_around, variant)):
            repaired = parse_span(variant, span, settings, repairs)
            if not repaired.flaws:
                known[span] = Run(variant, span, opening, repaired)
    return known[span]


def _settings(variant: Variant, block: Block, span: Span) -> Sequence[Setting]:
    if block.parent is None:
        return _IN_MACRO if variant.macro else _IN_FILE
    known = variant.memos[_SETTINGS]
    if block not in known:
        known[block] = _setting_of(variant, block)
    if known[block] is not Setting.FUNCTION or variant.previous_token(span[1])[0] == ";":
        return (known[block],)
    # A list has statements only in its lambdas.
    is_list = variant.previous_token(block.open)[0] in ("=", "(", ",", "return")
    return (Setting.LIST, Setting.FUNCTION) if is_list else (Setting.FUNCTION, Setting.LIST)


def _setting_of(variant: Variant, block: Block) -> Setting:
    name, at = variant.previous_token(block.open)
    if "namespace" in (name, variant.previous_token(at)[0]):
        return Setting.NAMESPACE
    body = body_of(variant, block)
    is_code = body is None or body.type == "initializer_list"
    return _INSIDE.get(body.type, Setting.FUNCTION) if body and not is_code else Setting.FUNCTION
