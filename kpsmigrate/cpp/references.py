"""Telling a word that unqualified lookup resolves from one that is only spelled alike."""

from kpsmigrate.cpp.names import token_after_name
from kpsmigrate.cpp.statements import in_initialiser_list, starts_trailing_return
from kpsmigrate.cpp.view import View


def is_looked_up(view: View, start: int, end: int) -> bool:
    """False for a member, a qualified name, a label, a module, a pasted word and `x` in `A() : x(1) {}`."""
    before, before_at = view.previous_token(start)
    after, after_at = view.next_token(end)
    if before in (".", "->"):
        return token_after_name(view, end)[0] == "::" or starts_trailing_return(view, before_at)
    if before in ("::", "goto", "##") or (before in ("module", "import") and after in (";", ".", ":")):
        return False
    if after == ":":
        return not _is_label(view, start, before)
    if after == "]":  # asm("" : [name] "r"(value))
        return not (before == "[" and view.next_token(after_at + 1)[0] == '"')
    return after != "##" and not (after in ("(", "{") and in_initialiser_list(view, start))


def _is_label(view: View, start: int, before: str) -> bool:
    if before == ":":
        return "?" not in view.code[view.statement_start(start) : start]
    return before in ("", ";", "{", "}")
