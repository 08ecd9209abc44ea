"""How tightly the parts of an expression bind. A higher number binds tighter."""

from typing import NamedTuple

NO_EXPRESSION = 0  # a statement or a declaration
COMMA = 1
ASSIGNMENT = 2  # also `? :` and `throw`
UNARY = 15
POSTFIX = 16
NAME = 17  # also a type
_INSEPARABLE = 18


class Role(NamedTuple):
    precedence: int
    left: int = 0  # the least precedence of what may stand on its left without parentheses
    right: int = 0
    starts: bool = False  # whether an expression can start with it
    ends: bool = False


BREAK = Role(NO_EXPRESSION)  # `;`, `return`, a block, the condition of an `if`
OPERAND = Role(NAME, starts=True, ends=True)
PRIMARY = Role(POSTFIX, starts=True, ends=True)  # a literal, or brackets that follow no operand
PREFIX = Role(UNARY, right=UNARY, starts=True)
SUFFIX = Role(POSTFIX, left=POSTFIX, ends=True)  # arguments, a subscript, `++`
DOT = Role(POSTFIX, POSTFIX, NAME)
SCOPE = Role(NAME, NAME, NAME)
ROOT = Role(NAME, right=NAME, starts=True)  # a leading `::`
TAIL = Role(NAME, left=_INSEPARABLE, ends=True)  # the `b` of `a.b` and `a::b`, the `int` of `long int`
TEMPLATE_ARGUMENTS = Role(NAME, left=NAME, ends=True)
QUALIFIER = Role(NAME, starts=True)  # `const` or `struct` before a type
PACK_SIZE = Role(UNARY, right=_INSEPARABLE)  # the `...` of `sizeof...`
POINTER = Role(NAME, ends=True)  # `*`, `&` or `const` at the end of a type

_LEFT_TO_RIGHT = (
    "|| or",
    "&& and",
    "| bitor",
    "^ xor",
    "& bitand",
    "== != not_eq",
    "< > <= >=",
    "<=>",
    "<< >>",
    "+ -",
    "* / %",
    ".* ->*",
)
ASSIGNING = frozenset(
    ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "and_eq", "or_eq", "xor_eq")
)
BINARY = {
    ",": Role(COMMA, ASSIGNMENT, ASSIGNMENT),
    **dict.fromkeys(("?", *ASSIGNING), Role(ASSIGNMENT, ASSIGNMENT + 1, ASSIGNMENT)),
    **{
        operator: Role(precedence, precedence, precedence + 1)
        for precedence, operators in enumerate(_LEFT_TO_RIGHT, ASSIGNMENT + 1)
        for operator in operators.split()
    },
}
LEADING = {
    **dict.fromkeys(("+", "-", "*", "&", "!", "~", "++", "--", "not", "compl"), PREFIX),
    **dict.fromkeys(("sizeof", "alignof", "delete", "co_await"), PREFIX),
    **dict.fromkeys(("throw", "co_yield"), Role(ASSIGNMENT, right=ASSIGNMENT, starts=True)),
    **dict.fromkeys(("const", "volatile", "struct", "class", "union", "enum"), QUALIFIER),
    "typename": Role(NAME, right=NAME, starts=True),
    "new": Role(UNARY, right=NAME, starts=True),  # so the `T(x)` of `new T(x)` is no call
    "#": Role(POSTFIX, right=_INSEPARABLE, starts=True),
    "using": Role(NO_EXPRESSION, right=NAME),
}
