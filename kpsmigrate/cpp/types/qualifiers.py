"""`const`, `volatile` and references. They are known of the types that code spells, and of no expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.model import FOREIGN, UNKNOWN, Either, Later, Qualified, Type, Written

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

REFERENCES = frozenset(("&", "&&"))
_WORDS = ("const", "volatile")
_MAX_STEPS = 40


def qualified_by(holder: Node, type_: Type) -> Type:
    """With the `const` and `volatile` that stand directly in a declaration, or after a `*`."""
    first = holder.field("declarator")
    text = holder.variant.code[holder.start : first.start if first else holder.end]
    for each in holder.children if any(word in text for word in _WORDS) else ():
        if each.type == "type_qualifier" and each.text in _WORDS:
            type_ = Qualified(type_, each.text)
    return type_


def qualifiers_of(types: Types, type_: Type) -> frozenset[str] | None:
    """The outermost ones, so `const` and `&` for `const A&`. None where they are not known."""
    found: set[frozenset[str]] = set()
    pending = [(type_, frozenset[str]())]
    for each, outer in pending:
        if isinstance(each, Qualified) and each.mark:
            pending.append((each.to, _within(outer, each.mark)))
        elif isinstance(each, Written):
            pending.append((types.step(each), outer))
        elif isinstance(each, Either):
            pending += ((option, outer) for option in each.options)
        elif isinstance(each, Qualified | Later) or each in (UNKNOWN, FOREIGN):
            return None
        else:
            found.add(outer)
        if len(found) > 1 or len(pending) > _MAX_STEPS:
            return None
    return found.pop()


def _within(outer: frozenset[str], mark: str) -> frozenset[str]:
    """A reference cannot be constant, and two references collapse into one."""
    if mark not in REFERENCES:
        return outer | {mark}
    return frozenset(("&" if "&" in outer else mark,))
