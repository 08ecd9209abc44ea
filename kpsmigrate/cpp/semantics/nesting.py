"""Headers that are included inside a namespace or class, so that their code belongs to it."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of, tokens, word_set
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import may_be_declared
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName, common_depth
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_INNER_INCLUDES: Memo[None, list[tuple[Variant, int]]] = Memo()
_ONCE = re.compile(spaced("pragma once"))


class Nesting:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._around: dict[str, FullName] = {}
        self._includes: dict[tuple[str, BlockKind], list[tuple[Variant, int]]] = {}

    def around(self, source: SourceFile) -> FullName:
        """The namespace or class around every `#include` of a file. Only rules with a scope need it."""
        if source.path not in self._around:
            self._around[source.path] = ()  # includes can form a circle
            if self._code.assumed and self._may_be_nested(source):
                scopes = self._scopes_of_includes(source.path) or [()]
                self._around[source.path] = scopes[0][: common_depth(min(scopes), max(scopes))]
        return self._around[source.path]

    def classes_around(self, source: SourceFile) -> list[tuple[Variant, Block]]:
        """Those in whose body a file is included."""
        return [(variant, variant.block_at(at)) for variant, at in self._includes_in(source, BlockKind.CLASS)]

    def functions_around(self, source: SourceFile) -> list[tuple[Variant, int]]:
        """Where a file is included in the body of a function."""
        return self._includes_in(source, BlockKind.CODE)

    def inner_includes(self, source: SourceFile) -> list[tuple[Variant, int]]:
        """Where a file is included, if some place is in another scope than `around` gives."""
        known = source.memos[_INNER_INCLUDES]
        if not known:
            kinds = BlockKind if self._code.assumed and "namespace" not in source.code else ()
            places = [place for kind in kinds for place in self._includes_in(source, kind)]
            heads = (head_of(variant, variant.block_at(at)) for variant, at in places)
            is_flat = all(
                head.kind is BlockKind.NAMESPACE and head.scope == self.around(source) for head in heads
            )
            known[None] = (
                [] if is_flat else [place for place in places if place[0].source.path != source.path]
            )
        return known[None]

    def _includes_in(self, source: SourceFile, kind: BlockKind) -> list[tuple[Variant, int]]:
        if (source.path, kind) not in self._includes:
            lines = self._code.visibility.includers(source.path) if self._may_be_nested(source) else ()
            self._includes[source.path, kind] = [
                (variant, offset)
                for includer, offset in lines
                for variant in self._code.source_file(includer).variants[:1]
                if head_of(variant, variant.block_at(offset)).kind is kind
            ]
        return self._includes[source.path, kind]

    def _may_be_nested(self, source: SourceFile) -> bool:
        """Finding the includers is slow. It pays where a header has no guard, or opens an inner namespace."""
        code = self._code
        if source.fragment or not is_header(source.path) or not code.tree.is_source(source.path):
            return False
        if (first := _first_namespace(source)) in code.assumed_by_word:
            return (first,) not in code.assumed
        return not (_ONCE.search(source.text) or source.guard) or self._may_declare_for_includer(source)

    def _may_declare_for_includer(self, source: SourceFile) -> bool:
        """Whether a header with no namespace of its own may declare what a rule places in one."""
        if "namespace" in source.code or not source.variants or source.variants[0].macro_heads:
            return False
        variant, assumed = source.variants[0], self._code.assumed_by_word
        words = (word for word in word_set(variant.code) & assumed.keys() if (word,) not in assumed[word])
        return any(
            may_be_declared(variant, at, word) for word in words for at in positions_of(variant.code, word)
        )

    def _scopes_of_includes(self, path: str) -> list[FullName]:
        """A header that includes it at its top level passes on the scopes of its own includes."""
        scopes, reached = [], [path]
        for header in reached:
            lines = [line for line in self._code.visibility.includers(header) if line[0] != header]
            if not lines:
                return [()]
            for includer, offset in lines:
                for variant in self._code.source_file(includer).variants[:1]:
                    head = head_of(variant, variant.block_at(offset))
                    if scope := head.scope or namespace_at(variant, offset):
                        scopes.append(scope)
                    elif not is_header(includer) or "namespace" in variant.code:
                        return [()]
                    elif includer not in reached:
                        reached.append(includer)
        return scopes


def _first_namespace(source: SourceFile) -> str | None:
    """The name that a file's first tokens open. Its heads cannot be read before its own scope is known."""
    words = [token.text for token in islice(tokens(source.code), 3)]
    name = words[words.index("namespace") + 1 :] if "namespace" in words[:2] else []
    return name[0] if name else None
