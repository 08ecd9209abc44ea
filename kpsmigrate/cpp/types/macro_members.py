"""Members that a macro declares in a class, under a word of its body or of its arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at, declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Call, call_around
from kpsmigrate.cpp.semantics.pasting import may_be_pasted
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_block
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.macros import (
    argument_span,
    bodies_in,
    expansions_at,
    inside,
    macro_uses,
    pasted_word,
    words_from,
)
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Expansion
from kpsmigrate.cpp.types.standard import described_macros
from kpsmigrate.workspace.tree import is_header

_TYPE_KEYS = CLASS_KEYS | {"typedef", "using", "namespace"}
_GLOBALS: Memo[str, list[tuple[Variant, Call]]] = Memo()
_MAY_BE_TYPE: Memo[str, bool] = Memo()
_PASTED: Memo[Block, dict[str, list[tuple[Declarator, Bound]]]] = Memo()
_ARGUMENTS: Memo[int, set[str]] = Memo()


def declared_by_macros(
    variant: Variant, block: Block, word: str, bound: Bound, spellings: frozenset[str] = frozenset()
) -> Iterator[tuple[Declaration, Bound]]:
    """Each is declared in a macro's body. `spellings` are the parameters that stand for the word."""
    table, words = variant.source.codebase.macros, {word, *spellings}
    for position, name in macro_uses(variant, block):
        if words & arguments_at(variant, position, name) or word in words_from(table, name):
            for use in expansions_at(variant, position, name, bound):
                yield from declared_by(use, word, spellings)


def pasted_members(variant: Variant, block: Block) -> dict[str, list[tuple[Declarator, Bound]]]:
    """Those that macros declare in a class under names such as `get_##name`."""
    known = variant.memos[_PASTED]
    if block not in known:
        known[block] = defaultdict(list)
        for body, root, bound in bodies_in(variant, block, UNBOUND):
            for at in (match.start() for match in re.finditer("##", body.code) if body is not variant):
                name = node_at(body, at) if body.block_at(at) is root and body.enclosing(at) < 0 else None
                if name and (declarator := declarator_of(name)):
                    known[block][pasted_word(body, name.text, bound)].append((declarator, bound))
    return known[block]


def globals_by_macros(variant: Variant, position: int, word: str) -> list[tuple[Declaration, Bound]]:
    """What macros in the files in sight declare in a namespace, under a word that they are given."""
    uses = (
        use
        for place, call in _given(variant, position, word)
        for use in expansions_at(place, call.position, call.name, UNBOUND)
    )
    return [each for use in uses for each in declared_by(use, word)]


def may_be_type_by_macro(variant: Variant, word: str) -> bool:
    """Whether a macro may declare a type or namespace of that name, in some way that is not followed."""
    known = variant.memos[_MAY_BE_TYPE]
    if word not in known:
        code, table = variant.source.codebase, variant.source.codebase.macros
        callees = {call.name for _, call in _given(variant, len(variant.code), word)}
        own = (each for macro in table.mentioning(word) for each in declarations_of(macro.body, word).all)
        known[word] = (
            any(_may_declare_type(table, name) for name in callees)
            or any(word in word_set(head) for head in variant.macro_heads.values())
            or any(each.kind not in VALUES for each in own)
            or may_be_pasted(code, word, code.files)
        )
    return known[word]


def _may_declare_type(table: MacroTable, name: str) -> bool:
    if name in table:
        return not _TYPE_KEYS.isdisjoint(words_from(table, name))
    return table.may_decorate(name) and not described_macros(name)


def _given(variant: Variant, position: int, word: str) -> list[tuple[Variant, Call]]:
    """The calls in sight that stand in a namespace and have a word as an argument."""
    code, source = variant.source.codebase, variant.source
    known = code.memos[_GLOBALS]
    if word not in known:
        holders = code.files_holding(word, code.headers)
        sources = (code.source_file(path) for path in holders if _is_argument(code.tree.read(path), word))
        known[word] = [each for header in sources for each in _given_in(header, word)]
    own = [] if is_header(source.path) else list(_given_in(source, word))
    files = LookupContext(variant, position).files | code.visibility.bit(source.path) if known[word] else 0
    return own + [each for each in known[word] if code.visibility.bit(each[0].source.path) & files]


def declared_by(
    use: Expansion, word: str, spellings: frozenset[str] = frozenset()
) -> Iterator[tuple[Declaration, Bound]]:
    """What one use of a macro declares in the scope around it."""
    body, bound = use.macro.body, inside(use)
    yield from ((each, bound) for each in declarations_in(use, word, spellings) if is_at_top(each))
    yield from declared_by_macros(body, body.block_at(0), word, bound, _standing_for(use, word, spellings))


def declarations_in(
    use: Expansion, word: str, spellings: frozenset[str] = frozenset()
) -> Iterator[Declaration]:
    """Those at any depth of the macro's own body."""
    body, parameters = use.macro.body, _standing_for(use, word, spellings)
    for spelling in parameters if use.macro.has_parameter(word) else (word, *parameters):
        for at in body.word_index.get(spelling, ()):
            if declared := _enumerator(use, at, spelling) or declaration_at(body, at, spelling):
                yield declared


def _standing_for(use: Expansion, word: str, spellings: frozenset[str]) -> frozenset[str]:
    return frozenset(
        each for each in use.macro.parameters or () if _argument(use, each) in (word, *spellings)
    )


def _enumerator(use: Expansion, position: int, word: str) -> Declaration | None:
    """A word that starts an item of a macro's body is one, where the macro stands in an enum."""
    body, outer = use.macro.body, use
    while inner := outer.setting.expansion_of(outer.variant):
        outer = inner
    if head_of(outer.variant, outer.variant.block_at(outer.position)).kind is not BlockKind.ENUM:
        return None
    starts_item = body.previous_token(position)[0] in ("", ",") and body.enclosing(position) < 0
    if not starts_item or body.next_token(position + len(word))[0] not in ("", ",", "="):
        return None
    return Declaration(word, Kind.CONSTANT, body, position, position, len(body.code))


def is_at_top(declared: Declaration) -> bool:
    """Whether a macro declares it in the scope of its caller."""
    variant = declared.variant
    block = variant.block_at(declared.position)
    if block.parent and head_of(variant, block).kind is BlockKind.CODE:
        return False
    opening = variant.enclosing(declared.position)
    is_listed = opening > block.open and variant.next_token(variant.closing(opening) + 1)[0] not in ("(", "[")
    return declared.end >= len(variant.code) and not is_listed


def spelled_at(declared: Declaration, bound: Bound) -> tuple[Variant, int]:
    """Where its name is written, which may be in a macro's argument."""
    variant, position, word = declared.variant, declared.position, declared.name
    while (use := bound.expansion_of(variant)) and (
        span := use.macro.has_parameter(word) and argument_span(use, word)
    ):
        variant, bound = use.variant, use.setting
        word, position = variant.next_token(span[0])
    return variant, position


def _argument(use: Expansion, parameter: str) -> str:
    span = argument_span(use, parameter)
    return use.variant.code[slice(*span)].strip() if span else ""


def arguments_at(variant: Variant, position: int, name: str) -> set[str]:
    """The text of each argument that a macro is given."""
    known = variant.memos[_ARGUMENTS]
    if position not in known:
        following, opening = variant.next_token(position + len(name))
        spans = argument_spans(variant, opening) if following == "(" else ()
        known[position] = {variant.code[start:end].strip() for start, end in spans}
    return known[position]


def _is_argument(data: bytes, word: str) -> bool:
    """A quick test, so that few files are lexed."""
    return re.search(rb"(?:%b)\s*[,)]" % re.escape(word.encode("latin-1")), data) is not None


def _given_in(source: SourceFile, word: str) -> Iterator[tuple[Variant, Call]]:
    for variant in source.variants[:1]:
        for match in whole_word(word).finditer(variant.code):
            call = variant.previous_token(match.start())[0] in ("(", ",") and call_around(
                variant, match.start()
            )
            block = variant.block_at(match.start())
            if call and namespace_block(variant, block) is block:
                yield variant, call
