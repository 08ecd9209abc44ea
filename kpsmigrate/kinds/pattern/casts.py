"""Telling a cast from parentheses around an operand: `(T) - x` negates, and `(a) - x` subtracts."""

import re

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import spelling_of
from kpsmigrate.kinds.pattern.items import BUILT_IN, Item
from kpsmigrate.kinds.pattern.precedence import BINARY

_MAX_TYPE = 400  # characters
_SURELY_TYPE = re.compile(
    rf"\s*(?:(?:const|struct|typename|{'|'.join(BUILT_IN)})\b(?!\s*[({{])|[\w:\s]+_t\s*$|.*[*&]\s*$)",
    re.DOTALL,
)


def is_cast(variant: Variant, group: Item, following: Item) -> bool:
    if following.text not in ("(", "*", "&", "-", "+", "++", "--"):
        is_operand = following.is_word or following.is_string or following.text.lstrip(".")[:1].isdigit()
        return following.text in ("!", "~", "::") or (is_operand and following.text not in BINARY)
    if group.end - group.start > _MAX_TYPE:
        return False
    inside = variant.code[group.start + 1 : group.end - 1]
    if _SURELY_TYPE.match(inside):
        return True
    spelling = spelling_of(inside)
    if spelling is None:
        return False
    word = spelling.words[-1]
    declared = declarations_of(variant, word)
    if nearest := next(declared.around(group.start), None) or next(iter(declared.of_namespaces), None):
        return nearest.kind in (Kind.CLASS, Kind.ALIAS, Kind.TYPE_PARAMETER)
    # `(Kind)(x)` is far more common than `(Function)(x)`, and `(std::max)(a, b)` is lower case.
    return following.text == "(" and word.lstrip("$")[:1].isupper()
