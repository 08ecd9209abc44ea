"""A point in the code, with what it can see."""

from typing import NamedTuple

from kpsmigrate.cpp.declarations import Declaration
from kpsmigrate.cpp.directives import Arms, exclusive
from kpsmigrate.cpp.index import members_in
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.view import View
from kpsmigrate.cpp.visibility import FileSet


class Place(NamedTuple):
    view: View
    position: int
    arms: Arms
    files: FileSet  # the other files that it sees
    inner: FullName = ()  # namespaces that a macro expanded here opens around the name

    def sees(self, declaration: Declaration) -> bool:
        """For a declaration of its own view."""
        comes_first = declaration.start <= self.position or declaration.of_class
        return comes_first and not (self.arms and exclusive(declaration.arms, self.arms))

    def members(self, scope: FullName, word: str) -> list[Declaration]:
        """What a namespace or class itself declares under a name."""
        own = [d for d in members_in(self.view, word) if scope in (d.scope, d.enum_scope) and self.sees(d)]
        return own + self.view.source.codebase.index(word).members(scope, self.files)

    def is_sure_of(self, declarations: list[Declaration]) -> bool:
        """Whether one of them is there in every configuration that compiles this place."""
        source = self.view.source
        code = source.codebase
        by_file: dict[str, list[Declaration]] = {}
        for declaration in declarations:
            by_file.setdefault(declaration.view.source.path, []).append(declaration)
        first = declarations[0]
        if first.view is not self.view and first.scope is not None:
            surely = code.visibility.at(source, self.view.base + self.position, surely=True)
            borrowed = self.files & ~code.visibility.at(source, self.view.base + self.position)
            by_file = {source.path: by_file.get(source.path, [])}
            for declaration in code.index(first.name).members(first.scope, surely | borrowed):
                by_file.setdefault(declaration.view.source.path, []).append(declaration)
        return any(
            group and group[0].view.source.conditionals.cover([d.arms for d in group], self.arms)
            for group in by_file.values()
        )


def place_at(view: View, position: int) -> Place:
    source, offset = view.source, view.base + position
    return Place(
        view, position, source.conditionals.at(offset), source.codebase.visibility.at(source, offset)
    )
