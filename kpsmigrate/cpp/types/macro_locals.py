"""Locals that a macro declares for the code after it, or for the code in its arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.types.macro_globals import is_in_namespace
from kpsmigrate.cpp.types.macro_members import arguments_at, declarations_in, declared_by
from kpsmigrate.cpp.types.macros import expansions_at, inside
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Expansion
from kpsmigrate.cpp.types.unfollowed import may_declare_own, may_spell
from kpsmigrate.workspace.words import vocabulary

_STATEMENT_END = re.compile("[;{]")
_NO_DECLARATION = frozenset(("", "(", "do", "return", "throw"))
_NAMES: Memo[None, list[str]] = Memo()
_ARGUMENTS: Memo[None, dict[str, list[tuple[int, str]]]] = Memo()
_BRINGING: Memo[str, list[tuple[int, str]]] = Memo()
_SPELLING: Memo[str, list[int]] = Memo()
_DECLARING: Memo[str, bool] = Memo()


def locals_by_macros(
    variant: Variant, position: int, word: str, bound: Bound, after: int
) -> list[tuple[Declaration, Bound]]:
    """Those of the nearest macro that declares a word for the code at a position, if it is after another."""
    for at, name in reversed(_bringing_in(variant, word)):
        if after < at < position < variant.block_at(at).close:
            uses = expansions_at(variant, at, name, bound)
            if found := [each for use in uses for each in _reaching(use, position, word)]:
                return found
    return []


def neighbours_by_macros(variant: Variant, position: int, word: str) -> list[tuple[Declaration, Bound]]:
    """What macros further up in the same file declare in the namespaces around a position."""
    found: list[tuple[Declaration, Bound]] = []
    for at, name in _bringing_in(variant, word):
        if at < position < variant.block_at(at).close and is_in_namespace(variant, at):
            found += (
                each for use in expansions_at(variant, at, name, UNBOUND) for each in declared_by(use, word)
            )
    return found


def _reaching(use: Expansion, position: int, word: str) -> Iterator[tuple[Declaration, Bound]]:
    variant, body = use.variant, use.macro.body
    end = use.position + len(variant.next_token(use.position)[0])
    if use.macro.parameters is not None:
        opening = variant.next_token(end)[1]
        end = variant.closing(opening) + 1
        if position < end:
            number = sum(close <= position for _, close in argument_spans(variant, opening))
            for at in body.word_index.get(use.macro.parameter_for(number) or "", ()):
                yield from _around(use, at, word)
            return
    if position < end_of_statement(variant, end):  # as after `#define EACH(x) for (auto& x : all)`
        yield from _around(use, len(body.code.rstrip()) - 1, word)
    block, opening = variant.block_at(use.position), variant.enclosing(use.position)
    if opening > block.open:  # among the parameters of a function, or in the head of a loop
        is_in_sight = position < end_of_statement(variant, variant.closing(opening) + 1)
    else:
        is_in_sight = bool(variant.macro) or head_of(variant, block).kind is BlockKind.CODE
    if is_in_sight:
        yield from declared_by(use, word)


def _around(use: Expansion, position: int, word: str) -> Iterator[tuple[Declaration, Bound]]:
    """What a place in the macro's body sees."""
    body, bound = use.macro.body, inside(use)
    is_closed = body.code[position:].strip() in (";", "}")
    own = [each for each in declarations_in(use, word) if each.start < position <= each.end and not is_closed]
    inner = locals_by_macros(body, position, word, bound, max((each.position for each in own), default=-1))
    yield from inner or ((each, bound) for each in own[-1:])


def end_of_statement(variant: Variant, position: int) -> int:
    depth = variant.enclosing(position)
    for match in _STATEMENT_END.finditer(variant.code, position):
        if variant.enclosing(match.start()) <= depth:
            return variant.closing(match.start()) if match[0] == "{" else match.start()
    return len(variant.code)


def uses_spelling(variant: Variant, word: str) -> list[int]:
    """Those of macros that may leave a declaration behind, and may spell a word in any way."""
    known, table = variant.memos[_SPELLING], variant.source.codebase.macros
    if word not in known:
        own = (at for at, name in _bringing_in(variant, word) if may_declare_own(table, name, word))
        arguments = _declaring_arguments(variant).items()
        given = (at for text, uses in arguments for at, name in uses if may_spell(table, name, text, word))
        known[word] = sorted(at for at in {*own, *given} if _may_declare(table, variant.next_token(at)[0]))
    return known[word]


def _bringing_in(variant: Variant, word: str) -> list[tuple[int, str]]:
    """The uses of macros that have a word in their bodies, or may declare it as an argument."""
    known, table = variant.memos[_BRINGING], variant.source.codebase.macros
    if word not in known:
        names = (name for name in _macros_in(variant) if word in table.words_from(name))
        uses = {(at, name) for name in names for at in positions_of(variant.code, name)}
        known[word] = sorted(uses.union(_declaring_arguments(variant).get(word, ())))
    return known[word]


def _declaring_arguments(variant: Variant) -> dict[str, list[tuple[int, str]]]:
    """For the text of each argument, the macros that are given it and may leave a declaration behind."""
    known, table = variant.memos[_ARGUMENTS], variant.source.codebase.macros
    if not known:
        known[None] = defaultdict(list)
        for name in filter(partial(_may_declare, table), _macros_in(variant)):
            for at in positions_of(variant.code, name):
                for argument in arguments_at(variant, at, name):
                    known[None][argument].append((at, name))
    return known[None]


def _macros_in(variant: Variant) -> list[str]:
    known = variant.memos[_NAMES]
    if not known:
        words = (each.decode("latin-1") for each in vocabulary(variant.code.encode("latin-1")))
        known[None] = list(filter(variant.source.codebase.macros.count, words))
    return known[None]


def _may_declare(table: MacroTable, name: str) -> bool:
    known = table.memos[_DECLARING]
    if name not in known:
        known[name] = False  # a macro may name itself
        firsts = {macro.body.next_token(0)[0] for macro in table.definitions(name)} - _NO_DECLARATION
        has_more = any(";" in macro.body.code for macro in table.definitions(name))
        known[name] = any(has_more or not table.count(word) or _may_declare(table, word) for word in firsts)
    return known[name]
