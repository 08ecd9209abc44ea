"""Uses that need a class's body although they do not name the class, as `delete Make()` does."""

import re
from collections.abc import Iterable

from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.exports import Export
from kpsmigrate.cpp.heads import head_of
from kpsmigrate.cpp.view import View

_DELETION = re.compile(r"\bdelete\s*[\w(*\[]")
_LOOKS_INSIDE = re.compile(r"\b(?:sizeof|alignof|typeid|dynamic_cast)\b|(?:[=(,;{]|\breturn)\s*\*")


def carriers_of(classes: Iterable[Declaration], statements: Iterable[Export]) -> dict[str, bool]:
    """The names that some statements declare with one of the classes, and whether each use needs its body."""
    # A pointer to a derived class may be converted anywhere.
    is_derived = {each.name: bool(head_of(each.view, each.body).bases) for each in classes if each.body}
    carriers: dict[str, bool] = {}
    for statement in statements:
        if named := statement.words & is_derived.keys():
            for each in statement.declarations:
                if each.kind in (Kind.FUNCTION, Kind.FIELD):
                    carriers[each.name] = carriers.get(each.name) or any(is_derived[n] for n in named)
    return carriers


def may_look_behind_pointer(view: View, position: int) -> bool:
    """Whether code may need what a pointer at a place points to, without naming a member."""
    start = max(view.statement_start(position) - 1, 0)
    return bool(_LOOKS_INSIDE.search(view.code, start, position)) or deletes(view)


def deletes(view: View) -> bool:
    """Deleting an object of an incomplete class builds, and skips its destructor."""
    return bool(_DELETION.search(view.code))
