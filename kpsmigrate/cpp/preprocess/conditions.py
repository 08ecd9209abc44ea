"""The value of an `#if` condition, where only some macros are known."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import is_identifier, lex_directive, tokens

Value = int | None  # None where it is unknown

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)[uUlL]*")
_SHIFT = re.compile(r"<<|>>")
_SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "true": "1", "false": "0"}
_MAX_SHIFT = 63
_UNARY: dict[str, Callable[[int], int]] = {
    "!": operator.not_,
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
}
# The loosest first. Where C and Python round or shift differently, the result is unknown.
_BINARY: list[dict[str, Callable[[int, int], Value]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {
        "<<": lambda a, b: a << b if 0 <= b <= _MAX_SHIFT else None,
        ">>": lambda a, b: a >> b if 0 <= b <= _MAX_SHIFT else None,
    },
    {"+": operator.add, "-": operator.sub},
    {
        "*": operator.mul,
        "/": lambda a, b: a // b if a >= 0 and b > 0 else None,
        "%": lambda a, b: a % b if a >= 0 and b > 0 else None,
    },
]


class MacroState(NamedTuple):
    is_defined: bool | None
    value: Value


UNKNOWN = MacroState(None, None)
UNDEFINED = MacroState(False, 0)


def condition_tokens(text: str) -> list[str]:
    """Those of text from inside a directive."""
    code = lex_directive(text).code
    shifts = {match.start() for match in _SHIFT.finditer(code)}
    return [
        word * 2 if start in shifts else _SPELLED_OUT.get(word, word)
        for start, word in tokens(code)
        if start - 1 not in shifts
    ]


def evaluate(condition: Sequence[str], macros: Mapping[str, MacroState]) -> Value:
    reader = _Reader(condition, macros)
    try:
        value = reader.choice()
        reader.expect("")
    except (_Unreadable, RecursionError):
        return None
    return value


class _Unreadable(Exception):
    pass


class _Reader:
    def __init__(self, condition: Sequence[str], macros: Mapping[str, MacroState]) -> None:
        self._rest = list(reversed(condition))
        self._macros = macros

    def expect(self, token: str) -> None:
        if self._take() != token:
            raise _Unreadable

    def choice(self) -> Value:
        test = self._binary(0)
        if not self._skips("?"):
            return test
        first = self.choice()
        self.expect(":")
        second = self.choice()
        if test is None:
            return first if first == second else None
        return first if test else second

    def _binary(self, level: int) -> Value:
        if level == len(_BINARY):
            return self._operand()
        left = self._binary(level + 1)
        while self._rest and self._rest[-1] in _BINARY[level]:
            sign, right = self._take(), self._binary(level + 1)
            if left is not None and right is not None:
                left = _BINARY[level][sign](left, right)
            elif sign == "||" and (left or right):
                left = 1
            else:
                left = 0 if sign == "&&" and 0 in (left, right) else None
        return left

    def _operand(self) -> Value:
        token = self._take()
        if token in _UNARY:
            value = self._operand()
            return None if value is None else _UNARY[token](value)
        if token == "(":
            value = self.choice()
            self.expect(")")
            return value
        if token == "defined":
            is_parenthesised, name = self._skips("("), self._take()
            if is_parenthesised:
                self.expect(")")
            return self._macros.get(name, UNKNOWN).is_defined
        if number := _INTEGER.fullmatch(token.replace("'", "")):
            return int(number[1], 8 if number[1].isdigit() and number[1][0] == "0" else 0)
        if not is_identifier(token):
            raise _Unreadable
        if self._skips("("):
            self._skip_arguments()
            return None
        return self._macros.get(token, UNKNOWN).value

    def _skip_arguments(self) -> None:
        while self._rest and self._rest[-1] != ")":
            if self._take() == "(":
                self._skip_arguments()
        self.expect(")")

    def _take(self) -> str:
        return self._rest.pop() if self._rest else ""

    def _skips(self, token: str) -> bool:
        return self._rest[-1:] == [token] and bool(self._take())
