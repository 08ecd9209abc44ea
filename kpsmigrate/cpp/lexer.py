"""The one place that tells code from comments, literals and directives.

Source text is Latin-1, so that it has one character for each byte and offsets hold for both.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

WORD_CHARACTERS = r"0-9A-Za-z_$\x80-\xff"
WORD = rf"[A-Za-z_$\x80-\xff][{WORD_CHARACTERS}]*+"
WORD_START = rf"(?<![{WORD_CHARACTERS}])"
WORD_END = rf"(?![{WORD_CHARACTERS}])"
BOM = "\xef\xbb\xbf"

KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires return short signed sizeof static static_assert
    static_cast struct switch template this thread_local throw true try typedef typeid typename union
    unsigned using virtual void volatile wchar_t while xor xor_eq""".split()  # noqa: SIM905
)

_SPLICE = r"\\[ \t]*+\r?\n"
_LINE_COMMENT = r"//[^\n]*+(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+"
_BLOCK_COMMENT = r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_RAW_STRING = (
    r'"(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))(?P<mark>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=mark)"|\Z)'
)
# An unclosed literal ends with its line, as in `#error don't` and in the prose of an `#if 0`.
_STRING = r'"[^"\\\n]*+(?:\\(?:\r\n|(?s:.))[^"\\\n]*+)*+"?'
# In 1'000 the quote separates digits.
_CHARACTER = r"'(?:(?<![0-9A-Fa-f]')|(?<=\bu8')|(?<=case'))(?:[^'\\\n]|\\.){1,16}+'"
_NOT_CODE = f"{_LINE_COMMENT}|{_BLOCK_COMMENT}|{_RAW_STRING}|{_STRING}|{_CHARACTER}"
_REST_OF_LINE = rf"(?:[^\n/\"'\\]++|{_SPLICE}|{_NOT_CODE.replace('mark', 'inner')}|[^\n])*+"
_ELEMENT = re.compile(f"{_NOT_CODE}|#{_REST_OF_LINE}", re.ASCII)
_IN_DIRECTIVE = re.compile(f"{_NOT_CODE}|{_SPLICE}", re.ASCII)
_TOKEN = re.compile(
    rf"""{_NOT_CODE}|{WORD}|\.?\d(?:[eEpP][+-]|'?\w|\.)*+
    |\.\.\.|::|->\*?|\.\*|<=>|\+\+|--|&&|\|\||\#\#|[-+*/%&|^!=<>]=|(?!{_SPLICE})\S""",
    re.ASCII | re.VERBOSE,
)

Span = tuple[int, int]


class Lexed(NamedTuple):
    code: str  # as long as the text; comments and directives are spaces, and so are the insides of literals
    comments: list[Span]  # outside directives
    directives: list[Span]


class Token(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def lex(text: str) -> Lexed:
    return _blank(text.replace(BOM, "   ", 1) if text.startswith(BOM) else text, _ELEMENT)


def lex_directive(text: str) -> Lexed:
    """Lex text that lies inside one directive. Line splices become spaces, and `#` is an operator."""
    return _blank(text, _IN_DIRECTIVE)


def _blank(text: str, element: re.Pattern[str]) -> Lexed:
    pieces = []
    comments = []
    directives = []
    position = 0
    for match in element.finditer(text):
        start, end = span = match.span()
        first = text[start]
        pieces.append(text[position:start])
        position = end
        if first == "/":
            comments.append(span)
        elif first == "#":
            directives.append(span)
        elif first != "\\" and end - start > 1:
            pieces.append(f'"{" " * (end - start - 2)}"')
            continue
        pieces.append(" " * (end - start))
    pieces.append(text[position:])
    return Lexed("".join(pieces), comments, directives)


def tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Tokens, comments among them. `<` and `>` stay single, since `>>` may close two argument lists."""
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        yield Token(match.start(), match[0])


@cache
def whole_word(word: str) -> re.Pattern[str]:
    # The word comes first, because the regex engine searches quickly only for a leading literal.
    literal = re.escape(word)
    return re.compile(f"{literal}(?<![{WORD_CHARACTERS}]{literal}){WORD_END}")


def is_identifier(text: str) -> bool:
    return re.fullmatch(WORD, text) is not None and text not in KEYWORDS
