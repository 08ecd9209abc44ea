"""Which changed declarations reach the code that a compile emits.

An unused inline function or a template that nothing instantiates is read, yet no comparison sees it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from kpsmigrate.cpp.syntax.names import common_depth
from kpsmigrate.verify.closure import Closure
from kpsmigrate.verify.code.graph import Node, source_words
from kpsmigrate.verify.code.lines import Lines, Place
from kpsmigrate.verify.coverage import changed_declarations, mark_of
from kpsmigrate.verify.declarations import Declaration, Kind, read_declarations
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.verdicts import Mark


class Emitted(NamedTuple):
    lines: Lines
    nodes: Iterable[Node]


def emitted_marks(changes: Changes, closure: Closure, emitted: Emitted | None) -> set[Mark]:
    """Without `emitted`, as when there is no object to tell, every changed declaration is marked."""
    paths = changes.keys() & closure.real_paths
    changed = {(path, each) for path in paths for each in changed_declarations(changes[path])}
    if emitted:
        live = set(_with_instructions(closure, emitted.lines))
        unsettled = [each for path, each in changed - live if each.kind is Kind.NAMED]
        used = _used_words(closure, [each for _, each in live], emitted.nodes) if unsettled else set()
        changed = {
            (path, each)
            for path, each in changed
            if (path, each) in live or (each.kind is Kind.NAMED and not used.isdisjoint(each.names))
        }
    return {mark_of(path, each) for path, each in changed}


def _with_instructions(closure: Closure, lines: Lines) -> Iterator[tuple[str, Declaration]]:
    by_name = defaultdict(list)
    for path in closure.files:
        by_name[os.path.basename(path)].append(path)
    for name, places in lines.items():
        # Options and launchers respell paths, but leave their ends alone.
        alike = by_name[os.path.basename(name)]
        best = max(alike, key=partial(_common_ending, os.path.normpath(name).split("/")), default=None)
        if best and (source := closure.files[best]).versions:
            by_line = _by_line(source.text(Side.AFTER))
            for place in places:
                yield from ((source.real, each) for each in _at(place, by_line.get(place[0], [])))


def _common_ending(parts: list[str], path: str) -> int:
    return common_depth(tuple(reversed(parts)), tuple(reversed(path.split("/"))))


@lru_cache(maxsize=4096)
def _by_line(text: bytes) -> dict[int, list[Declaration]]:
    by_line = defaultdict(list)
    for each in read_declarations(text):
        for line in range(each.line, each.last_line + 1):
            by_line[line].append(each)
    return by_line


def _at(place: Place, on_line: list[Declaration]) -> list[Declaration]:
    """The column tells apart the declarations that share a line."""
    started = [each for each in on_line if (each.line, each.column) <= place]
    return started[-1:] if started and place[1] else on_line


def _used_words(closure: Closure, live: list[Declaration], nodes: Iterable[Node]) -> set[str]:
    """The words of emitted code, and those of the types, constants and macros that it names, and so on."""
    symbols = {extent.symbol for node in nodes for extent in node.extents}
    pending = {word for symbol in symbols for word in source_words(symbol)}
    pending.update(*(each.words for each in live))
    by_name = defaultdict(list)
    for source in closure.files.values():
        for each in read_declarations(source.text(Side.AFTER)) if source.versions else ():
            if not each.names:
                pending |= each.words
            elif each.kind is not Kind.FUNCTION:
                for name in each.names:
                    by_name[name].append(each)
    used: set[str] = set()
    while pending:
        used |= pending
        pending = {word for name in pending for each in by_name.get(name, ()) for word in each.words} - used
    return used
