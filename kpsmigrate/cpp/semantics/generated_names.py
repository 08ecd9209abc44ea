"""The members that macros declare in a namespace, of which lookup knows nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of, word_set
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.replacement import Pieces, Replacer, TooLongError, laid_out, pieces_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.pasting import joints_of
from kpsmigrate.cpp.syntax.heads import head_of, namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.out_of_line import outermost_position

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_BEFORE_STATEMENT = ("", ";", "{", "}", ")")  # a macro may end the one before
_IN_HEADERS: Memo[FullName, GeneratedNames] = Memo()
_OUTSIDE_CALLS: Memo[None, list[OutsideCall]] = Memo()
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


class OutsideCall(NamedTuple):
    """A statement of a namespace that calls a macro which the root does not define."""

    path: str
    namespace: FullName
    macro: str
    argument: str


class GeneratedNames:
    """Of one namespace in some files."""

    def __init__(self, namespace: FullName, sources: Iterable[SourceFile]) -> None:
        self._spellers: dict[str, list[Generated]] = defaultdict(list)
        self._outside_calls: dict[str, list[OutsideCall]] = defaultdict(list)
        self.files_declaring = cache(self._find_files)
        for source in sources:
            for scope, text in _generated_in(source):
                for word in word_set(text.output.code) if scope == namespace else ():
                    self._spellers[word].append(text)
            for call in _outside_calls_in(source):
                if call.namespace == namespace:
                    self._outside_calls[call.argument].append(call)

    def outside_calls_for(self, word: str) -> Iterator[OutsideCall]:
        """Those that may declare it. `DECLARE(size)` may make `size`, `FLAGS_size` and `size_t`."""
        cuts = sorted(joints_of(word)) if self._outside_calls else []
        for part in (word, *(word[:cut] for cut in cuts), *(word[cut:] for cut in cuts)):
            yield from self._outside_calls.get(part, ())

    def _find_files(self, word: str) -> set[str]:
        return {text.path for text in self._spellers.get(word, ()) if text.declares(word)}


def generated_in_headers(code: Codebase, namespace: FullName) -> GeneratedNames:
    known = code.memos[_IN_HEADERS]
    if namespace not in known:
        files = code.index(namespace[-1]).openers(namespace[:-1], code.visibility.headers)
        known[namespace] = GeneratedNames(namespace, map(code.source_file, code.visibility.paths(files)))
    return known[namespace]


def _outside_calls_in(source: SourceFile) -> list[OutsideCall]:
    known = source.memos[_OUTSIDE_CALLS]
    if None not in known:
        known[None] = [each for variant in source.variants[:1] for each in _outside_calls(variant)]
    return known[None]


def _outside_calls(variant: Variant) -> Iterator[OutsideCall]:
    """One with a block after it, as a test has, declares nothing that other code names."""
    code, table = variant.code, variant.source.codebase.macros
    for name in sorted(word for word in word_set(code) if word[:2].isupper() and not table.count(word)):
        for start in positions_of(code, name):
            bracket, opening = variant.next_token(start + len(name))
            is_statement = bracket == "(" and variant.previous_token(start)[0] in _BEFORE_STATEMENT
            if not is_statement or outermost_position(variant, start) != start:
                continue
            if variant.next_token(min(variant.closing(opening) + 1, len(code)))[0] != "{":
                namespace = namespace_at(variant, start)
                arguments = (code[slice(*span)].strip() for span in argument_spans(variant, opening))
                for argument in filter(is_identifier, arguments):
                    yield OutsideCall(variant.source.path, namespace, name, argument)


def _generated_in(source: SourceFile) -> list[tuple[FullName, Generated]]:
    known = source.memos[_IN_FILE]
    if None not in known:
        known[None] = [each for variant in source.variants[:1] for each in _generated(variant)]
    return known[None]


def _generated(variant: Variant) -> Iterator[tuple[FullName, Generated]]:
    source = variant.source
    for position, pieces, is_in_enum in _uses(variant):
        for text in dict.fromkeys(_expansions(source, position, pieces)):
            is_statement = (
                ";" in text or "{" in text or variant.previous_token(position)[0] in _BEFORE_STATEMENT
            )
            if is_in_enum or is_statement:
                yield (
                    namespace_at(variant, position),
                    Generated(source.path, Variant(source, text), is_in_enum),
                )


def _uses(variant: Variant) -> Iterator[tuple[int, Pieces, bool]]:
    """The macros that stand directly in a namespace or in its enums, and the files that those include."""
    code, table = variant.code, variant.source.codebase.macros
    for word in filter(table.count, word_set(code)):
        takes_arguments = any(macro.parameters is not None for macro in table.definitions(word))
        is_attribute = not takes_arguments and _is_attribute(table, word)
        for start in () if is_attribute else positions_of(code, word):
            is_in_enum = _is_open_enum(variant, variant.block_at(start))
            if is_in_enum or outermost_position(variant, start) == start:
                bracket, at = variant.next_token(end := start + len(word))
                end = variant.closing(at) + 1 if takes_arguments and bracket == "(" else end
                yield start, pieces_in(code, start, end), is_in_enum
    for start, path in zip(*variant.source.included, strict=True) if "enum" in code else ():
        if _is_open_enum(variant, variant.block_at(start)):
            listed = variant.source.codebase.source_file(path).code
            yield start, pieces_in(listed, 0, len(listed)), True


def _is_attribute(table: MacroTable, word: str) -> bool:
    """A header may have thousands of these, which declare nothing."""
    macros = (macro for name in (word, *table.words_from(word)) for macro in table.definitions(name))
    return table.is_decoration(word) and all({";", "{"}.isdisjoint(macro.body.code) for macro in macros)


def _expansions(source: SourceFile, offset: int, pieces: Pieces) -> Iterator[str]:
    """With the first definition of each macro, and with the last."""
    active = cache(lambda word: source.codebase.macros.active(word, source, offset))
    for choice in (0, -1):
        with suppress(TooLongError):
            yield laid_out(Replacer(partial(_definition, active, choice)).expand(pieces))[0]


def _definition(active: Callable[[str], list[Macro]], choice: int, word: str) -> Macro | None:
    return macros[choice] if (macros := active(word)) else None


def _is_open_enum(variant: Variant, block: Block) -> bool:
    """Whether a block's enumerators belong to a namespace."""
    if block.parent is not namespace_block(variant, block):
        return False
    is_enum = "enum" in variant.code[variant.statement_start(block.open) : block.open]
    return is_enum and head_of(variant, block).leaks
