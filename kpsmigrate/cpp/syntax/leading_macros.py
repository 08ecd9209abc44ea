"""Words before a keyword that can only start a declaration. They are macros, whatever their spelling."""

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn
from kpsmigrate.cpp.syntax.macro_uses import Use
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS

_KEYWORDS = CLASS_KEYS | {"namespace", "using", "template", "extern", "typedef"}


def for_leading_macros(excerpt: Excerpt) -> list[StandIn]:
    """The parser would take `BEGIN_CODE namespace {}` for a variable with an initialiser."""
    if excerpt.words.isdisjoint(_KEYWORDS):
        return []
    variant = excerpt.variant
    uses: list[Use] = []
    word, at = variant.next_token(excerpt.start)
    while at < excerpt.end and is_identifier(word):
        following, opening = variant.next_token(end := at + len(word))
        end = min(variant.closing(opening) + 1, excerpt.end) if following == "(" else end
        uses.append(Use(Token(at, word), end, opening if following == "(" else None, "", ""))
        word, at = variant.next_token(end)
    if word == "inline":
        word, at = variant.next_token(at + len(word))
    # In C's `f(a) struct S* a; {`, a function comes first.
    may_be_old_style = word in CLASS_KEYS and any(use.opening is not None for use in uses)
    if (
        at >= excerpt.end
        or may_be_old_style
        or not _starts_declaration(word, variant.next_token(at + len(word))[0])
    ):
        return []
    return [stand_in for use in uses for stand_in in use.blanked()]


def _starts_declaration(keyword: str, following: str) -> bool:
    """In C, most of these are names like any other."""
    if keyword in ("extern", "template"):
        return following == ('"' if keyword == "extern" else "<")
    if keyword == "typedef":  # `T typedef U;` has its type first
        return is_word(following) and not is_identifier(following)
    return keyword in _KEYWORDS and (following == "{" or is_word(following))
