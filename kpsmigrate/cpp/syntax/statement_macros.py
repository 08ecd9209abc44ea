"""Undefined macros that need no semicolon, and so pass for the type of the statement after them.

`BEGIN_UNLOCKED read(file);` calls `read`, and `LOCK_TYPE guard(mutex);` declares `guard`.
"""

from bisect import bisect_left

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.macro_uses import ends_in_capitals
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.sorts import Sort, Sorts

_IS_NO_TYPE: Memo[str, bool] = Memo()
_PAIRED = frozenset(("BEGIN", "END"))
_NEVER_AFTER_TYPE = (
    "}",
    "auto",
    "do",
    "for",
    "if",
    "return",
    "switch",
    "throw",
    "try",
    "using",
    "void",
    "while",
)


def macro_before(declarator: Declarator, sorts: Sorts) -> Node | None:
    """The seeming type of the first declarator of a statement in a function, if that is such a macro."""
    kind, name = declarator.type, declarator.name
    if kind and _starts_operation(kind, sorts):
        return kind
    if not kind or kind.type != "type_identifier" or not ends_in_capitals(kind.text):
        return None
    variant = kind.variant
    is_known = kind.text in variant.source.codebase.macros or sorts.sort_of(kind) is not Sort.UNKNOWN
    if is_known or (variant.macro and variant.macro.has_parameter(kind.text)):
        return None
    is_called = variant.next_token(name.end)[0] == "(" and not declarator.has_layer("pointer_declarator")
    if not (is_called or declarator.value):
        return None
    is_likely = (
        _is_no_type(variant, kind.text)
        or sorts.is_declared_beside(name.text, name.start)
        or (is_called and _is_only_called(declarator))
    )
    return kind if is_likely and not sorts.names_type(kind) else None


def _starts_operation(word: Node, sorts: Sorts) -> bool:
    """As `#define ALSO ok &&` does where `ok` is a variable. With a type there, it would be a reference."""
    for body in (macro.body for macro in word.variant.source.codebase.macros.definitions(word.text)):
        operator, at = body.previous_token(len(body.code))
        left = body.previous_token(at)[0] if operator in ("&&", "&", "*") else ""
        if is_identifier(left) and sorts.nearest(left, word.start)[0] is Sort.VALUE:
            return True
    return False


def _is_no_type(variant: Variant, word: str) -> bool:
    """Going by its name, by a partner that ends it, and by its other uses in the file."""
    known, code = variant.memos[_IS_NO_TYPE], variant.code
    if word not in known:
        known[word] = (
            not _PAIRED.isdisjoint(word.split("_"))
            or any(any(positions_of(code, partner)) for partner in (f"END_{word}", f"{word}_END"))
            or any(
                variant.next_token(at + len(word))[0] in _NEVER_AFTER_TYPE for at in positions_of(code, word)
            )
        )
    return known[word]


def _is_only_called(declarator: Declarator) -> bool:
    """Whether the rest of its block has no use for a variable of that name."""
    name, variant = declarator.name, declarator.name.variant
    places = variant.word_index.get(name.text, [])
    later = places[bisect_left(places, name.end) : bisect_left(places, variant.block_at(name.start).close)]
    return all(variant.next_token(at + len(name.text))[0] == "(" for at in later)
