"""What lookup returns."""

from collections.abc import Iterable
from typing import NamedTuple

from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.names import FullName


class Binding(NamedTuple):
    """One thing that a name can stand for. Given `namespace b = a; using T = b::S;`:

    `b::S` has the names b::S and a::S, and `T` has the name T and the alias chain T, b::S, a::S.
    """

    names: tuple[FullName, ...]  # none for a local, a template parameter or a member of one
    alias_chain: tuple[
        FullName, ...
    ]  # the names, then those that aliases lead to; the last is the thing's own
    declaration: Declaration | None  # None where no file declares it: it is assumed, or taken as global


OPAQUE = Binding((), (), None)


def undeclared(*names: FullName) -> Binding:
    return Binding(names, names, None)


def joined(scopes: Iterable[FullName], word: str) -> tuple[FullName, ...]:
    return tuple((*scope, word) for scope in scopes)


def unique(names: tuple[FullName, ...]) -> tuple[FullName, ...]:
    """Keeps the last of each, so that a thing's own name stays at the end."""
    return tuple(dict.fromkeys(names[::-1]))[::-1] if len(names) > 1 else names
