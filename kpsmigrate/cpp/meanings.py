"""What lookup returns."""

from collections.abc import Iterable
from typing import NamedTuple

from kpsmigrate.cpp.declarations import Declaration
from kpsmigrate.cpp.names import FullName


class Meaning(NamedTuple):
    """One thing that a name can stand for. Given `namespace b = a; using T = b::S;`:

    `b::S` has the names b::S and a::S, and `T` has the name T and the trail T, b::S, a::S.
    """

    names: tuple[FullName, ...]  # none for a local, a template parameter or a member of one
    trail: tuple[FullName, ...]  # the names, then those that aliases lead to; the last is the thing's own
    declaration: Declaration | None  # None where no file declares it: it is assumed, or taken as global


OPAQUE = Meaning((), (), None)


def undeclared(*names: FullName) -> Meaning:
    return Meaning(names, names, None)


def joined(scopes: Iterable[FullName], word: str) -> tuple[FullName, ...]:
    return tuple((*scope, word) for scope in scopes)


def unique(names: tuple[FullName, ...]) -> tuple[FullName, ...]:
    """Keeps the last of each, so that a thing's own name stays at the end."""
    return tuple(dict.fromkeys(names[::-1]))[::-1] if len(names) > 1 else names
