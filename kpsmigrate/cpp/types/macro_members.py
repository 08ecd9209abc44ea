"""Members that a macro declares in a class, under a word of its body or of its arguments."""

import re
from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import WORD, whole_word
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_block
from kpsmigrate.cpp.types.macros import argument_span, expansions_at, inside, macro_uses, words_from
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Expansion

_AFTER_STATEMENT = re.compile(rf"[;{{}})]\s*+(?=({WORD}))")
_NO_DECLARATION = frozenset(("", "(", "do", "return", "throw"))
_STATEMENTS: Memo[None, list[tuple[int, str]]] = Memo()
_DECLARING: Memo[str, bool] = Memo()
_GLOBALS: Memo[str, list[tuple[str, tuple[Declaration, Bound]]]] = Memo()
_ARGUMENTS: Memo[int, set[str]] = Memo()


def declared_by_macros(
    variant: Variant, block: Block, word: str, bound: Bound, spellings: frozenset[str] = frozenset()
) -> Iterator[tuple[Declaration, Bound]]:
    """Each is declared in a macro's body. `spellings` are the parameters that stand for the word."""
    for position, name in macro_uses(variant, block):
        if _may_bring_in(variant, position, name, {word, *spellings}):
            for use in expansions_at(variant, position, name, bound):
                yield from _declared_by(use, word, spellings)


def locals_by_macros(
    variant: Variant, position: int, word: str, bound: Bound, after: int
) -> list[tuple[Declaration, Bound]]:
    """Those of the nearest macro that declares a word for the code at a position, if it is after another."""
    for at, name in reversed(_statement_macros(variant)):
        block = variant.block_at(at)
        is_in_sight = after < at < position < block.close and head_of(variant, block).kind is BlockKind.CODE
        if is_in_sight and _may_bring_in(variant, at, name, {word}):
            uses = expansions_at(variant, at, name, bound)
            if not _holds(variant, at, name, position) and (
                found := [each for use in uses for each in _declared_by(use, word, frozenset())]
            ):
                return found
    return []


def _holds(variant: Variant, at: int, name: str, position: int) -> bool:
    """Whether a position is among a macro's arguments."""
    following, opening = variant.next_token(at + len(name))
    return following == "(" and position < variant.closing(opening)


def _statement_macros(variant: Variant) -> list[tuple[int, str]]:
    """The macros that start a statement and may leave a declaration behind."""
    known, table = variant.memos[_STATEMENTS], variant.source.codebase.macros
    if not known:
        starts = _AFTER_STATEMENT.finditer(variant.code)
        known[None] = [(m.start(1), m[1]) for m in starts if table.count(m[1]) and _may_declare(table, m[1])]
    return known[None]


def globals_by_macros(variant: Variant, position: int, word: str) -> list[tuple[Declaration, Bound]]:
    """What macros in the files in sight declare in a namespace, under a word that they are given."""
    code = variant.source.codebase
    known = code.memos[_GLOBALS]
    if word not in known:
        holders = code.files_holding(word, code.headers)
        known[word] = [
            each
            for path in holders
            if _is_argument(code.tree.read(path), word)
            for each in _globals_in(code.source_file(path), word)
        ]
    own = [found for _, found in _globals_in(variant.source, word)]
    files = LookupContext(variant, position).files if known[word] and not own else 0
    return own or [found for path, found in known[word] if code.visibility.bit(path) & files]


def _declared_by(use: Expansion, word: str, spellings: frozenset[str]) -> Iterator[tuple[Declaration, Bound]]:
    macro, body = use.macro, use.macro.body
    parameters = frozenset(p for p in macro.parameters or () if _argument(use, p) in (word, *spellings))
    for spelling in parameters if macro.has_parameter(word) else (word, *parameters):
        for at in body.word_index.get(spelling, ()):
            declared = _enumerator(use, at, spelling) or declaration_at(body, at, spelling)
            if declared and is_at_top(declared):
                yield declared, inside(use)
    yield from declared_by_macros(body, body.block_at(0), word, inside(use), parameters)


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


def _may_declare(table: MacroTable, name: str) -> bool:
    known = table.memos[_DECLARING]
    if name not in known:
        known[name] = False  # a macro may name itself
        firsts = {macro.body.next_token(0)[0] for macro in table.definitions(name)} - _NO_DECLARATION
        has_more = any(";" in macro.body.code for macro in table.definitions(name))
        known[name] = any(has_more or not table.count(word) or _may_declare(table, word) for word in firsts)
    return known[name]


def _may_bring_in(variant: Variant, position: int, name: str, words: set[str]) -> bool:
    """Whether a macro has one of some words in its bodies, or as a whole argument."""
    known = variant.memos[_ARGUMENTS]
    if position not in known:
        following, opening = variant.next_token(position + len(name))
        spans = argument_spans(variant, opening) if following == "(" else ()
        known[position] = {variant.code[start:end].strip() for start, end in spans}
    return not (
        words.isdisjoint(known[position])
        and words.isdisjoint(words_from(variant.source.codebase.macros, name))
    )


def _is_argument(data: bytes, word: str) -> bool:
    """A quick test, so that few files are lexed."""
    return re.search(rb"(?:%b)\s*[,)]" % re.escape(word.encode("latin-1")), data) is not None


def _globals_in(source: SourceFile, word: str) -> Iterator[tuple[str, tuple[Declaration, Bound]]]:
    for variant in source.variants[:1]:
        for match in whole_word(word).finditer(variant.code):
            call = variant.previous_token(match.start())[0] in ("(", ",") and call_around(
                variant, match.start()
            )
            block = variant.block_at(match.start())
            if call and namespace_block(variant, block) is block:
                for use in expansions_at(variant, call.position, call.name, UNBOUND):
                    yield from ((source.path, each) for each in _declared_by(use, word, frozenset()))
