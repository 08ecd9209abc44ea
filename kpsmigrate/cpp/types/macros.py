"""Reading a macro's body as one of its uses would have it, with no text being expanded."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.heads import callee_before
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.skeleton import inner_blocks
from kpsmigrate.cpp.syntax.tree import parse_fragment
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Expansion
from kpsmigrate.cpp.types.standard import described_macros, is_described_header

_POSTFIX = frozenset(
    f"{sort}_expression"
    for sort in ("call", "field", "subscript", "parenthesized", "compound_literal", "lambda")
)
_FRAGMENTS: Memo[tuple[Span, bool], Node | None] = Memo()
_USES: Memo[Block, list[tuple[int, str]]] = Memo()


def expansions_at(variant: Variant, position: int, word: str, bound: Bound) -> list[Expansion]:
    """One for each definition that a word may have as a macro."""
    table = variant.source.codebase.macros
    if variant.macro and variant.macro.has_parameter(word):  # as the `X` of `#define COLOURS(X) X(Red)`
        name, (user, at) = given_name(variant, word, bound), outermost_use(variant, position, bound)
        if user.macro and user.macro.has_parameter(name):
            return []
        given = table.definitions(name) if user.macro else table.active(name, user.source, at)
        return [
            Expansion(each, variant, position, bound)
            for each in given
            if each.parameters and not _is_being_expanded(each, variant, bound)
        ]
    macros = table.active(word, variant.source, variant.base + position) if table.count(word) else []
    if all(is_described_header(each.source.path) for each in macros):
        macros = described_macros(word) or macros
    is_called = bool(macros) and variant.next_token(position + len(word))[0] == "("
    if is_called:
        macros = [each for macro in macros for each in _past_alias(macro)]
    return [
        Expansion(macro, variant, position, bound)
        for macro in macros
        if (is_called or macro.parameters is None) and not _is_being_expanded(macro, variant, bound)
    ]


def outermost_use(variant: Variant, position: int, bound: Bound) -> tuple[Variant, int]:
    """Where the expansion that a place is read in starts."""
    use = bound.expansion_of(variant)
    return outermost_use(use.variant, use.position, use.setting) if use else (variant, position)


def _past_alias(macro: Macro) -> list[Macro]:
    """After `#define ALIAS GET`, `ALIAS(x)` is a use of the macro `GET`."""
    named = (
        macro.source.codebase.macros.definitions(macro.body.code.strip()) if macro.parameters is None else []
    )
    return [each for each in named if each.parameters is not None] or [macro]


def is_loose_operand(text: Node, variant: Variant, end: int) -> bool:
    """Whether the token at `end` takes only a part of what a macro puts before it, as in `*p.m`."""
    return (
        text.type.endswith("_expression")
        and text.type not in _POSTFIX
        and variant.next_token(end)[0] in (".", "->", "[", "(")
    )


def given_name(variant: Variant, word: str, bound: Bound) -> str:
    """What a macro's parameter stands for."""
    use = bound.expansion_of(variant)
    span = argument_span(use, word) if use and use.macro.has_parameter(word) else None
    return (
        given_name(use.variant, use.variant.code[slice(*span)].strip(), use.setting) if use and span else word
    )


def pasted_word(body: Variant, chain: str, bound: Bound) -> str:
    return "".join(given_name(body, each.strip(), bound) for each in chain.split("##"))


def heading_macros(variant: Variant, block: Block, bound: Bound) -> list[Expansion]:
    """The macro that a block follows, as in `TEST_F(Fixture, Name) {`."""
    word, position = callee_before(variant, block)
    return expansions_at(variant, position, word, bound) if word else []


def _is_being_expanded(macro: Macro, variant: Variant, bound: Bound) -> bool:
    outer = bound.expansion_of(variant)
    is_own = variant.macro is not None and variant.macro.name == macro.name
    return is_own or (outer is not None and _is_being_expanded(macro, outer.variant, outer.setting))


def expansions_of(body: Variant, bound: Bound) -> list[Expansion]:
    """The use of a macro that is being read, or else all of them."""
    if expansion := bound.expansion_of(body):
        return [expansion]
    assert body.macro
    uses = body.source.codebase.expansions.direct_sites(body.macro)
    return [Expansion(body.macro, variant, position, UNBOUND) for variant, position in uses]


def inside(expansion: Expansion) -> Bound:
    return Bound(expansion.setting.arguments, expansion)


def argument_span(expansion: Expansion, parameter: str) -> Span | None:
    macro, variant, position, _ = expansion
    spans = argument_spans(variant, variant.next_token(position + len(variant.next_token(position)[0]))[1])
    own = [span for number, span in enumerate(spans) if macro.parameter_for(number) == parameter]
    return (own[0][0], own[-1][1]) if own else None


def fragment(variant: Variant, span: Span | None, as_type: bool) -> Node | None:
    """A macro's body or argument, if that is one expression or type."""
    if span is None:
        return None
    known = variant.memos[_FRAGMENTS]
    if (span, as_type) not in known:
        settings = (Setting.TYPE, Setting.ARGUMENTS) if as_type else (Setting.ARGUMENTS, Setting.TYPE)
        run = parse_fragment(variant, span, *settings)
        nodes = run.nodes if run.is_readable else []
        known[span, as_type] = nodes[0] if len(nodes) == 1 else None
    return known[span, as_type]


def macro_uses(variant: Variant, block: Block) -> list[tuple[int, str]]:
    """The words that stand directly in a block and may be macros."""
    known = variant.memos[_USES]
    if block not in known:
        count = variant.source.codebase.macros.count
        words = (word for span in _between_blocks(variant, block) for word in words_in(variant.code, *span))
        known[block] = [
            (at, word)
            for at, word in words
            if (count(word) or described_macros(word) or _is_called_parameter(variant, at, word))
            and variant.enclosing(at) == block.open
        ]
    return known[block]


def bodies_in(variant: Variant, block: Block, bound: Bound) -> Iterator[tuple[Variant, Block, Bound]]:
    """A block, and the bodies of the macros that put their code directly in it."""
    yield variant, block, bound
    for position, name in macro_uses(variant, block):
        for use in expansions_at(variant, position, name, bound):
            yield from bodies_in(use.macro.body, use.macro.body.block_at(0), inside(use))


def _is_called_parameter(variant: Variant, position: int, word: str) -> bool:
    macro = variant.macro
    return (
        macro is not None and macro.has_parameter(word) and variant.next_token(position + len(word))[0] == "("
    )


def _between_blocks(variant: Variant, block: Block) -> Iterator[Span]:
    start = block.open + 1
    for inner in inner_blocks(variant, start, block.close):
        yield start, inner.open
        start = inner.close
    yield start, block.close
