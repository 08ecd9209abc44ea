"""The members that macros declare in a namespace, of which lookup knows nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of, word_set, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.syntax.heads import head_of, namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.out_of_line import outermost_position

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_IN_HEADERS: Memo[FullName, GeneratedNames] = Memo()
_IN_FILE: Memo[None, list[tuple[FullName, Generated]]] = Memo()


class Generated(NamedTuple):
    """Text that a macro or an included list puts in a namespace, or in an unscoped enum there."""

    path: str
    output: Variant
    is_in_enum: bool

    def declares(self, word: str) -> bool:
        output = self.output
        if not self.is_in_enum:
            return any(not each.is_local and not each.scope for each in declarations_of(output, word).all)
        return any(
            output.previous_token(at)[0] in ("", ",")
            and output.next_token(at + len(word))[0] in ("", ",", "=")
            and output.enclosing(at) < 0
            for at in positions_of(output.code, word)
        )


class GeneratedNames:
    """Of one namespace in some files."""

    def __init__(self, namespace: FullName, sources: Iterable[SourceFile]) -> None:
        self._spellers: dict[str, list[Generated]] = defaultdict(list)
        self.files_declaring = cache(self._find_files)
        for scope, text in chain.from_iterable(map(_generated_in, sources)):
            for word in word_set(text.output.code) if scope == namespace else ():
                self._spellers[word].append(text)

    def _find_files(self, word: str) -> set[str]:
        return {text.path for text in self._spellers.get(word, ()) if text.declares(word)}


def generated_in_headers(code: Codebase, namespace: FullName) -> GeneratedNames:
    known = code.memos[_IN_HEADERS]
    if namespace not in known:
        files = code.index(namespace[-1]).openers(namespace[:-1], code.visibility.headers)
        known[namespace] = GeneratedNames(namespace, map(code.source_file, code.visibility.paths(files)))
    return known[namespace]


def _generated_in(source: SourceFile) -> list[tuple[FullName, Generated]]:
    known = source.memos[_IN_FILE]
    if None not in known:
        known[None] = [each for variant in source.variants[:1] for each in _generated(variant)]
    return known[None]


def _generated(variant: Variant) -> Iterator[tuple[FullName, Generated]]:
    source = variant.source
    for word in filter(source.codebase.macros.count, word_set(variant.code)):
        for position in positions_of(variant.code, word):
            if outermost_position(variant, position) == position:
                starts_statement = variant.previous_token(position)[0] in ";{}"
                for output in output_of(variant, position, word):
                    if starts_statement or ";" in output.code or "{" in output.code:
                        yield namespace_at(variant, position), Generated(source.path, output, False)
            elif _is_open_enum(variant, variant.block_at(position)):
                # Each use of a list defines the macro for its items anew.
                for output in output_of(variant, position, word, partial(_is_in_force, source, position)):
                    yield namespace_at(variant, position), Generated(source.path, output, True)
    for position, path in zip(*source.included, strict=True) if "enum" in variant.code else ():
        if _is_open_enum(variant, variant.block_at(position)):
            for listed in _listed(source.codebase.source_file(path)):
                yield namespace_at(variant, position), Generated(source.path, listed, True)


def _is_in_force(source: SourceFile, offset: int, macro: Macro) -> bool:
    return macro in source.codebase.macros.active(macro.name, source, offset)


def _is_open_enum(variant: Variant, block: Block) -> bool:
    """Whether a block's enumerators belong to a namespace."""
    if block.parent is not namespace_block(variant, block):
        return False
    is_enum = "enum" in variant.code[variant.statement_start(block.open) : block.open]
    return is_enum and head_of(variant, block).leaks


def _listed(source: SourceFile) -> Iterator[Variant]:
    """A file of enumerators, and what its macros turn into."""
    for variant in source.variants[:1]:
        yield variant
        for position, word in words_in(variant.code, 0, len(variant.code)):
            yield from output_of(variant, position, word)
