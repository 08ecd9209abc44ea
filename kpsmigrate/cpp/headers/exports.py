"""What a header gives to the files that are read after it."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.directives import Directive, macro_name, operand_of
from kpsmigrate.cpp.preprocess.lexer import word_set, words_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, namespace_member_at
from kpsmigrate.cpp.syntax.heads import head_of, namespace_runs
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.statements import statements_between

_WITHOUT_EFFECT = frozenset(("const", "constexpr", "extern", "template"))
_REPEATABLE = frozenset(("inline", "static", "constexpr", "template", "__device__", "__forceinline__"))
_LOCAL_PRAGMA = re.compile(
    r"once|(?:GCC|clang)(?:diagnostic|system_header)|nv_diag|warning|unroll|omp|message"
)


class Statement(NamedTuple):
    """Where one statement of a namespace stands."""

    variant: Variant
    block: Block
    start: int
    end: int
    body: Block | None
    node: Node | None  # None if it cannot be read


class Export(NamedTuple):
    """One statement of a namespace."""

    offset: int
    scope: FullName
    text: str  # up to its body, without white space
    declarations: list[Declaration]
    words: frozenset[str]  # all that it spells before its body
    acts_unnamed: bool  # as an operator, a specialisation or a variable whose constructor registers something
    has_body: bool

    @property
    def identity(self) -> str:
        """Equal for two definitions of one thing in a scope."""
        classes = (each.name for each in self.declarations if each.kind is Kind.CLASS)
        return next(classes, self.text)


class Exports(NamedTuple):
    statements: list[Export]
    macros: dict[str, int]  # where each is defined or undefined
    pragma: int | None  # where one stands that lasts beyond the file


_EXPORTS: Memo[None, Exports] = Memo()


def exports_of(source: SourceFile) -> Exports:
    known = source.memos[_EXPORTS]
    if not known:
        statements = {each.start: export_of(each) for each in statements_of(source)}
        known[None] = Exports(
            list(statements.values()), guard_of(source) | macros_of(source), _lasting_pragma(source)
        )
    return known[None]


def macros_of(source: SourceFile) -> dict[str, int]:
    lines = [directive for directive in source.directives if directive.keyword in ("define", "undef")]
    return {macro_name(source.text, line): line.start for line in reversed(lines[bool(source.guard) :])}


def guard_of(source: SourceFile) -> dict[str, int]:
    """As `macros_of`, for the macro of the include guard."""
    lines = (directive for directive in source.directives if directive.keyword == "define")
    return {macro_name(source.text, line): line.start for line in islice(lines, bool(source.guard))}


def final_macros(source: SourceFile) -> dict[str, str | None]:
    """What each of its macros stands for at the end of the file. None for one that is undefined there."""
    undefined = {macro_name(source.text, d): d.start for d in source.directives if d.keyword == "undef"}
    final: dict[str, str | None] = dict.fromkeys(undefined)
    for macro in source.macros[bool(source.guard) :]:
        if macro.body_start > undefined.get(macro.name, -1):
            final[macro.name] = " ".join(macro.body.code.split())
    return final


def lasting_pragmas(source: SourceFile) -> list[Directive]:
    return [p for p in source.pragmas if not _LOCAL_PRAGMA.match(operand_of(source.text, p))]


def statements_of(source: SourceFile, may_matter: Callable[[str], bool] = bool) -> Iterator[Statement]:
    """Those of its namespaces. Code that `may_matter` turns down is not parsed."""
    for variant in source.variants:
        for block, span in namespace_runs(variant, variant.block_at(0)):
            text = variant.code[slice(*span)].strip()
            for (start, end), node in statements_between(variant, *span) if text and may_matter(text) else ():
                brace = variant.code.find("{", start, end)
                body = variant.block_at(brace + 1) if brace >= 0 else None
                if node is None or node.type != "static_assert_declaration":
                    yield Statement(variant, block, start, end - 1, body, node)


def _lasting_pragma(source: SourceFile) -> int | None:
    lasting = lasting_pragmas(source)
    is_restored = bool(lasting) and "pop" in operand_of(source.text, lasting[-1])
    return lasting[0].start if lasting and not is_restored else None


def export_of(statement: Statement) -> Export:
    variant, block, start, end, body, _ = statement
    head_end = body.open if body else end if variant.code[end] == ";" else end + 1
    words = list(words_in(variant.code, start, head_end))
    is_enum = body is not None and head_of(variant, body).leaks
    later = words_in(variant.code, body.open if is_enum else body.close, end) if body else ()
    found = (namespace_member_at(variant, position, word) for position, word in (*words, *later))
    declared = [each for each in found if each and each.kind is not Kind.SPECIALISATION]
    declared += (d for d in declarations_of(variant, DIRECTIVES).all if d.position == start)
    head = variant.code[start:head_end]
    kinds = {each.kind for each in declared}
    starts_with_macro = (
        bool(words) and words[0].start == start and _is_statement_macro(variant, words[0].text)
    )
    acts_unnamed = (
        not declared
        or starts_with_macro
        or (Kind.FIELD in kinds and _WITHOUT_EFFECT.isdisjoint(word_set(head)))
        or (Kind.FUNCTION in kinds and body is not None and _REPEATABLE.isdisjoint(word_set(head)))
    )
    scope = head_of(variant, block).scope or ()
    spelled = frozenset(word.text for word in words)
    return Export(start, scope, "".join(head.split()), declared, spelled, acts_unnamed, body is not None)


def _is_statement_macro(variant: Variant, word: str) -> bool:
    bodies = (macro.body.code for macro in variant.source.codebase.macros.definitions(word))
    return any(";" in body or "{" in body for body in bodies)
