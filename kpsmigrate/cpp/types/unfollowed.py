"""Signs that code declares a word in a way that is not followed, through a macro or an include."""

import re
from collections.abc import Iterable, Iterator

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.expanded_file import ExpandedFile, expanded_copies
from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declaring import members_of
from kpsmigrate.cpp.semantics.head_macros import end_of_use
from kpsmigrate.cpp.syntax.declarators import may_be_declared
from kpsmigrate.cpp.types.macro_members import arguments_at
from kpsmigrate.cpp.types.macros import macro_uses
from kpsmigrate.cpp.types.outside_macros import is_whole_argument, outside_macro_at

_END_OF_NAME = re.compile(r"\s*+(?:[,)=]|\Z)")
_MEMBERS: Memo[tuple[Block, str], bool] = Memo()


def may_have_member(variant: Variant, body: Block, word: str) -> bool:
    """For a class in which no declaration of a word has been found."""
    known = variant.memos[_MEMBERS]
    if (body, word) not in known:
        known[body, word] = _may_have_member(variant, body, word)
    return known[body, word]


def _may_have_member(variant: Variant, body: Block, word: str) -> bool:
    start, table = body.open + 1, variant.source.codebase.macros
    for at in (start + each for each in positions_of(variant.code[start : body.close], word)):
        opening = variant.enclosing(at)
        is_listed = is_whole_argument(variant, at, word) and variant.enclosing(opening) == body.open
        if is_listed and outside_macro_at(variant, opening):
            return True
    uses = (
        at
        for at, name in macro_uses(variant, body)
        if any(may_spell(table, name, each, word) for each in arguments_at(variant, at, name))
    )
    return may_include(variant, body, word, body.close) or any(
        member.start == expanded.block_at(close).open
        for _, expanded, close in places_in(with_expanded(variant, uses), body.close)
        for member in members_of(expanded, word)
    )


def may_spell(table: MacroTable, name: str, argument: str, word: str) -> bool:
    """Whether a macro is given a word that it may declare, or a part of it that it may paste."""
    if word in argument:
        return "{" not in argument and any(True for _ in positions_of(argument, word, _END_OF_NAME))
    return bool(argument) and argument in word and any("##" in each.code for each in _bodies(table, name))


def may_declare_own(table: MacroTable, name: str, word: str) -> bool:
    """Whether a word may be declared in the body of a macro, or of one that it leads to."""
    places = ((body, at) for body in _bodies(table, name) for at in positions_of(body.code, word))
    return any(may_be_declared(body, at, word) for body, at in places)


def _bodies(table: MacroTable, name: str) -> Iterator[Variant]:
    return (macro.body for each in (name, *table.words_from(name)) for macro in table.definitions(each))


def with_expanded(variant: Variant, uses: Iterable[int]) -> list[ExpandedFile]:
    """Copies of a file in which the macros at some positions are replaced. A macro's body has none."""
    spans: list[Span] = []
    for use in () if variant.macro else sorted(uses):
        end = use + len(variant.next_token(use)[0])
        while (further := end_of_use(variant, end)) > end:  # as in `CAT(EACH_, 2)(a, b)`
            end = further
        if not (spans and use < spans[-1][1]) and not variant.source.has_directive(use, end):
            spans.append((use, end))
    return expanded_copies(variant.source, spans) if spans else []


def places_in(copies: list[ExpandedFile], position: int) -> Iterator[tuple[ExpandedFile, Variant, int]]:
    """Where a position of the file has come to stand."""
    for copy in copies:
        for offset in copy.offsets_from((None, position)):
            yield from ((copy, variant, offset) for variant in copy.variants_at(offset))


def may_include(variant: Variant, block: Block, word: str, end: int) -> bool:
    """Whether a block includes a file before `end` that is missing, or that may declare a word."""
    source, code = variant.source, variant.source.codebase
    if variant.macro or not source.has_directive(block.open, end):
        return False
    earlier = (line for line in source.includes if line.directive.start < end)
    lines = (line for line in earlier if variant.block_at(line.directive.start) is block)
    paths = (code.includes.resolve(source.path, line.name, line.quoted) for line in lines)
    return any(path is None or _may_declare(code.source_file(path), word) for path in paths)


def _may_declare(source: SourceFile, word: str) -> bool:
    """By itself, or as the argument of a macro."""
    return any(
        may_be_declared(variant, at, word) or is_whole_argument(variant, at, word)
        for variant, at in source.code_places(word)
    )


def may_open_with(variant: Variant, block: Block, word: str) -> bool:
    """Whether a macro opens a block and may declare a word in it. Only its braces have been read."""
    if block.open not in variant.macro_heads:
        return False
    written = Variant(variant.source, variant.source.code)
    name, at = written.next_token(written.previous_token(block.open + 1)[1])
    table = variant.source.codebase.macros
    return word in arguments_at(written, at, name) or may_declare_own(table, name, word)
