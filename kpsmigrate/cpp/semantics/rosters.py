"""Which words a namespace declares, found from its blocks.

The index goes by word, and reads each file that spells it. Code that moves asks about all of its words, and
about few namespaces.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set, words_in
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import namespace_member_at
from kpsmigrate.cpp.syntax.heads import namespace_at, namespace_block, namespace_of
from kpsmigrate.cpp.syntax.names import FullName, starts_with

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_OF_HEADERS: Memo[FullName, Roster] = Memo()
_OF_VARIANT: Memo[FullName, Roster] = Memo()


class Roster:
    """Of one namespace in some files. It leaves out friends, which no bare word finds."""

    def __init__(self, namespace: FullName, variants: list[Variant]) -> None:
        self._places: dict[str, list[tuple[Variant, int]]] = defaultdict(list)
        self._inner: dict[str, Declaration] = {}  # one declaration stands for all blocks of a namespace
        self.members = cache(self._find_members)
        self.has_affixes = cache(self._find_affixes)
        for variant in variants:
            for block in _blocks_toward(variant, variant.block_at(0), namespace):
                self._read(variant, block, namespace)

    def _read(self, variant: Variant, block: Block, namespace: FullName) -> None:
        scope = namespace_of(variant, block)
        if len(scope) > len(namespace):
            word, start = scope[len(namespace)], block.open
            inner = Declaration(word, Kind.NAMESPACE, variant, start, start, len(variant.code), namespace)
            self._inner.setdefault(word, inner)
        elif scope == namespace:
            for span in _outside_bodies(variant, block):
                for position, word in words_in(variant.code, *span):
                    self._places[word].append((variant, position))

    def _find_members(self, word: str) -> list[Declaration]:
        if word in self._inner:
            return [self._inner[word]]
        declared = (namespace_member_at(*place, word) for place in self._places.get(word, ()))
        return [each for each in declared if each and each.kind is not Kind.SPECIALISATION]

    def _find_affixes(self, prefix: str, suffix: str) -> bool:
        """Whether it declares a word that starts and ends so."""
        words = (*self._places, *self._inner)
        return any(self.members(word) for word in words if word.startswith(prefix) and word.endswith(suffix))


def roster_of_headers(code: Codebase, namespace: FullName) -> Roster:
    known = code.memos[_OF_HEADERS]
    if namespace not in known:
        files: FileSet = code.visibility.headers
        files = code.index(namespace[-1]).openers(namespace[:-1], files) if namespace else files
        # A header that is included inside the namespace does not open it.
        paths = {*code.visibility.paths(files), *_included_inside(code, files)}
        variants = [variant for path in sorted(paths) for variant in code.source_file(path).variants]
        known[namespace] = Roster(namespace, variants)
    return known[namespace]


def roster_of(variant: Variant, namespace: FullName) -> Roster:
    known = variant.memos[_OF_VARIANT]
    if namespace not in known:
        known[namespace] = Roster(namespace, [variant])
    return known[namespace]


def _included_inside(code: Codebase, openers: FileSet) -> Iterator[str]:
    for source in map(code.source_file, code.visibility.paths(openers)):
        for start, path in zip(*source.included, strict=True):
            if any(namespace_at(variant, start) for variant in source.variants[:1]):
                yield path


def _children(variant: Variant, block: Block) -> Iterator[Block]:
    position = block.open + 1
    while (brace := variant.code.find("{", position, block.close)) >= 0:
        yield (child := variant.block_at(brace + 1))
        position = child.close + 1


def _blocks_toward(variant: Variant, block: Block, namespace: FullName) -> Iterator[Block]:
    """The blocks of a namespace, those around them, and those of the namespaces directly inside."""
    scope = namespace_of(variant, block)
    if starts_with(scope, namespace) or starts_with(namespace, scope):
        yield block
    for child in _children(variant, block) if starts_with(namespace, scope) else ():
        if namespace_block(variant, child) is child:
            yield from _blocks_toward(variant, child, namespace)


def _outside_bodies(variant: Variant, block: Block) -> Iterator[Span]:
    """The text of a block without its inner blocks, other than those of enums and unnamed unions."""
    start = block.open + 1
    for child in _children(variant, block):
        words = word_set(variant.code[start : child.open].rpartition(";")[2])
        yield start, child.open if words.isdisjoint(("enum", "union")) else child.close
        start = child.close + 1
    yield start, block.close
