"""Telling a word that unqualified lookup resolves from one that is only spelled alike."""

from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.open_macros import token_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import token_after_name
from kpsmigrate.cpp.syntax.statements import in_initialiser_list, starts_trailing_return
from kpsmigrate.cpp.syntax.tree import node_at

_ATTRIBUTE_MARKS = (("[[", 0), ("__attribute__", 2), ("__declspec", 1))  # with how many brackets follow
_ATTRIBUTE_NAMES: Memo[None, set[int]] = Memo()
_BEFORE_LABEL_ADDRESS = ("=", "(", ",", "{", "?", ":", "return")  # GNU's `&&label` has no left operand


def is_looked_up(variant: Variant, start: int, end: int) -> bool:
    """False for a member, a qualified name, a label, an attribute, a pasted word and `x` in `A() : x(1)`."""
    before, before_at = token_before(variant, start)
    after, after_at = variant.next_token(end)
    if before == "template" and (access := variant.previous_token(before_at))[0] in (".", "->", "::"):
        before, before_at = access
    if before in (".", "->"):
        return token_after_name(variant, end)[0] == "::" or starts_trailing_return(variant, before_at)
    if before in ("::", "goto", "##") or (before in ("module", "import") and after in (";", ".", ":")):
        return False
    if before == "&&" and variant.previous_token(before_at)[0] in _BEFORE_LABEL_ADDRESS:
        return False
    if before in ("(", "[", ",") and start in _attribute_names(variant):
        return False
    if after == ":":
        return not _is_label(variant, start, before)
    if after == "]":  # asm("" : [name] "r"(value))
        return not (before == "[" and variant.next_token(after_at + 1)[0] == '"')
    return after != "##" and not (after in ("(", "{") and in_initialiser_list(variant, start))


def _attribute_names(variant: Variant) -> set[int]:
    """Where `unused`, `format` and `printf` stand in `[[unused]]` and `__attribute__((format(printf)))`."""
    known = variant.memos[_ATTRIBUTE_NAMES]
    if None not in known:
        known[None] = {at for opening in _attribute_lists(variant) for at in _names_in_list(variant, opening)}
    return known[None]


def _attribute_lists(variant: Variant) -> Iterator[int]:
    """The innermost bracket of each."""
    for mark, brackets in _ATTRIBUTE_MARKS:
        at = variant.code.find(mark)
        while at >= 0:
            opening = at + len(mark) - 1
            for _ in range(brackets):
                opening = variant.next_token(min(opening + 1, len(variant.code)))[1]
            if variant.code.startswith(("(", "["), opening):
                yield opening
            at = variant.code.find(mark, at + 1)


def _names_in_list(variant: Variant, opening: int) -> Iterator[int]:
    for at, word in words_in(variant.code, opening, variant.closing(opening)):
        if variant.enclosing(at) == opening:
            yield at
            bracket, inside = variant.next_token(at + len(word))
            if bracket == "(" and word.strip("_") in ("format", "mode", "access"):
                yield variant.next_token(inside + 1)[1]


def _is_label(variant: Variant, start: int, before: str) -> bool:
    """Also GNU's designator in `{x: 1}`."""
    word = node_at(variant, start) if before in ("", ";", "{", "}", ":", ")", ",", "else") else None
    return word is not None and word.type in ("statement_identifier", "field_identifier")
