"""Uses that need a class's body although they do not name the class, as `delete Make()` does."""

import re
from collections.abc import Iterable

from kpsmigrate.cpp.headers.exports import Export
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.heads import head_of

_DELETION = re.compile(r"\bdelete\s*[\w(*\[]")
_LOOKS_INSIDE = re.compile(r"\b(?:sizeof|alignof|typeid|dynamic_cast)\b|(?:[=(,;{]|\breturn)\s*\*")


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
    start = max(variant.statement_start(position) - 1, 0)
    return bool(_LOOKS_INSIDE.search(variant.code, start, position)) or deletes(variant)


def deletes(variant: Variant) -> bool:
    """Deleting an object of an incomplete class builds, and skips its destructor."""
    return bool(_DELETION.search(variant.code))
