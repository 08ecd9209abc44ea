"""What a macro does with a word that stands at the edge of one of its arguments."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum, auto
from operator import itemgetter
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declaration_at

_OFFSETOF = ("offsetof", "__builtin_offsetof")


class Use(IntEnum):
    PLAIN = auto()
    STRING = auto()  # #x
    PASTED = auto()  # x##_size
    MEMBER = auto()  # object.x
    QUALIFIED = auto()  # space::x
    DECLARED = auto()  # int x = 0;


class ArgumentRole(NamedTuple):
    use: Use
    body: Variant | None = None  # with `position`, where the macro has the parameter
    position: int = 0
    declaration: Declaration | None = None


class Call(NamedTuple):
    name: str
    position: int
    opening: int


def call_around(variant: Variant, position: int) -> Call | None:
    opening = variant.enclosing(position)
    return (
        Call(*variant.previous_token(opening), opening)
        if opening >= 0 and variant.code[opening] == "("
        else None
    )


class Arguments:
    def __init__(self, macros: MacroTable) -> None:
        self._macros = macros
        self._roles: dict[tuple[Macro, int, bool, bool], list[ArgumentRole]] = {}
        self._latest_call: tuple[Variant, int, list[Span]] | None = None

    def roles(self, variant: Variant, start: int, end: int) -> list[ArgumentRole]:
        """Empty where the text from `start` to `end` is at the edge of no macro argument."""
        return self._roles_at(variant, start, end, True, True, 0)

    def is_only_spelled(self, variant: Variant, start: int, end: int) -> bool:
        """Whether the macro around a word makes a string of it, and never expands it."""
        roles, call = self.roles(variant, start, end), call_around(variant, start)
        macros = [role.body.macro if role.use is Use.STRING and role.body else None for role in roles]
        return bool(call and roles and all(macro and macro.name == call.name for macro in macros))

    def _roles_at(
        self, variant: Variant, start: int, end: int, first: bool, last: bool, shift: int
    ) -> list[ArgumentRole]:
        before, after = variant.previous_token(start)[0], variant.next_token(end)[0]
        first, last = first and before in ("(", ","), last and after in (",", ")")
        call = call_around(variant, start) if first or last else None
        if call is None:
            return []
        if call.name in _OFFSETOF:
            return [ArgumentRole(Use.MEMBER)] if before == "," else []
        macros = [macro for macro in self._macros.definitions(call.name) if macro.parameters]
        if not variant.macro:
            macros = [
                macro for macro in macros if macro.source.path == variant.source.path or not macro.is_private
            ]
        number = self.number_at(variant, call.opening, start) if macros else None
        if number is None:
            return []
        roles = {macro: self._of_argument(macro, number + shift, first, last) for macro in macros}
        if len({frozenset(role.use for role in each) for each in roles.values()}) > 1:
            macros = self._macros.active(call.name, variant.source, variant.base + call.position)
        return [role for macro in macros for role in roles.get(macro, ())]

    def number_at(self, variant: Variant, opening: int, position: int) -> int | None:
        """Of the argument around a position. The words of one call are asked about in turn."""
        if not self._latest_call or self._latest_call[:2] != (variant, opening):
            self._latest_call = variant, opening, argument_spans(variant, opening)
        spans = self._latest_call[2]
        number = bisect_right(spans, position, key=itemgetter(0)) - 1
        return number if number >= 0 and position < spans[number][1] else None

    def _of_argument(self, macro: Macro, number: int, first: bool, last: bool) -> list[ArgumentRole]:
        key = macro, number, first, last
        if key not in self._roles:
            self._roles[key] = []  # a macro may name itself
            self._roles[key] = list(dict.fromkeys(self._read(macro, number, first, last)))
        return self._roles[key]

    def _read(self, macro: Macro, number: int, first: bool, last: bool) -> Iterator[ArgumentRole]:
        body, parameter = macro.body, macro.parameter_for(number)
        shift = max(0, number + 1 - len(macro.parameters or ()))  # among the variable arguments
        for match in whole_word(parameter).finditer(body.code) if parameter else ():
            start, end = match.span()
            before, before_at = body.previous_token(start)
            pasted_to_word = before == "##" and body.previous_token(before_at)[0] != ","
            leads = first and not shift
            if before == "#":
                yield ArgumentRole(Use.STRING, body, start)
            elif (leads and pasted_to_word) or (last and body.next_token(end)[0] == "##"):
                yield ArgumentRole(Use.PASTED)
            elif leads and before in (".", "->", "::"):
                yield ArgumentRole(Use.QUALIFIED, body, start) if before == "::" else ArgumentRole(Use.MEMBER)
            elif leads and last and (declared := declaration_at(body, start, match[0])):
                yield ArgumentRole(Use.DECLARED, body, start, declared)
            else:
                yield from self._roles_at(body, start, end, first, last, shift) or [ArgumentRole(Use.PLAIN)]
