"""Macros that leave a construct open, for the word after their use to complete.

#define STATE state->
STATE count = 0;   // `count` is a member, and nothing is declared
"""

import re
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, Token, is_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant

JOINING = (".", "->", "::")
OPEN_KEYWORDS = ("goto", "for", "if", "while", "switch")

_ENDINGS: Memo[Macro, frozenset[str]] = Memo()
# A type may end in `*`, `&` or `>` too, and an operand in `++` or `--`.
_LAST_OPERATOR = re.compile(r"(?:[-+*/%&|^<>=!]*=|<<?|\|\|?|(?<!\+)\+|(?<!-)-|[/%^!~])\Z")


class OpenUse(NamedTuple):
    name: Token
    end: int  # after its arguments, if it has any
    endings: frozenset[str]  # the open token of each definition, which is empty for a complete one

    @property
    def ending(self) -> str:
        """The one that matters most to the next word."""
        return next((each for each in JOINING if each in self.endings), max(self.endings))


def token_before(variant: Variant, position: int) -> tuple[str, int]:
    """As `previous_token`, or else what a macro there leaves open, and where its use starts."""
    token, at = variant.previous_token(position)
    use = open_use_ending_in(variant, token, at)
    return (use.ending, use.name.start) if use else (token, at)


def open_use_before(variant: Variant, position: int) -> OpenUse | None:
    return open_use_ending_in(variant, *variant.previous_token(position))


def open_use_ending_in(variant: Variant, token: str, at: int) -> OpenUse | None:
    if token != ")" and not token.isidentifier():
        return None
    use = _use_ending_in(variant, token, at)
    return use if use and any(use.endings) else None


def _use_ending_in(variant: Variant, token: str, at: int) -> OpenUse | None:
    is_called, table = token == ")", variant.source.codebase.macros
    name, start = variant.previous_token(max(variant.opening(at), 0)) if is_called else (token, at)
    if not table.count(name) or (variant.macro and variant.macro.has_parameter(name)):
        return None
    if not any(_endings_of(macro) != {""} for macro in table.definitions(name)):
        return None  # finding the active definitions may read the include graph
    macros = table.active(name, variant.source, variant.base + start)
    fitting = (macro for macro in macros if (macro.parameters is not None) == is_called)
    return OpenUse(Token(start, name), at + len(token), frozenset().union(*map(_endings_of, fitting)))


def _endings_of(macro: Macro) -> frozenset[str]:
    known, body = macro.source.memos[_ENDINGS], macro.body
    if macro not in known:
        known[macro] = frozenset([""])  # a macro may name itself
        inner = open_use_before(body, len(body.code))
        known[macro] = inner.endings if inner else frozenset([_open_token(body)])
    return known[macro]


def _open_token(body: Variant) -> str:
    code, (last, at) = body.code.strip(), body.previous_token(len(body.code))
    if last in JOINING:
        return "" if last == "." and body.previous_token(at)[0][:1].isdigit() else last
    if last in OPEN_KEYWORDS or (last == "," and not _may_declare(body)):
        return last
    if code in ("++", "--") or (code.endswith(">>") and "<" not in code):
        return code[-2:]
    operator = _LAST_OPERATOR.search(code[-len("<<=") :])
    return operator[0] if operator and "operator" not in code else ""


def _may_declare(body: Variant) -> bool:
    """As `Context* context,` does, and `context,` does not."""
    first, at = body.next_token(0)
    second = body.next_token(at + len(first))[0]
    return first in KEYWORDS or is_word(second) or second in ("*", "&", "&&", "<", "::", "")
