"""Macros that may paste an old name together with `##`."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.semantics.pasting import pasting_macros
from kpsmigrate.kinds.name.moves import blocker
from kpsmigrate.kinds.name.rule import NameRule


def in_pastes(code: Codebase, rule: NameRule) -> Iterator[Diagnostic]:
    if not pasting_macros(code, rule.old[-1]):
        return
    from kpsmigrate.cpp.types.pasted_words import paste_sites  # few names need it

    message = "A macro may paste {old} together there. Edit that by hand, or add a skip comment there."
    for source, offset in dict.fromkeys(paste_sites(code, rule.old[-1])):
        yield blocker(rule, source, offset, "token-paste", message)
