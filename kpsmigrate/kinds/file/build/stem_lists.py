"""Builds that list sources without their suffix, as in `NAMES = a b` and `$(NAMES:%=src/%.o)`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.build.entries import Entry, Script
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.kinds.file.paths import folder_before, folder_of, is_inside, joined, name_of, stem_of
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.words import WordFinder

_Word = tuple[str, Entry]


def stem_entries(build: Build, unit: str, builders: set[Script]) -> Iterator[Entry]:
    """The words that stand for a unit in a build other than its `builders`, which name it in full."""
    moves = build.moves
    if moves.folder_rule(folder_of(unit)) and name_of(unit) == name_of(moves.targets[unit]):
        return
    suffix, readers = name_of(unit).removeprefix(stem_of(unit)), set(map(type, builders))
    for path in moves.tree.gather(WordFinder([as_spelled(stem_of(unit))]).naming, build.holding_stems):
        if list_reader(path):
            script = build.script(path)
            if not builders or type(script) in readers or not is_inside(unit, script.folder):
                continue
        elif not _adds_suffix(moves.tree.read(path), suffix):
            continue
        found = (_among_siblings(build, unit, suffix, words) for words in _word_lists(build.script(path)))
        yield from dict.fromkeys(filter(None, found))


def _adds_suffix(script: bytes, suffix: str) -> bool:
    """As in `name + ".c"`, `%s.c` and `$name.c`. In any other script, a word is seldom a file."""
    ending = re.escape(as_spelled(suffix).encode("latin-1"))
    return bool(re.search(rb"""(?:['"})%%]|%%s|(?:\$|%%%%)\w+)%b\b""" % ending, script)) and 0 not in script


def _word_lists(script: Script) -> Iterator[Sequence[_Word]]:
    """The values of each variable, and each two neighbours."""
    yield from map(_words, script.definitions.values())
    yield from pairwise(_words(script.entries))


def _words(entries: list[Entry]) -> list[_Word]:
    return [(word, entry) for entry in entries for word in entry.tail.split()]


def _among_siblings(build: Build, unit: str, suffix: str, words: Sequence[_Word]) -> Entry | None:
    """One word may be the unit's stem by chance, so another must lead to a source from the same folder."""
    files = build.moves.before.files
    for word, entry in words:
        start = folder_before(unit, word + suffix)
        if start is not None and any(
            joined(start, other + suffix) in files for other, _ in words if other != word
        ):
            return entry
    return None
