"""Qualified names as they are spelled."""

import re
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, Token
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.flatten import flatten

FullName = tuple[str, ...]  # the components, from the global namespace

# For flattened code, where template arguments are blank.
QUALIFIED = rf"(?:::\s*)?{WORD}(?:\s*<\s*>)?(?:\s*::\s*(?:template\s+)?{WORD}(?:\s*<\s*>)?)*+"

_ONE_TYPE = re.compile(
    rf"\s*(?:(?:typename|const|volatile|struct|class|enum)\s+)*+({QUALIFIED})\s*(?:const\s*)?"
)
_WORD = re.compile(WORD)
_CONTINUATION = re.compile(rf"(?:\s*::\s*{WORD})+")
_SPACED_BEFORE_ROOT = re.compile(r"\s>\s+::\S")
_LOGICAL = re.compile(r"(?:&&|\|\||\?|\band\b|\bor\b)\s*[^\s,.]")
_ANGLE_OR_END = re.compile(r"[<>(){}\[\];]")


class Spelling(NamedTuple):
    words: tuple[str, ...]
    rooted: bool = False  # has a leading `::`


class Name(NamedTuple):
    """A name in a variant, up to the component that it was read from."""

    parts: tuple[Token, ...]
    spelling: Spelling
    start: int  # at the leading `::`, if there is one
    end: int
    before: str  # the token before it

    @property
    def rooted(self) -> bool:
        return self.spelling.rooted

    @property
    def is_member_access(self) -> bool:
        return self.before in (".", "->")

    @property
    def is_dependent(self) -> bool:
        """Whether it continues something that is no name, as in `decltype(x)::y`."""
        return self.before == "::"


def spelling_of(code: str) -> Spelling | None:
    """The name that is the whole of a type, without template arguments. None for `T*` and the like."""
    match = _ONE_TYPE.fullmatch(flatten(code))
    words = tuple(word for word in _WORD.findall(match[1]) if word != "template") if match else ()
    if not match or words[0] in KEYWORDS:
        return None
    return Spelling(words, match[1].startswith("::"))


def name_ending_at(variant: Variant, position: int, word: str) -> Name:
    """The word at `position` with the qualifiers before it."""
    parts: tuple[Token, ...] = (Token(position, word),)
    words: FullName = (word,)
    start, end = position, position + len(word)
    while True:
        before, colons = variant.previous_token(start)
        if before == "template" and (earlier := variant.previous_token(colons))[0] in ("::", ".", "->"):
            before, colons = earlier
        if before != "::":
            return Name(parts, Spelling(words), start, end, before)
        before, at = variant.previous_token(colons)
        if before == ")" and variant.previous_token(max(variant.opening(at), 0))[0] == "decltype":
            return Name(parts, Spelling(words), start, end, "::")
        is_template = before == ">" and not _ends_comparisons(variant, at)
        word, start = (
            variant.previous_token(max(template_start(variant, at), 0)) if is_template else (before, at)
        )
        if not _qualifies(variant, word, colons):
            return Name(parts, Spelling(words, True), colons, end, before)
        parts, words = (Token(start, word), *parts), (word, *words)


def _ends_comparisons(variant: Variant, angle: int) -> bool:
    """As in `a < b && c > ::d`, which has the tokens of `a<b && c>::d`."""
    if (
        not _SPACED_BEFORE_ROOT.match(variant.code, angle - 1)
        or (start := template_start(variant, angle)) < 1
    ):
        return False
    is_spaced = variant.code[start - 1].isspace() and variant.code[start + 1].isspace()
    return is_spaced and _LOGICAL.search(flatten(variant.code[start + 1 : angle])) is not None


def _qualifies(variant: Variant, word: str, at: int) -> bool:
    """`S ::a` is `S::a`, but `return ::a` and `EXPORT ::a` start afresh."""
    if word in KEYWORDS or not _WORD.fullmatch(word):
        return False
    stands_apart = variant.code[at - 1].isspace() and not variant.code[at + 2 : at + 3].isspace()
    return not (stands_apart and variant.source.codebase.macros.may_decorate(word))


def template_start(variant: Variant, position: int) -> int:
    """The `<` that the `>` at `position` closes, or -1 if that is a comparison."""
    code, size = variant.code, len(variant.code)
    depth = 0
    position += 1
    while mark := _ANGLE_OR_END.search(variant.backward, size - position):
        position = size - mark.end()
        if mark[0] in ")]}":
            position = max(variant.opening(position), 0)
        elif mark[0] == ">":
            depth += code[position - 1] != "-"
        elif mark[0] != "<":
            break
        elif (depth := depth - 1) == 0:
            return position
    return -1


def template_end(variant: Variant, position: int) -> int:
    """The `>` that closes the `<` at `position`, or -1 if that is a comparison."""
    depth = 0
    while mark := _ANGLE_OR_END.search(variant.code, position):
        position = mark.end()
        if mark[0] in "([{":
            position = variant.closing(mark.start()) + 1
        elif mark[0] == "<" and depth and variant.code.startswith(("<", "="), position):
            position += 1  # `<<` or `<=`
        elif mark[0] == "<":
            depth += 1
        elif mark[0] != ">":
            break
        elif variant.code[position - 2] != "-" and (depth := depth - 1) == 0:
            return mark.start()
    return -1


def token_after_name(variant: Variant, end: int) -> tuple[str, int]:
    """The token after a word that ends at `end` and after its template arguments, if it has any."""
    token, position = variant.next_token(end)
    if token == "<" and (close := template_end(variant, position)) >= 0:
        return variant.next_token(close + 1)
    return token, position


def words_after(variant: Variant, end: int) -> FullName:
    """The components that continue a name which ends at `end`."""
    match = _CONTINUATION.match(variant.code, end)
    return tuple(_WORD.findall(match[0])) if match else ()


def starts_with(name: FullName, prefix: FullName) -> bool:
    return name[: len(prefix)] == prefix


def common_depth(first: FullName, second: FullName) -> int:
    """How many leading components two names share."""
    differing = (depth for depth, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def written(name: FullName) -> str:
    return "::".join(name)
