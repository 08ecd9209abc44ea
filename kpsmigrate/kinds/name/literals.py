"""Literals that depend on an old name: the program or its tools read them as that name."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from kpsmigrate.changes import Doubt
from kpsmigrate.cpp.arguments import Role, Use, call_around
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.names import Name, name_ending_at
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import filled_in
from kpsmigrate.kinds.name.rule import NameRule

_TAKES_SYMBOL = re.compile(
    r"\b(?:dlv?sym|GetProcAddress|(?:cu|hip)(?:Module|Library)Get\w+|alias|ifunc|weakref)\s*\([^;]*\Z"
)
_TAKES_CODE = re.compile(r"_Pragma|_*(?:asm|volatile)_*|goto")
_SYMBOL_PRAGMA = re.compile(r"\s*(?:weak|redefine_extname|comment\s*\(\s*linker)\b")
_LITERAL_BEFORE = re.compile(r'"([^"\n]*)"\s*#\s*\Z')
_LITERAL_AFTER = re.compile(r'\w+\s*"([^"\n]*)"')
_REACH = 200  # characters read on either side of a word


def in_literals(code: Codebase, rule: NameRule, paths: Sequence[str]) -> Iterator[Doubt]:
    word, literals = rule.old[-1], _Literals(code, rule)
    for source in (
        map(code.outline, code.files_holding(word, paths)) if word != rule.new[-1] or rule.old[:-1] else ()
    ):
        for match in re.finditer(re.escape(word), source.text):
            if use := literals.use_at(source, match.start()):
                message = filled_in(rule, f"{use}. Change it by hand, or add a skip comment.")
                yield Doubt(rule.id, source.path, match.start(), "spelled-elsewhere", message)


class _Literals:
    def __init__(self, code: Codebase, rule: NameRule) -> None:
        self._code, self._rule, self._word = code, rule, rule.old[-1]

    def use_at(self, source: Outline, offset: int) -> str | None:
        text = source.text
        directive = source.directive_at(offset)
        if source.comment_at(offset) or (directive and directive.keyword == "include"):
            return None
        is_whole = bool(whole_word(self._word).match(text, offset))
        if directive and directive.keyword == "pragma":
            is_symbol = is_whole and _SYMBOL_PRAGMA.match(text, directive.operand)
            return "This may name the symbol {old}" if is_symbol else None
        for view in source.views_at(offset)[:1] or _views_around(source, offset):
            position = offset - view.base
            if not view.code.startswith(self._word, position):
                return self._in_literal(view, offset, is_whole)
            is_declared_name = is_whole and self._word not in self._code.macros
            if is_declared_name and self._code.arguments.is_only_spelled(
                view, position, position + len(self._word)
            ):
                return self._as_string(_argument(view, position, self._word))
        return None

    def _in_literal(self, view: View, offset: int, is_whole: bool) -> str | None:
        text, start = view.source.text, max(0, offset - _REACH)
        call = call_around(view, offset - view.base) if is_whole else None
        if call and _TAKES_CODE.fullmatch(call.name) and (call.name == "_Pragma" or not self._rule.old[:-1]):
            return "The compiler reads this as code, so it may name {old}"
        opening, closing = text.rfind('"', start, offset), text.find('"', offset, offset + _REACH)
        literal = text[opening + 1 : closing] if opening >= 0 and closing >= 0 else ""
        if literal == self._word and _TAKES_SYMBOL.search(text, start, opening):
            return "This may name the symbol {old}"
        return self._as_string(literal)

    def _as_string(self, literal: str) -> str | None:
        is_same = literal and " " not in literal and literal in self._stringified
        return "A macro makes this same string of {old} with #" if is_same else None

    @cached_property
    def _stringified(self) -> set[str]:
        """The strings that `#` makes of the old name, or made before it was renamed."""
        code, strings = self._code, set[str]()
        for word, paths in code.files_naming({self._word, self._rule.new[-1]}).items():
            for source in map(code.outline, paths):
                for offset in source.offsets_of(word):
                    for view in source.views_at(offset)[:1]:
                        if spelled := _argument(view, offset - view.base, word):
                            name = name_ending_at(view, offset - view.base, word)
                            strings.update(self._strings_of(view, name, spelled[: -len(word)] + self._word))
        return strings

    def _strings_of(self, view: View, name: Name, spelled: str) -> Iterator[str]:
        roles, call = self._code.arguments.roles(view, name.start, name.end), call_around(view, name.start)
        quoting = [role for role in roles if role.use is Use.STRING]
        # Any macro may be passed to a list such as `#define OPS(X) X(add)`.
        is_listed = call and view.macro and view.macro.has_parameter(call.name)
        if is_listed or 0 < len(quoting) < len(roles):
            meanings = self._code.lookup.resolve(view, name.start, name.spelling)
            if any(self._rule.old in each.names or self._rule.new in each.names for each in meanings):
                yield spelled
                yield from (_with_neighbours(role, spelled) for role in quoting)


def _views_around(source: Outline, offset: int) -> list[View]:
    """For a place in a literal, which is blank in all of them."""
    if macro := source.macro_at(offset):
        return [macro.body] if offset >= macro.body_start else []
    return [] if source.directive_at(offset) else source.views[:1]


def _argument(view: View, position: int, word: str) -> str:
    """The name that ends in a word, if that is all of an argument."""
    if not view.code.startswith(word, position) or view.next_token(position + len(word))[0] not in (",", ")"):
        return ""
    name = name_ending_at(view, position, word)
    return view.code[name.start : name.end] if name.before in ("(", ",") else ""


def _with_neighbours(role: Role, spelled: str) -> str:
    """As `"op." #name` joins them."""
    assert role.body
    text, offset = role.body.source.text, role.body.base + role.position
    before = _LITERAL_BEFORE.search(text, max(0, offset - _REACH), offset)
    after = _LITERAL_AFTER.match(text, offset)
    return (before[1] if before else "") + spelled + (after[1] if after else "")
