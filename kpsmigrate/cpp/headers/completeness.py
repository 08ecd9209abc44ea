"""Uses that need a class's body although they do not name the class, as `delete Make()` does."""

from collections.abc import Iterable
from itertools import takewhile

from kpsmigrate.cpp.headers.exports import Export
from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.tree import node_at

_INSPECTIONS = frozenset(("sizeof", "alignof", "typeid", "dynamic_cast"))


def carriers_of(classes: Iterable[Declaration], statements: Iterable[Export]) -> dict[str, bool]:
    """The names that some statements declare with one of the classes, and whether each use needs its body."""
    # A pointer to a derived class may be converted anywhere.
    is_derived = {each.name: bool(head_of(each.variant, each.body).bases) for each in classes if each.body}
    carriers: dict[str, bool] = {}
    for statement in statements:
        if named := statement.words & is_derived.keys():
            for each in statement.declarations:
                if each.kind in (Kind.FUNCTION, Kind.FIELD):
                    carriers[each.name] = carriers.get(each.name) or any(is_derived[n] for n in named)
    return carriers


def may_look_behind_pointer(variant: Variant, position: int) -> bool:
    """Whether code may need what a pointer at a place points to, without naming a member."""
    if deletes(variant) or _INSPECTIONS & word_set(
        variant.code[variant.statement_start(position) : position]
    ):
        return True
    word = node_at(variant, position)
    above = takewhile(lambda node: not node.type.endswith("statement"), word.ancestors() if word else ())
    return any(node.type == "pointer_expression" and node.text.startswith("*") for node in above)


def deletes(variant: Variant) -> bool:
    """Deleting an object of an incomplete class builds, and skips its destructor."""
    words = whole_word("delete").finditer(variant.code)
    return any(
        variant.previous_token(word.start())[0] != "=" or variant.next_token(word.end())[0] != ";"
        for word in words
    )
