"""A point in the code, with what it can see."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from kpsmigrate.cpp.preprocess.directives import Arms, exclusive
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.out_of_line import friend_taking, out_of_line_anchor
from kpsmigrate.cpp.syntax.statements import statement_at


class LookupContext:
    """`inner` holds the namespaces that a macro expanded here opens around the name."""

    def __init__(self, variant: Variant, position: int, inner: FullName = ()) -> None:
        self.variant = variant
        self.position = position
        self.inner = inner
        self.arms: Arms = variant.source.conditionals.at(variant.base + position)
        self._code = variant.source.codebase
        self._sees_macros = False

    @cached_property
    def files(self) -> FileSet:
        """The other files that it sees."""
        return self._included(surely=False)

    def _included(self, surely: bool) -> FileSet:
        source, offset = self.variant.source, self.variant.base + self.position
        # Headers that come after a macro's definition may be read before it is expanded.
        return self._code.visibility.at(source, offset, surely, everything=bool(source.directive_at(offset)))

    def seeing(self, files: FileSet) -> "LookupContext":
        place = LookupContext(self.variant, self.position, self.inner)
        place.files, place._sees_macros = files, self._sees_macros
        return place

    def seeing_macros(self) -> "LookupContext":
        """The same place, which also sees the members that macros declare in headers."""
        place = LookupContext(self.variant, self.position, self.inner)
        place._sees_macros = True
        return place

    def surroundings(self, words: FullName) -> Hashable | None:
        """Equal for places in a variant where a name must mean the same. None if a local may be meant."""
        variant, position = self.variant, self.position
        own = [declarations_of(variant, word) for word in (DIRECTIVES, *words)]
        if any(next(declared.around(position), None) for declared in own[:2]) or self._wanted_namespace:
            return None
        if friend_taking(variant, position):
            return None
        block = variant.block_at(position)
        while block.parent and head_of(variant, block).kind is BlockKind.CODE:
            block = block.parent
        above = tuple(declared.count_above(position) for declared in own)
        return (
            self.inner,
            block,
            out_of_line_anchor(variant, position),
            above,
            self.arms,
            self.files,
            self._sees_macros,
        )

    def sees(self, declaration: Declaration) -> bool:
        """For a declaration of its own variant."""
        comes_first = declaration.start <= self.position or declaration.of_class
        is_compiled = not (self.arms and exclusive(declaration.arms, self.arms))
        return comes_first and is_compiled and self._considers(declaration)

    def _considers(self, declaration: Declaration) -> bool:
        """`using namespace a;` and `namespace b = a;` look past an `a` that is no namespace."""
        is_namespace = declaration.kind in (Kind.NAMESPACE, Kind.DIRECTIVE)
        if is_namespace or declaration.name != self._wanted_namespace:
            return True
        return declaration.variant.previous_token(declaration.position)[0] == "namespace"

    @cached_property
    def _wanted_namespace(self) -> str | None:
        variant = self.variant
        first, start = variant.next_token(variant.statement_start(self.position))
        statement = statement_at(variant, start) if first in ("using", "namespace") else None
        if statement is None or statement.type not in ("using_declaration", "namespace_alias_definition"):
            return None
        is_of_namespace = any(part.type == "namespace" for part in statement.parts)
        return statement.children[-1].text if is_of_namespace and self.position < statement.end else None

    def members(self, scope: FullName, word: str) -> list[Declaration]:
        """What a namespace or class itself declares under a name."""
        own = [
            d for d in members_in(self.variant, word) if scope in (d.scope, d.other_scope) and self.sees(d)
        ]
        others = self._code.index(word).members(scope, self.files)
        others += (each for each in self._made_members(word) if each.scope == scope)
        return [*own, *(filter(self._considers, others) if word == self._wanted_namespace else others)]

    def sees_class_member(self, word: str) -> bool:
        own = declarations_of(self.variant, word).of_classes
        is_made = any(each.of_class for each in self._made_members(word))
        return bool(own) or is_made or self._code.index(word).has_class_members(self.files)

    def scopes_declaring(self, word: str) -> list[FullName]:
        others = (*members_in(self.variant, word), *self._made_members(word))
        return self._code.index(word).scopes(self.files) + [each.scope or () for each in others]

    def _made_members(self, word: str) -> list[Declaration]:
        made = self._code.rescoping.rivals.made_by_macros(word) if self._sees_macros else []
        return [declaration for file, declaration in made if file & self.files]

    def is_sure_of(self, declarations: list[Declaration]) -> bool:
        """Whether one of them is there in every configuration that compiles this place."""
        own = [declaration.arms for declaration in declarations if declaration.variant is self.variant]
        if own and self.variant.source.conditionals.cover(own, self.arms):
            return True
        if any(each in self._made_members(each.name) and not each.arms for each in declarations):
            return True
        foreign = {
            (d.name, d.scope) for d in declarations if d.variant is not self.variant and d.scope is not None
        }
        by_file = defaultdict(list)
        for name, scope in foreign:
            borrowed = self.files & ~self._included(surely=False)
            for found in self._code.index(name).members(scope, self._included(surely=True) | borrowed):
                by_file[found.variant.source].append(found.arms)
        return any(source.conditionals.cover(arms, self.arms) for source, arms in by_file.items())
