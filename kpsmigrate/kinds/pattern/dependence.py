"""Code whose type depends on a template's parameter, so that its members need `template` or `typename`."""

from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.term_reading import term_at

_MAX_STEPS = 4


def is_dependent(variant: Variant, start: int, end: int, steps: int = 0) -> bool:
    """Whether a word in a span is a type parameter, or a local whose declaration has one."""
    for position, word in words_in(variant.code, start, end):
        local = next(declarations_of(variant, word).around(position), None)
        if local is None or local.position == position or variant.previous_token(position)[0] in (".", "->"):
            continue
        if local.kind is Kind.TYPE_PARAMETER:
            return True
        owner = term_at(variant, local.position).parent
        if not owner or steps == _MAX_STEPS:
            continue
        is_deduced = local.kind is Kind.ALIAS or any(part.text == "auto" for part in owner.parts)
        if is_deduced and owner.type == "parameter_declaration":
            return True
        if is_dependent(variant, owner.start, owner.end if is_deduced else local.position, steps + 1):
            return True
    return False
