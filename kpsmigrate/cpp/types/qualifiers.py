"""`const`, `volatile` and references. They are known of the types that code spells, and of no expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.model import FOREIGN, UNKNOWN, Either, Later, Qualified, Type, Written

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

REFERENCES = frozenset(("&", "&&"))
_WORDS = ("const", "volatile")
_MAX_ALIASES = 20


def qualified_by(holder: Node, type_: Type) -> Type:
    """With the `const` and `volatile` that stand directly in a declaration, or after a `*`."""
    first = holder.field("declarator")
    text = holder.variant.code[holder.start : first.start if first else holder.end]
    for each in holder.children if any(word in text for word in _WORDS) else ():
        if each.type == "type_qualifier" and each.text in _WORDS:
            type_ = Qualified(type_, each.text)
    return type_


def qualifiers_of(types: Types, type_: Type, depth: int = 0) -> frozenset[str] | None:
    """The outermost ones, so `const` and `&` for `const A&`. None where they are not known."""
    match type_:
        case Qualified(to, mark):
            inner = qualifiers_of(types, to, depth) if mark else None
            if inner is None or mark is None:
                return None
            if REFERENCES.isdisjoint(inner):
                return inner | {mark}
            return inner - {"&&"} | {"&"} if mark == "&" else inner  # references collapse
        case Written() if depth < _MAX_ALIASES:
            return qualifiers_of(types, types.step(type_), depth + 1)
        case Either(options):
            distinct = {qualifiers_of(types, each, depth + 1) for each in options}
            return distinct.pop() if len(distinct) == 1 else None
    return None if isinstance(type_, Written | Later) or type_ in (UNKNOWN, FOREIGN) else frozenset()
