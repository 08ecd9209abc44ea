"""Words before a keyword that can only start a declaration or a statement. They are macros."""

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn
from kpsmigrate.cpp.syntax.macro_uses import Use
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS

_KEYWORDS = CLASS_KEYS | {"namespace", "using", "template", "extern", "typedef"}
_AFTER_STATEMENT_KEYWORD = {"if": "(", "for": "(", "while": "(", "switch": "(", "try": "{", "do": "{"}


def for_leading_macros(excerpt: Excerpt) -> list[StandIn]:
    """The parser would take `BEGIN_CODE namespace {}` for a variable with an initialiser."""
    if excerpt.words.isdisjoint(_KEYWORDS) and excerpt.words.isdisjoint(_AFTER_STATEMENT_KEYWORD):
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
    if not uses or at >= excerpt.end:
        return []
    following, has_call = variant.next_token(at + len(word))[0], any(use.opening is not None for use in uses)
    if word in _AFTER_STATEMENT_KEYWORD:  # `BEGIN_CODE if (a) {}` would pass for a function
        is_sure = following == _AFTER_STATEMENT_KEYWORD[word] and not has_call
    else:  # in C's `f(a) struct S* a; {`, a function comes first
        after_name = variant.next_token(variant.next_token(at + len(word))[1] + len(following))[0]
        may_be_parameter = word in CLASS_KEYS and has_call and "{" not in (following, after_name)
        is_sure = _starts_declaration(word, following) and not may_be_parameter
    return [stand_in for use in uses for stand_in in use.blanked()] if is_sure else []


def _starts_declaration(keyword: str, following: str) -> bool:
    """In C, most of these are names like any other."""
    if keyword in ("extern", "template"):
        return following == ('"' if keyword == "extern" else "<")
    if keyword == "typedef":  # `T typedef U;` has its type first
        return is_word(following) and not is_identifier(following)
    return keyword in _KEYWORDS and (following in ("{", "[") or is_word(following))
