"""Whether macros can paste a word together with `##`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_JOINT = re.compile(r"(?<=\w)(?=_)|(?<=_)(?=\w)|(?<=[a-z])(?=[A-Z\d])")
_MOST_PIECES = 3


def may_be_pasted(code: Codebase, word: str, paths: Sequence[str]) -> bool:
    """In some files. A quick test, which leaves out macros that paste nothing but their parameters."""
    pieces = {
        piece for macro in code.macros.pasting(word) for way in ways_to_paste(macro, word) for piece in way
    }
    return bool(pieces and code.tree.gather(WordFinder(pieces).naming, paths))


def pasting_macros(code: Codebase, word: str) -> dict[Macro, list[tuple[str, ...]]]:
    """Each with the ways in which it could paste a word."""
    macros = dict.fromkeys((*code.macros.pasting(word), *code.macros.joining()))
    return {macro: found for macro in macros if (found := list(ways_to_paste(macro, word)))}


def ways_to_paste(macro: Macro, word: str) -> Iterator[tuple[str, ...]]:
    """For each way in which the macro could paste the word, the arguments that it would take."""
    joints = joints_of(word)
    for chain in macro.pastes():
        parts = [None if macro.has_parameter(part) else part for part in chain]
        if len(parts) > 1 and 0 < parts.count(None) <= _MOST_PIECES:
            yield from _splits(parts, word, 0, joints)


def joints_of(word: str) -> set[int]:
    """Where a name's parts meet."""
    return {match.start() for match in _JOINT.finditer(word)}


def _splits(parts: list[str | None], word: str, start: int, joints: set[int]) -> Iterator[tuple[str, ...]]:
    """None stands for a parameter. Two of them meet only at a joint, or the ways would be countless."""
    if not parts:
        yield from [()] if start == len(word) else ()
    elif parts[0] is not None:
        if word.startswith(parts[0], start):
            yield from _splits(parts[1:], word, start + len(parts[0]), joints)
    else:
        for end in range(start + 1, len(word) + 1):
            if parts[1:2] != [None] or end in joints:
                yield from ((word[start:end], *rest) for rest in _splits(parts[1:], word, end, joints))
