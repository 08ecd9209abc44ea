"""The one place that tells code from comments, literals and directives.

Source text is Latin-1, so that it has one character for each byte and offsets hold for both.
"""

import re
from array import array
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from kpsmigrate.core.text import as_source_text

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
REST_OF_DIRECTIVE = rf"(?:[^\n/\"'\\]++|{_SPLICE}|{_NOT_CODE.replace('mark', 'inner')}|[^\n])*+"
_ELEMENT = re.compile(f"({_NOT_CODE}|#{REST_OF_DIRECTIVE}|{_SPLICE})", re.ASCII)
_IN_DIRECTIVE = re.compile(f"({_NOT_CODE}|{_SPLICE})", re.ASCII)
_WORD = re.compile(WORD)
_WORD_CHARACTER = re.compile(f"[{WORD_CHARACTERS}]")
_WORD_END = re.compile(WORD_END)
_WHOLE_WORD = re.compile(WORD_START + WORD)
_TOKEN = re.compile(
    rf"""{_NOT_CODE}|{WORD}|\.?\d(?:[eEpP][+-]|'?\w|\.)*+
    |\.\.\.|::|->\*?|\.\*|<=>|\+\+|--|&&|\|\||\#\#|[-+*/%&|^!=<>]=|(?!{_SPLICE})\S""",
    re.ASCII | re.VERBOSE,
)

Span = tuple[int, int]


class Lexed:
    """`code` is as long as the text. Comments, directives and the insides of literals are spaces in it."""

    def __init__(self, text: str, element: re.Pattern[str]) -> None:
        pieces = element.split(text)
        stride = element.groups + 1
        elements = pieces[1::stride]
        blanked = pieces[: 2 * len(elements) + 1]
        blanked[::2] = pieces[::stride]
        blanked[1::2] = [
            " " * len(each) if each[0] in "/#\\" or len(each) == 1 else '"'.ljust(len(each) - 1) + '"'
            for each in elements
        ]
        self.code = "".join(blanked)
        self._ends = array("L", accumulate(map(len, blanked)))
        self._firsts = "".join(map(itemgetter(0), elements))

    @cached_property
    def comments(self) -> list[Span]:
        """Those outside directives."""
        return self._spans("/")

    @cached_property
    def directives(self) -> list[Span]:
        return self._spans("#")

    def _spans(self, first: str) -> list[Span]:
        ends = self._ends
        return [(ends[2 * n], ends[2 * n + 1]) for n, each in enumerate(self._firsts) if each == first]


class Token(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def lex(text: str) -> Lexed:
    return Lexed(text.replace(BOM, "   ", 1) if text.startswith(BOM) else text, _ELEMENT)


def lex_directive(text: str) -> Lexed:
    """Lex text that lies inside one directive. Line splices become spaces, and `#` is an operator."""
    return Lexed(text, _IN_DIRECTIVE)


def tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Tokens, comments among them. `<` and `>` stay single, since `>>` may close two argument lists."""
    start = start or (len(BOM) if text.startswith(BOM) else 0)
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        yield Token(match.start(), match[0])


def first_token(text: str, start: int, end: int) -> Token | None:
    match = _TOKEN.search(text, start, end)
    return Token(match.start(), match[0]) if match else None


def words_in(code: str, start: int, end: int) -> Iterator[Token]:
    """The identifiers of code that holds no comments or literals."""
    matches = _WHOLE_WORD.finditer(code, start, end)
    return (Token(match.start(), match[0]) for match in matches if match[0] not in KEYWORDS)


def positions_of(code: str, word: str, following: re.Pattern[str] = _WORD_END) -> Iterator[int]:
    """As `whole_word` finds them, for words that are too many to compile a pattern for each."""
    end = 0
    while (start := code.find(word, end)) >= 0:
        end = start + len(word)
        if following.match(code, end) and not (start and _WORD_CHARACTER.match(code, start - 1)):
            yield start


@cache
def whole_word(word: str) -> re.Pattern[str]:
    return re.compile(whole_word_pattern(word))


def whole_word_pattern(word: str) -> str:
    # The word comes first, because the regex engine searches quickly only for a leading literal.
    literal = re.escape(word)
    return rf"{literal}{WORD_END}(?:(?<![{WORD_CHARACTERS}]{literal})|(?<=\A{BOM}{literal}))"


def word_set(code: str) -> set[str]:
    """The identifiers and keywords of code that holds no comments or literals."""
    return set(_WHOLE_WORD.findall(code))


def is_word(text: str) -> bool:
    """Whether a token is an identifier or a keyword."""
    return _WORD.fullmatch(text) is not None


def is_identifier(text: str) -> bool:
    return _WORD.fullmatch(text) is not None and text not in KEYWORDS


def is_rule_identifier(text: str) -> bool:
    """For a rule's own text, where a character beyond ASCII may be no letter."""
    return is_identifier(as_source_text(text)) and text.replace("$", "_").isidentifier()
