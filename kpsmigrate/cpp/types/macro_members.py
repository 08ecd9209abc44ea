"""Members that a macro declares in a class, under a word of its body or of its arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.directives import Arms
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.macros import (
    argument_span,
    bodies_in,
    expansions_at,
    inside,
    macro_uses,
    outermost_use,
    pasted_word,
)
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Expansion
from kpsmigrate.cpp.types.shapes import arms_at

_PASTED: Memo[Block, dict[str, list[tuple[Declarator, Bound]]]] = Memo()
_ARGUMENTS: Memo[int, set[str]] = Memo()


def declared_by_macros(
    variant: Variant, block: Block, word: str, bound: Bound, spellings: frozenset[str] = frozenset()
) -> Iterator[tuple[Declaration, Bound]]:
    """Each is declared in a macro's body. `spellings` are the parameters that stand for the word."""
    table, words = variant.source.codebase.macros, {word, *spellings}
    for position, name in macro_uses(variant, block):
        if words & arguments_at(variant, position, name) or word in table.words_from(name):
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
    body, (user, at) = use.macro.body, outermost_use(use.variant, use.position, use.setting)
    if head_of(user, user.block_at(at)).kind is not BlockKind.ENUM:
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


def use_in(variant: Variant, bound: Bound) -> Expansion | None:
    """The use of a macro in a variant that has led to the body which is being read."""
    use = bound.expansion
    return use if use is None or use.variant is variant else use_in(variant, use.setting)


def is_always_made(variant: Variant, bounds: list[Bound], given: Arms) -> bool:
    """Whether macros in a variant declare something in every configuration that selects some arms."""
    uses = [use for bound in bounds if (use := use_in(variant, bound))]
    arms = (
        arms_at(variant, at)
        for at, setting in {(use.position, use.setting) for use in uses}
        if set(expansions_at(variant, at, variant.next_token(at)[0], setting)) <= set(uses)
    )
    return not uses or variant.source.conditionals.cover(list(arms), given)


def _argument(use: Expansion, parameter: str) -> str:
    span = argument_span(use, parameter)
    return use.variant.code[slice(*span)].strip() if span else ""


def arguments_at(variant: Variant, position: int, name: str) -> set[str]:
    """The text of each argument that a macro is given."""
    known = variant.memos[_ARGUMENTS]
    if position not in known:
        known[position] = set()
        following, opening = variant.next_token(position + len(name))
        while following == "(":  # the macro may expand to the name of another
            known[position] |= {
                variant.code[slice(*span)].strip() for span in argument_spans(variant, opening)
            }
            following, opening = variant.next_token(min(variant.closing(opening) + 1, len(variant.code)))
    return known[position]
