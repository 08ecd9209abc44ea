"""What macros declare in namespaces."""

import re
from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Call, call_around
from kpsmigrate.cpp.syntax.heads import namespace_block
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.types.macro_members import declared_by
from kpsmigrate.cpp.types.macros import (
    expansions_at,
    expansions_of,
)
from kpsmigrate.cpp.types.model import UNBOUND, Bound
from kpsmigrate.cpp.types.pasted_words import is_pasted
from kpsmigrate.cpp.types.standard import described_macros
from kpsmigrate.workspace.tree import is_header

_TYPE_KEYS = CLASS_KEYS | {"typedef", "using", "namespace"}
_DECLARING: Memo[str, list[Macro]] = Memo()
_GLOBALS: Memo[str, list[tuple[Variant, Call]]] = Memo()
_MAY_BE_TYPE: Memo[str, bool] = Memo()


def globals_by_macros(variant: Variant, position: int, word: str) -> list[tuple[Declaration, Bound]]:
    """What macros in the files in sight declare in a namespace, under a word that they hold or are given."""
    code = variant.source.codebase
    uses = [
        use
        for place, call in _given(variant, position, word)
        for use in expansions_at(place, call.position, call.name, UNBOUND)
    ]
    for macro in _declaring_type(code, word):
        files = LookupContext(variant, position).files | code.visibility.bit(variant.source.path)
        uses += (
            use
            for use in expansions_of(macro.body, UNBOUND)
            if code.visibility.bit(use.variant.source.path) & files
            and is_in_namespace(use.variant, use.position)
        )
    return [each for use in uses for each in declared_by(use, word)]


def is_in_namespace(variant: Variant, position: int) -> bool:
    block = variant.block_at(position)
    return (
        not variant.macro
        and namespace_block(variant, block) is block
        and variant.enclosing(position) == block.open
    )


def _declaring_type(code: Codebase, word: str) -> list[Macro]:
    known = code.memos[_DECLARING]
    if word not in known:
        declared = ((macro, declarations_of(macro.body, word).all) for macro in code.macros.mentioning(word))
        known[word] = [macro for macro, own in declared if any(each.kind not in VALUES for each in own)]
    return known[word]


def may_be_type_by_macro(variant: Variant, word: str) -> bool:
    """Whether a macro may declare a type or namespace of that name, in some way that is not followed."""
    known = variant.memos[_MAY_BE_TYPE]
    if word not in known:
        code, table = variant.source.codebase, variant.source.codebase.macros
        callees = {call.name for _, call in _given(variant, len(variant.code), word)}
        known[word] = (
            any(_may_declare_type(table, name) for name in callees)
            or any(word in word_set(head) for head in variant.macro_heads.values())
            or bool(_declaring_type(code, word))
            or is_pasted(code, word)
        )
    return known[word]


def _may_declare_type(table: MacroTable, name: str) -> bool:
    if name in table:
        return not _TYPE_KEYS.isdisjoint(table.words_from(name))
    return table.may_decorate(name) and not described_macros(name)


def _given(variant: Variant, position: int, word: str) -> list[tuple[Variant, Call]]:
    """The calls in sight that stand in a namespace and have a word as an argument."""
    code, source = variant.source.codebase, variant.source
    known = code.memos[_GLOBALS]
    if word not in known:
        holders = code.files_holding(word, code.headers)
        sources = (code.source_file(path) for path in holders if _is_argument(code.tree.read(path), word))
        known[word] = [each for header in sources for each in _given_in(header, word)]
    own = [] if is_header(source.path) else list(_given_in(source, word))
    files = LookupContext(variant, position).files | code.visibility.bit(source.path) if known[word] else 0
    return own + [each for each in known[word] if code.visibility.bit(each[0].source.path) & files]


def _is_argument(data: bytes, word: str) -> bool:
    """A quick test, so that few files are lexed."""
    return re.search(rb"(?:%b)\s*[,)]" % re.escape(word.encode("latin-1")), data) is not None


def _given_in(source: SourceFile, word: str) -> Iterator[tuple[Variant, Call]]:
    for variant in source.variants[:1]:
        for match in whole_word(word).finditer(variant.code):
            call = variant.previous_token(match.start())[0] in ("(", ",") and call_around(
                variant, match.start()
            )
            block = variant.block_at(match.start())
            if call and namespace_block(variant, block) is block:
                yield variant, call
