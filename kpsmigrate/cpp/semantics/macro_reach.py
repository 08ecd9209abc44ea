"""What a macro and those that it expands may bring to the place of its use."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import tokens, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import FullName, words_after
from kpsmigrate.cpp.syntax.references import is_looked_up


class Reach(NamedTuple):
    macros: list[Macro]
    free_names: dict[FullName, Macro]  # each is a word that lookup resolves, and the words that continue it
    affixes: set[tuple[str, str]]  # how the words that `##` makes start and end, as far as that is known


_REACH: Memo[Macro, Reach] = Memo()
_OWN: Memo[Macro, Reach] = Memo()


def reach_of(macro: Macro) -> Reach:
    known = macro.source.memos[_REACH]
    if macro not in known:
        reach = Reach([macro], {}, set())
        for each in reach.macros:
            own = _own_reach(each)
            reach.macros.extend(inner for inner in own.macros if inner not in reach.macros)
            reach.free_names.update({name: each for name in own.free_names if name not in reach.free_names})
            reach.affixes.update(own.affixes)
        known[macro] = reach
    return known[macro]


def _own_reach(macro: Macro) -> Reach:
    known, table, body = macro.source.memos[_OWN], macro.source.codebase.macros, macro.body
    if macro not in known:
        known[macro] = own = Reach([], {}, set(_affixes(macro)))
        for at, word in words_in(body.code, 0, len(body.code)):
            end = at + len(word)
            if not macro.has_parameter(word) and is_looked_up(body, at, end):
                own.macros.extend(table.definitions(word))
                if word not in table and not declarations_of(body, word).all:
                    own.free_names[word, *words_after(body, end)] = macro
    return known[macro]


def _affixes(macro: Macro) -> Iterator[tuple[str, str]]:
    chains: list[list[str]] = []
    for before, token in pairwise(["", *(token.text for token in tokens(macro.body.code))]):
        if "##" not in (before, token) or not chains:
            chains.append([])
        if token != "##":
            chains[-1].append("" if macro.has_parameter(token) else token)
    return ((chain[0], chain[-1]) for chain in chains if len(chain) > 1 and chain[0] != ",")
