"""The functions, variables and macros that a function or a macro uses, directly or not, in any file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_word, positions_of, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.definitions import defining_span, definitions_of
from kpsmigrate.cpp.semantics.macro_reach import reach_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at
from kpsmigrate.cpp.syntax.out_of_line import may_be_defined_name

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_REACHED: Memo[Spelling, _Reached] = Memo()


def is_reached_from(name: Spelling, variant: Variant, position: int) -> bool:
    """Whether a place may run when the function or macro that a header has under a name is used."""
    code = variant.source.codebase
    known = code.memos[_REACHED]
    if name not in known:
        known[name] = _Reached(code, name)
    if variant.macro:
        return variant.macro in known[name].macros
    return any(start <= position <= end for start, end in known[name].spans.get(variant.source.path, ()))


class _Reached:
    def __init__(self, code: Codebase, name: Spelling) -> None:
        self._code = code
        self.spans: dict[str, set[Span]] = defaultdict(set)
        self.macros: set[Macro] = set()
        self._unread: list[tuple[Variant, Span]] = []
        self._wanted: dict[FullName, Declaration] = {}  # declared in one place, and defined in another
        self._add_macros(code.macros.definitions(name.words[0]) if len(name.words) == 1 else ())
        self._add_declarations(each for each in self._in_headers(name) if each.kind is Kind.FUNCTION)
        sought: set[FullName] = set()
        while self._unread or self._wanted.keys() - sought:
            while self._unread:
                self._read(*self._unread.pop())
            # One search of the root serves all the names that are as many calls away.
            self._add_definitions(self._wanted.keys() - sought)
            sought.update(self._wanted)

    def _in_headers(self, name: Spelling) -> Iterator[Declaration]:
        """A name with no leading `::` stands for all that end in it, but a bare word for no member."""
        index, headers = self._code.index(name.words[-1]), self._code.visibility.headers
        if name.rooted:
            return iter(index.members(name.words[:-1], headers))
        return (
            each
            for each in index.everywhere(headers)
            if _full_name(each)[-len(name.words) :] == name.words and (name.words[1:] or not each.of_class)
        )

    def _add_macros(self, macros: Iterable[Macro]) -> None:
        reached = {each for macro in macros if macro not in self.macros for each in reach_of(macro).macros}
        for macro in reached - self.macros:
            self.macros.add(macro)
            for position, word in words_in(macro.body.code, 0, len(macro.body.code)):
                is_free = not (macro.has_parameter(word) or word in self._code.macros)
                if is_free and _may_lead_on(macro.body, position, word):
                    name = name_ending_at(macro.body, position, word)
                    self._add_declarations(() if name.is_member_access else self._in_headers(name.spelling))

    def _add_declarations(self, declarations: Iterable[Declaration]) -> None:
        for each in declarations:
            is_code = each.kind is Kind.FUNCTION or (each.kind is Kind.FIELD and not each.of_class)
            if not is_code or each.scope is None or each.variant.macro:
                continue
            span = defining_span(each)
            if span and (each.kind is Kind.FIELD or each.variant.code[span[1]] == "}"):
                self._add_span(each.variant, span)
            else:
                self._wanted[_full_name(each)] = each

    def _add_definitions(self, names: set[FullName]) -> None:
        holders = self._code.files_naming({name[-1] for name in names})
        for name in names:
            word, paths = name[-1], holders[name[-1]]
            if self._wanted[name].of_class:  # a method is defined behind its class's name
                paths = self._code.files_holding(name[-2], paths)
            for variant in (each for path in paths for each in self._code.source_file(path).variants):
                if any(_may_define(variant, at, word) for at in positions_of(variant.code, word)):
                    for each in definitions_of(variant, word):
                        if each.is_code and each.name == name:
                            self._add_span(variant, each.span)

    def _add_span(self, variant: Variant, span: Span) -> None:
        spans = self.spans[variant.source.path]
        if span not in spans:
            spans.add(span)
            self._unread.append((variant, span))

    def _read(self, variant: Variant, span: Span) -> None:
        # Types take a while to load, and few new names are functions of the root.
        from kpsmigrate.cpp.types.inference import types_of
        from kpsmigrate.cpp.types.shapes import readable_at

        members, macros = types_of(self._code).members, self._code.macros
        for position, word in words_in(variant.code, span[0], span[1] + 1):
            if word in macros:
                self._add_macros(macros.active(word, variant.source, position))
            elif _may_lead_on(variant, position, word) and (node := readable_at(variant, position)):
                found, _ = members.at(node)
                self._add_declarations(filter(None, (each.entity.declaration for each in found)))


def _may_lead_on(variant: Variant, position: int, word: str) -> bool:
    """Whether a word may be a function or a namespace's variable. Looking the others up would be slow."""
    name, after = name_ending_at(variant, position, word), variant.next_token(position + len(word))[0]
    if name.parts[0].text == "std" or after == "::" or is_word(after):
        return False
    if name.is_member_access:
        return after in ("(", "<")
    nearest = None if name.parts[1:] else next(declarations_of(variant, word).around(position), None)
    return nearest is None or nearest.kind is Kind.FUNCTION


def _may_define(variant: Variant, position: int, word: str) -> bool:
    start = name_ending_at(variant, position, word).start
    is_used = variant.previous_token(start)[0] in (".", "->", "=", ",", "return")
    return not is_used and may_be_defined_name(variant, position)


def _full_name(declared: Declaration) -> FullName:
    return (*(declared.scope or ()), declared.name)
