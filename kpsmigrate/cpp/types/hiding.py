"""Whether something that cannot be followed may hide the variable or function that a bare word has found."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.expanded_file import ExpandedFile
from kpsmigrate.cpp.preprocess.lexer import is_word, positions_of
from kpsmigrate.cpp.preprocess.open_macros import JOINING
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import is_unparsed, locals_around
from kpsmigrate.cpp.syntax.declarators import PARAMETERS
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.syntax.tree import has_flaws
from kpsmigrate.cpp.types.macro_locals import end_of_statement, uses_spelling
from kpsmigrate.cpp.types.macro_members import use_in
from kpsmigrate.cpp.types.model import Bound, Entity, Record, Type
from kpsmigrate.cpp.types.outside_macros import (
    OutsideMacro,
    is_whole_argument,
    outside_macro_at,
    outside_macro_before,
    types_given,
)
from kpsmigrate.cpp.types.queries import Query
from kpsmigrate.cpp.types.unfollowed import may_include, may_open_with, places_in, with_expanded

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_END_OF_DECLARATOR = re.compile(r"\s*+[,)=:;]")
_COPIES: Memo[str, list[ExpandedFile]] = Memo()
_TYPES: Memo[tuple[int, Bound], list[Type]] = Memo()
_GIVEN: Memo[str, list[tuple[OutsideMacro, int]]] = Memo()


class Hiding:
    def __init__(self, types: Types) -> None:
        self._types = types

    def may_hide(self, query: Query, found: Entity) -> bool:
        variant, position, word = query.variant, query.position, query.parts[0].word
        declared = _declared_around(found, query)
        # Only a declaration after this position can hide it.
        after = declared if declared >= 0 else _start_of_function(query) - 1
        blocks = list(_code_blocks(variant, position, after))
        return (
            _is_declared_by_macro(query, after)
            or any(self._may_declare(query, *each, found) for each in _given_between(query, after))
            or any(may_include(variant, block, word, position) for block in blocks)
            or any(may_open_with(variant, block, word) for block in blocks if block.open > after)
            or _may_be_unparsed(query, blocks, after)
            or (found.owner is None and self._types.enclosing.may_inherit(query, declared))
            or (found.owner is None and self._may_be_of_fixture(query, blocks, after))
        )

    def _may_declare(self, query: Query, macro: OutsideMacro, at: int, found: Entity) -> bool:
        """Going by how a macro is called. It has the word at `at`."""
        variant, block = query.variant, query.variant.block_at(macro.position)
        is_in_code = head_of(variant, block).kind is BlockKind.CODE
        is_under = macro.is_head and macro.end <= query.position <= end_of_statement(variant, macro.end)
        is_after = is_in_code and macro.end <= query.position < block.close
        if at >= macro.end:  # as in `POINTER_TO(A) p;`
            return is_after
        is_whole = is_whole_argument(variant, at, query.parts[0].word)
        if not is_under:
            return is_after and is_whole and bool(self._types_given(query, macro))
        if not is_whole:
            return _follows_type(variant, at)
        # A loop such as `LIST_FOREACH(p, all)` sets a local that is declared already.
        is_first = variant.previous_token(at)[0] == "("
        return not is_in_code or (is_first and not _is_local(found)) or bool(self._types_given(query, macro))

    def _types_given(self, query: Query, macro: OutsideMacro) -> list[Type]:
        known, key = query.variant.memos[_TYPES], (macro.opening, query.bound)
        if key not in known:
            known[key] = types_given(self._types, query.variant, *key)
        return known[key]

    def _may_be_of_fixture(self, query: Query, blocks: list[Block], after: int) -> bool:
        """`TEST_CASE_METHOD(Fixture, "name") {` makes a member of a class that derives from `Fixture`."""
        variant, classes = query.variant, self._types.classes
        macro = outside_macro_before(variant, blocks[-1]) if blocks and after < blocks[-1].open else None
        given = self._types_given(query, macro) if macro and after < macro.position else []
        return any(each.is_known for type_ in given for each in classes.members(type_, query.parts[0].word))


def _declared_around(found: Entity, query: Query) -> int:
    """Where a local is declared, or the body of a member's class opens further up. Else -1."""
    declared, owner = found.declaration, found.owner
    if isinstance(owner, Record) and owner.variant is query.variant and owner.body.open < query.position:
        return owner.body.open
    if declared and not owner and not found.names:
        if declared.variant is query.variant:
            return declared.position
        if use := use_in(query.variant, found.bound):
            return use.position
    return -1


def _start_of_function(query: Query) -> int:
    return query.variant.statement_start(outermost_position(query.variant, query.position))


def _is_declared_by_macro(query: Query, after: int) -> bool:
    """Through pasting, variable arguments or other macros, which only an expansion shows."""
    variant, position, word = query.variant, query.position, query.parts[0].word
    spelling = uses_spelling(variant, word)
    uses = spelling[bisect_right(spelling, after) : bisect_left(spelling, position)]
    if not any(_may_reach(variant, at, position) for at in reversed(uses)):
        return False
    known = variant.memos[_COPIES]
    if word not in known:
        known[word] = with_expanded(variant, spelling)
    return any(
        copy.is_from_use(local.position, use)
        for copy, expanded, offset in places_in(known[word], position)
        for local in locals_around(expanded, offset, word)
        for use in uses
    )


def _may_reach(variant: Variant, use: int, position: int) -> bool:
    """Whether a macro stands in a function around a later position, or in that function's head."""
    block = variant.block_at(use)
    is_in_code = head_of(variant, block).kind is BlockKind.CODE
    return position < (block.close if is_in_code else end_of_statement(variant, use))


def _code_blocks(variant: Variant, position: int, after: int) -> Iterator[Block]:
    """Those around a position, out to the one that holds an earlier position."""
    block = variant.block_at(position)
    while block.parent and head_of(variant, block).kind is BlockKind.CODE:
        yield block
        if block.open < after:
            return
        block = block.parent


def _given_between(query: Query, after: int) -> list[tuple[OutsideMacro, int]]:
    given = _given_to_outside_macros(query.variant, query.parts[0].word)
    first, last = (bisect_left(given, at, key=lambda each: each[1]) for at in (after, query.position))
    return [(macro, at) for macro, at in given[first:last] if after < macro.position]


def _given_to_outside_macros(variant: Variant, word: str) -> list[tuple[OutsideMacro, int]]:
    """Where a word ends an argument of one, or follows it as if it were a type."""
    known = variant.memos[_GIVEN]
    if word not in known:
        known[word] = []
        for at in positions_of(variant.code, word, _END_OF_DECLARATOR):
            before, start = _before_marks(variant, at)
            opening = -1 if before in JOINING else variant.enclosing(start if before == ")" else at)
            if macro := outside_macro_at(variant, opening):
                known[word].append((macro, at))
    return known[word]


def _may_be_unparsed(query: Query, blocks: list[Block], after: int) -> bool:
    variant, word = query.variant, query.parts[0].word
    start = after + 1
    places = positions_of(variant.code[start : query.position], word) if has_flaws(variant) else ()
    return any(
        variant.block_at(start + at) in blocks and is_unparsed(variant, start + at, word) for at in places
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
