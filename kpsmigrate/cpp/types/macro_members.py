"""Members that a macro declares in a class, under a word of its body or of its arguments."""

from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.types.macros import argument_span, expansions_at, inside, macro_uses
from kpsmigrate.cpp.types.model import Bound, Expansion

_WORDS: Memo[str, set[str]] = Memo()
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
    block = variant.block_at(position)
    while block.close > after and block.parent and head_of(variant, block).kind is BlockKind.CODE:
        for at, name in reversed(macro_uses(variant, block)):
            if after < at < variant.statement_start(position) and _may_declare(variant, at, name, word):
                uses = expansions_at(variant, at, name, bound)
                if found := [each for use in uses for each in _declared_by(use, word, frozenset())]:
                    return found
        block = block.parent
    return []


def _declared_by(use: Expansion, word: str, spellings: frozenset[str]) -> Iterator[tuple[Declaration, Bound]]:
    macro, body = use.macro, use.macro.body
    parameters = frozenset(p for p in macro.parameters or () if _argument(use, p) in (word, *spellings))
    for spelling in parameters if macro.has_parameter(word) else (word, *parameters):
        for at in body.word_index.get(spelling, ()):
            if (declared := declaration_at(body, at, spelling)) and is_at_top(declared):
                yield declared, inside(use)
    yield from declared_by_macros(body, body.block_at(0), word, inside(use), parameters)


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


def _may_declare(variant: Variant, position: int, name: str, word: str) -> bool:
    starts_statement = variant.previous_token(position)[0] in (";", "{", "}", ")")
    return starts_statement and _may_bring_in(variant, position, name, {word})


def _may_bring_in(variant: Variant, position: int, name: str, words: set[str]) -> bool:
    """Whether a macro has one of some words in its bodies, or as a whole argument."""
    known = variant.memos[_ARGUMENTS]
    if position not in known:
        following, opening = variant.next_token(position + len(name))
        spans = argument_spans(variant, opening) if following == "(" else ()
        known[position] = {variant.code[start:end].strip() for start, end in spans}
    return not (
        words.isdisjoint(known[position])
        and words.isdisjoint(_words_from(variant.source.codebase.macros, name))
    )


def _words_from(table: MacroTable, name: str) -> set[str]:
    known = table.memos[_WORDS]
    if name not in known:
        words, pending = set[str](), [name]
        while pending:
            new = {
                word for macro in table.definitions(pending.pop()) for word in word_set(macro.body.code)
            } - words
            words |= new
            pending += new
        known[name] = words
    return known[name]
