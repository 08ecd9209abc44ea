"""Which uses of macros may give a word another scope than the code around it shows.

These tests only choose what is worth expanding. The expansion decides.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.expanded_file import ExpandedFile, expanded_copies
from kpsmigrate.cpp.preprocess.lexer import positions_of, whole_word_pattern, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.head_macros import HeadMacros, end_of_use, macros_in
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at, namespace_block
from kpsmigrate.cpp.syntax.out_of_line import defined_name_at, out_of_line_anchor
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_AFFECTING: Memo[str, frozenset[str]] = Memo()
_IS_SURROUNDED: Memo[int, bool] = Memo()
_USES: Memo[tuple[str, frozenset[str]], tuple[Span, ...]] = Memo()
_COPIES: Memo[tuple[Span, ...], list[ExpandedFile]] = Memo()


class ScopingMacros:
    def __init__(self, code: Codebase) -> None:
        self._code, self._table = code, code.macros
        self.declaring = cache(self._find_declaring)
        self.rescoping_callers = cache(self._find_rescoping_callers)
        self.affecting = cache(self._find_affecting)
        self._finder = cache(WordFinder)
        self._wrapped: dict[str, list[tuple[Macro, str]]] = {}
        self._heads = HeadMacros(code.macros)

    def _find_declaring(self, word: str) -> frozenset[str]:
        """The macros that declare a word of their own, also through others."""
        table = self._table
        raw = table.bodies_holding([word.partition(" ")[0]])
        likely = {name for name, body in raw if opened_in(body, word) != []}
        bodies = (macro.body for name in likely for macro in table.definitions(name))
        declared = (each for body in bodies for each in declarations_of(body, word).all)
        own = {
            each.variant.macro.name
            for each in declared
            if each.variant.macro and each.kind is not Kind.NAMESPACE
        }
        if word == DIRECTIVES:  # `#define USE using namespace` leaves the name to its user
            own |= {name for name, body in raw if body.split()[-1] in (b"using", b"namespace")}
        return frozenset((own | table.names_reaching(own)).difference(table.unbalanced) if own else ())

    def _find_affecting(self, word: str) -> frozenset[str]:
        """The macros after whose use a word may mean something else."""
        return self.declaring(word) | self.declaring(DIRECTIVES)

    def affecting_in(self, source: SourceFile, word: str) -> frozenset[str]:
        """Those that a file uses, and those that declare the word as their argument there."""
        known = source.memos[_AFFECTING]
        if word not in known:
            known[word] = frozenset()
            names = self.affecting(word)
            uses = self._finder(names).whole_words(source.code.encode("latin-1")) if names else []
            known[word] = frozenset((*(name for _, name in uses), *self._declaring_argument(source, word)))
        return known[word]

    def _declaring_argument(self, source: SourceFile, word: str) -> Iterator[str]:
        for start in (match.start() for match in _ending_argument(word).finditer(source.code)):
            for variant in source.variants_at(start)[:1]:
                roles = self._code.arguments.roles(variant, start, start + len(word))
                if any(role.declaration for role in roles) and (call := call_around(variant, start)):
                    yield call.name

    def surround(self, variant: Variant, position: int) -> bool:
        """Whether a macro that may open a scope holds a position, or heads the code that does."""
        opening, block = variant.enclosing(position), variant.block_at(position)
        is_in_namespace = opening == block.open and namespace_block(variant, block) is block
        if is_in_namespace and self._heads.any_before(variant, position):
            return True
        if opening < 0:
            return False
        known, is_block = variant.memos[_IS_SURROUNDED], variant.code[opening] == "{"
        if opening not in known:
            known[opening] = self.surround(variant, opening) or (
                is_block and self._heads.any_before(variant, opening)
            )
        return known[opening] or (not is_block and self._is_wrapped(variant, opening, position))

    def _is_wrapped(self, variant: Variant, opening: int, position: int) -> bool:
        """Whether a macro may put the argument around a position in a scope."""
        wrapped = self._wrapped_by(variant.previous_token(opening)[0])
        number = self._code.arguments.number_at(variant, opening, position) if wrapped else None
        if number is None:
            return False
        own = variant.macro
        is_rest = (
            own and own.variadic and own.parameters and variant.next_token(position)[0] == own.parameters[-1]
        )
        return any(
            macro.parameter_for(each) == parameter
            for macro, parameter in wrapped
            for each in range(number, max(number, len(macro.parameters or ()) if is_rest else 0) + 1)
        )

    def rescope(self, variant: Variant, position: int) -> bool:
        """As `surround`, where a macro's own body may open the scope too."""
        return self.surround(variant, position) or (
            variant.macro is not None and _opens_scope(variant, position)
        )

    def _find_rescoping_callers(self, macro: Macro) -> list[Macro]:
        """The macros that expand another inside a scope of their own."""
        callers = self._code.expansions.enclosing_macros(macro)
        names = {each.name for each in callers}
        return [
            each
            for each in callers[1:]
            if any(self._holds_in_scope(each, name) for name in names.intersection(each.body.word_index))
        ]

    def copies_of(
        self, source: SourceFile, word: str, also: frozenset[str] = frozenset()
    ) -> list[ExpandedFile]:
        """With the macros expanded that could matter to a word, and `also` some others."""
        mattering, copies = source.memos[_USES], source.memos[_COPIES]
        if (word, also) not in mattering:
            mattering[word, also] = tuple(self._uses_in(source, word, self.affecting_in(source, word) | also))
        if (uses := mattering[word, also]) not in copies:  # for most words, the same ones matter
            copies[uses] = expanded_copies(source, uses) if uses else []
        return copies[uses]

    def _uses_in(self, source: SourceFile, word: str, names: frozenset[str]) -> Iterator[Span]:
        end = 0
        for start, name in macros_in(self._table, source.code, 0, len(source.code)):
            for variant in source.variants_at(start)[:1] if start >= end else ():
                stop = end_of_use(variant, start + len(name))
                used = (each for _, each in macros_in(self._table, variant.code, start, stop))
                matters = not names.isdisjoint(used) or self._heads.heads(variant, start, name)
                matters = matters or self._wraps_word(variant, start, stop, word)
                if matters and not source.has_directive(start, stop):
                    yield start, (end := stop)

    def _wraps_word(self, variant: Variant, start: int, end: int, word: str) -> bool:
        """Whether the use of a macro may put a word in a scope, or a macro that leads to the word."""
        (_, name), *arguments = words_in(variant.code, start, end)
        opening = variant.next_token(start + len(name))[1]
        return bool(self._wrapped_by(name)) and any(
            (each == word or self._table.reaching(word).whole_words(each.encode("latin-1")))
            and self._is_wrapped(variant, opening, at)
            for at, each in arguments
        )

    def _wrapped_by(self, name: str) -> list[tuple[Macro, str]]:
        """The parameters that a macro may put in a scope."""
        if name not in self._wrapped:
            self._wrapped[name] = []  # a macro may name itself
            self._wrapped[name] = [
                (macro, parameter)
                for macro in self._table.definitions(name)
                for parameter in macro.parameters or ()
                if self._holds_in_scope(macro, parameter)
            ]
        return self._wrapped[name]

    def _holds_in_scope(self, macro: Macro, word: str) -> bool:
        body = macro.body
        return any(namespace_at(body, at) or self.rescope(body, at) for at in positions_of(body.code, word))


@cache
def _ending_argument(word: str) -> re.Pattern[str]:
    return re.compile(rf"{whole_word_pattern(word)}\s*[,)]")


def _opens_scope(body: Variant, position: int) -> bool:
    """Whether a macro's own body puts a position in a scope that only an expansion shows."""
    assert body.macro
    block = body.block_at(position)
    while block.parent:
        head = head_of(body, block)
        is_pasted = head.kind is not BlockKind.CODE and "##" in body.code[head.start : block.open]
        if head.bases or is_pasted or any(body.macro.has_parameter(name.text) for name in head.names):
            return True
        block = block.parent
    anchor = out_of_line_anchor(body, position) if "::" in body.code else None
    return anchor is not None and defined_name_at(body, anchor) is not None
