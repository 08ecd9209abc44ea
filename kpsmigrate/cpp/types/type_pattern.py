"""How a rule names types."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from kpsmigrate.cpp.syntax.names import FullName


class TypePattern(NamedTuple):
    globs: tuple[str, ...]  # for the trailing components of a name
    mark: str | None = None  # `&` or `*`, if it takes only references or only pointers
    excludes: bool = False

    def fits(self, name: FullName) -> bool:
        """Whether the trailing components that both have agree."""
        return all(map(fnmatchcase, reversed(name), reversed(self.globs)))

    def names(self, name: FullName) -> bool:
        return len(name) >= len(self.globs) and self.fits(name)
