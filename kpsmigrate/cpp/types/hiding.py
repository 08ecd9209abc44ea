"""Whether something that cannot be followed may hide the variable or function that a bare word has found."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_word, positions_of
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import is_unparsed, locals_around
from kpsmigrate.cpp.syntax.declarators import PARAMETERS
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.tree import has_flaws
from kpsmigrate.cpp.types.macro_locals import end_of_statement, uses_spelling
from kpsmigrate.cpp.types.macro_members import use_in
from kpsmigrate.cpp.types.model import Entity, Record, Type, either
from kpsmigrate.cpp.types.occurrences import JOINING
from kpsmigrate.cpp.types.outside_macros import (
    OutsideMacro,
    is_whole_argument,
    outside_macro_at,
    outside_macro_before,
    types_given,
)
from kpsmigrate.cpp.types.queries import Query
from kpsmigrate.cpp.types.unfollowed import declares_once_expanded, may_include, may_open_with

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_END_OF_DECLARATOR = re.compile(r"\s*+[,)=:;]")
_GIVEN: Memo[str, list[tuple[OutsideMacro, int]]] = Memo()


class Hiding:
    def __init__(self, types: Types) -> None:
        self._types = types

    def may_hide(self, query: Query, found: Entity) -> bool:
        variant, position, word = query.variant, query.position, query.parts[0].word
        after = _hidden_from(found, query)
        blocks = list(_code_blocks(variant, position, after))
        return (
            _is_declared_by_macro(query, after)
            or any(
                after < macro.position and self._may_declare(query, macro, at, found)
                for macro, at in _given_to_outside_macros(variant, word)
            )
            or any(may_include(variant, block, word, position) for block in blocks)
            or any(may_open_with(variant, block, word) for block in blocks if block.open > after)
            or _may_be_unparsed(query, blocks, after)
            or (found.owner is None and self._types.enclosing.may_inherit(query, after))
            or (found.owner is None and self._may_be_of_fixture(query, blocks, after))
        )

    def _may_declare(self, query: Query, macro: OutsideMacro, at: int, found: Entity) -> bool:
        """Going by how a macro is called. It has the word at `at`."""
        variant, block = query.variant, query.variant.block_at(macro.position)
        is_in_code = head_of(variant, block).kind is BlockKind.CODE
        is_under = macro.is_head and macro.end <= query.position <= end_of_statement(variant, macro.end)
        is_after = is_in_code and macro.end <= query.position < block.close
        if at >= macro.end:  # as in `POINTER_TO(A) p;`
            return is_after and at < query.position
        is_whole = is_whole_argument(variant, at, query.parts[0].word)
        if not is_under:
            return is_after and is_whole and bool(self._types_given(query, macro))
        if not is_whole:
            return _follows_type(variant, at)
        # A loop such as `LIST_FOREACH(p, all)` sets a local that is declared already.
        is_first = variant.previous_token(at)[0] == "("
        return not is_in_code or (is_first and not _is_local(found)) or bool(self._types_given(query, macro))

    def _types_given(self, query: Query, macro: OutsideMacro) -> list[Type]:
        return types_given(self._types, query.variant, macro.opening, query.bound)

    def _may_be_of_fixture(self, query: Query, blocks: list[Block], after: int) -> bool:
        """`TEST_CASE_METHOD(Fixture, "name") {` makes a member of a class that derives from `Fixture`."""
        macro = outside_macro_before(query.variant, blocks[-1]) if blocks and after < 0 else None
        given = self._types_given(query, macro) if macro else []
        return any(each.is_known for each in self._types.classes.members(either(given), query.parts[0].word))


def _hidden_from(found: Entity, query: Query) -> int:
    """After which position a declaration would hide what has been found. -1 for the whole variant."""
    declared, owner = found.declaration, found.owner
    if isinstance(owner, Record) and owner.variant is query.variant and owner.body.open < query.position:
        return owner.body.open
    if declared is None or owner or found.names:
        return -1
    if declared.variant is query.variant:
        return declared.position
    use = use_in(query.variant, found.bound)
    return use.position if use else -1


def _is_declared_by_macro(query: Query, after: int) -> bool:
    """Through pasting, variable arguments or other macros, which only an expansion shows."""
    variant, position, word = query.variant, query.position, query.parts[0].word
    uses = (at for at in uses_spelling(variant, word) if after < at < position < variant.block_at(at).close)
    return any(
        declares_once_expanded(variant, at, word, position, locals_around)
        for at in uses
        if head_of(variant, variant.block_at(at)).kind is BlockKind.CODE
        or position < end_of_statement(variant, at)
    )


def _code_blocks(variant: Variant, position: int, after: int) -> Iterator[Block]:
    """Those around a position, out to the one that holds an earlier position."""
    block = variant.block_at(position)
    while block.parent and head_of(variant, block).kind is BlockKind.CODE:
        yield block
        if block.open < after:
            return
        block = block.parent


def _given_to_outside_macros(variant: Variant, word: str) -> list[tuple[OutsideMacro, int]]:
    """Where a word ends an argument of one, or follows it as if it were a type."""
    known = variant.memos[_GIVEN]
    if word not in known:
        known[word] = []
        for at in positions_of(variant.code, word, _END_OF_DECLARATOR):
            before, start = _before_marks(variant, at)
            opening = -1 if before in JOINING else variant.enclosing(start if before == ")" else at)
            if (
                opening >= 0
                and variant.code[opening] == "("
                and (macro := outside_macro_at(variant, opening))
            ):
                known[word].append((macro, at))
    return known[word]


def _may_be_unparsed(query: Query, blocks: list[Block], after: int) -> bool:
    variant, word = query.variant, query.parts[0].word
    return has_flaws(variant) and any(
        after < at < query.position and variant.block_at(at) in blocks and is_unparsed(variant, at, word)
        for at in positions_of(variant.code, word)
    )


def _follows_type(variant: Variant, at: int) -> bool:
    """As the `x` of `const A& x` does."""
    before = _before_marks(variant, at)[0]
    return before == ">" or is_word(before)


def _before_marks(variant: Variant, at: int) -> tuple[str, int]:
    before, start = variant.previous_token(at)
    return _before_marks(variant, start) if before in ("*", "&") else (before, start)


def _is_local(found: Entity) -> bool:
    declared, declarator = found.declaration, found.declarator
    is_variable = declared is not None and declared.kind is Kind.VARIABLE
    return is_variable and declarator is not None and declarator.owner.type not in PARAMETERS
