"""Members that a macro declares in a class, under a word of its body or of its arguments."""

from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.types.macros import argument_span, expansions_at, inside, macro_uses
from kpsmigrate.cpp.types.model import Bound, Expansion

_WORDS: Memo[str, set[str]] = Memo()
_BROUGHT_IN: Memo[Block, dict[str, list[tuple[int, str]]]] = Memo()


def declared_by_macros(
    variant: Variant, block: Block, word: str, bound: Bound, spellings: frozenset[str] = frozenset()
) -> Iterator[tuple[Declaration, Bound]]:
    """Each is declared in a macro's body. `spellings` are the parameters that stand for the word."""
    uses = _uses_by_word(variant, block)
    for position, name in dict.fromkeys(use for each in (word, *spellings) for use in uses.get(each, ())):
        for use in expansions_at(variant, position, name, bound):
            macro, body = use.macro, use.macro.body
            parameters = frozenset(
                p for p in macro.parameters or () if _argument(use, p) in (word, *spellings)
            )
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


def _uses_by_word(variant: Variant, block: Block) -> dict[str, list[tuple[int, str]]]:
    """The macros in a block, under each word that their expansions may hold."""
    known = variant.memos[_BROUGHT_IN]
    if block not in known:
        known[block] = {}
        for position, name in macro_uses(variant, block):
            following, opening = variant.next_token(position + len(name))
            given = word_set(variant.code[opening : variant.closing(opening)]) if following == "(" else set()
            for word in given | _words_from(variant.source.codebase.macros, name):
                known[block].setdefault(word, []).append((position, name))
    return known[block]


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
