"""Telling a word that unqualified lookup resolves from one that is only spelled alike."""

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import token_after_name
from kpsmigrate.cpp.syntax.statements import in_initialiser_list, starts_trailing_return
from kpsmigrate.cpp.syntax.tree import node_at

_BEFORE_LABEL_ADDRESS = ("=", "(", ",", "{", "?", ":", "return")  # GNU's `&&label` has no left operand


def is_looked_up(variant: Variant, start: int, end: int) -> bool:
    """False for a member, a qualified name, a label, a module, a pasted word and `x` in `A() : x(1) {}`."""
    before, before_at = variant.previous_token(start)
    after, after_at = variant.next_token(end)
    if before in (".", "->"):
        return token_after_name(variant, end)[0] == "::" or starts_trailing_return(variant, before_at)
    if before in ("::", "goto", "##") or (before in ("module", "import") and after in (";", ".", ":")):
        return False
    if before == "&&" and variant.previous_token(before_at)[0] in _BEFORE_LABEL_ADDRESS:
        return False
    if after == ":":
        return not _is_label(variant, start, before)
    if after == "]":  # asm("" : [name] "r"(value))
        return not (before == "[" and variant.next_token(after_at + 1)[0] == '"')
    return after != "##" and not (after in ("(", "{") and in_initialiser_list(variant, start))


def _is_label(variant: Variant, start: int, before: str) -> bool:
    """Also GNU's designator in `{x: 1}`."""
    word = node_at(variant, start) if before in ("", ";", "{", "}", ":", ")", ",", "else") else None
    return word is not None and word.type in ("statement_identifier", "field_identifier")
