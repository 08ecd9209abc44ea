"""How to write a full name at a site, so that it means what it should and the code still parses."""

from kpsmigrate.changes import Edit, replace
from kpsmigrate.cpp.heads import namespace_at
from kpsmigrate.cpp.lexer import is_identifier
from kpsmigrate.cpp.names import FullName, template_start
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import Moves


def is_hidden(moves: Moves, view: View, position: int, name: FullName) -> bool:
    """Whether a full name needs a leading `::`, as the code is or once its namespace has moved."""
    code = view.source.codebase
    if code.lookup.is_hidden(view, position, name):
        return True
    for scope in moves.gained_scopes(namespace_at(view, position)):
        if (*scope, name[0]) in code.assumed or code.declarations_in_root((*scope, name[0]), view.source):
            return True
    return False


def leading_colons(view: View, position: int) -> str | None:
    """None in C, and after a type, since `S ::a::f()` reads as `S::a::f()`."""
    if view.source.is_c(view.base + position):
        return None
    before, at = view.previous_token(position)
    if before == ">":
        before = view.previous_token(max(template_start(view, at), 0))[0]
    elif before == ")" and view.previous_token(max(view.opening(at), 0))[0] == "decltype":
        return None
    if is_identifier(before) and not view.source.codebase.macros.may_decorate(before):
        return None
    return " ::" if view.code[position - 1 : position] == ":" else "::"


def qualifier_edit(moves: Moves, view: View, position: int, name: FullName) -> Edit | None:
    """Makes the bare word at a position into the full name that it means."""
    scope = moves.renamed(name[:-1])
    needs_colons = not scope or is_hidden(moves, view, position, (*scope, name[-1]))
    colons = leading_colons(view, position) if needs_colons else ""
    if colons is None:
        return None
    offset = view.base + position
    return replace(offset, offset, colons + "".join(f"{part}::" for part in scope))
