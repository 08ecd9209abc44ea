"""What a declaration is to name lookup."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from kpsmigrate.cpp.preprocess.directives import Arms
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.names import FullName, Spelling

DIRECTIVES = "using namespace"  # the name under which using-directives are filed


class Kind(IntEnum):
    NAMESPACE = auto()
    CLASS = auto()  # or enum
    SPECIALISATION = auto()  # of a class; it declares no name
    ALIAS = auto()  # of a type or a namespace
    USING = auto()
    DIRECTIVE = auto()
    TYPE_PARAMETER = auto()
    FUNCTION = auto()
    CONSTANT = auto()  # an enumerator or a non-type template parameter
    FIELD = auto()  # a variable of a namespace or a class
    VARIABLE = auto()  # a parameter or a local


VALUES = frozenset((Kind.FUNCTION, Kind.CONSTANT, Kind.FIELD, Kind.VARIABLE))  # ignored before `::`
TYPES = frozenset((Kind.CLASS, Kind.ALIAS, Kind.TYPE_PARAMETER))
REDIRECTIONS = frozenset((Kind.ALIAS, Kind.USING))


@dataclass(eq=False, slots=True)
class Declaration:
    name: str
    kind: Kind
    variant: Variant
    position: int
    start: int  # from here to `end`, code in the variant can see it
    end: int
    scope: FullName | None = None  # None in a function or a template's parameters
    of_class: bool = False
    target: Spelling | None = None  # what an alias, using-declaration or directive names
    declarator: Declarator | None = None
    body: Block | None = None  # of a namespace or class
    other_scope: FullName | None = None  # `E` for the `x` of `enum E { x }`; a local `extern`'s namespace
    in_macro_call: bool = False  # the macro decides how far it reaches

    @property
    def offset(self) -> int:
        return self.variant.base + self.position

    @property
    def arms(self) -> Arms:
        return self.variant.source.conditionals.at(self.offset)

    @property
    def is_local(self) -> bool:
        """Whether its place alone says who sees it, which holds for all but the members of namespaces."""
        return self.scope is None or self.of_class


class Declarations:
    """Those of one name in one variant."""

    def __init__(self, found: list[Declaration]) -> None:
        self.all = found
        self.by_position = {declaration.position: declaration for declaration in found}
        naming = [declaration for declaration in found if declaration.kind is not Kind.SPECIALISATION]
        self.of_namespaces = [declaration for declaration in naming if not declaration.is_local]
        self.of_classes = [declaration for declaration in naming if declaration.of_class]
        self._namespace_starts = sorted(declaration.start for declaration in self.of_namespaces)
        self.members = _without_reopenings(self.of_namespaces) + self.of_classes
        self._local = sorted((d for d in naming if d.is_local), key=lambda d: (d.start, -d.end))
        self._starts = [declaration.start for declaration in self._local]
        self._outer: dict[Declaration, Declaration | None] = {}  # the one that each may hide
        around: list[Declaration] = []
        for declaration in self._local:
            while around and around[-1].end < declaration.start:
                around.pop()
            self._outer[declaration] = around[-1] if around else None
            around.append(declaration)

    def count_above(self, position: int) -> int:
        """How many members of namespaces have been declared by a position."""
        return bisect_right(self._namespace_starts, position)

    def around(self, position: int) -> Iterator[Declaration]:
        """The local ones that reach a position, innermost first."""
        index = bisect_right(self._starts, position)
        declaration = self._local[index - 1] if index else None
        while declaration:
            if position <= declaration.end:
                yield declaration
            declaration = self._outer[declaration]


def _without_reopenings(declarations: list[Declaration]) -> list[Declaration]:
    """Once a namespace has surely been opened, its further blocks tell lookup nothing."""
    kept, opened = [], set()
    for each in declarations:
        if each.kind is not Kind.NAMESPACE or each.scope not in opened:
            kept.append(each)
            if each.kind is Kind.NAMESPACE and each is not declarations[-1] and not each.arms:
                opened.add(each.scope)
    return kept


def considered(declarations: list[Declaration], scope_only: bool) -> list[Declaration]:
    """Those that lookup can find. Before `::` it looks past variables and functions."""
    return [each for each in declarations if not is_value(each)] if scope_only else declarations


def is_value(declared: Declaration) -> bool:
    """Also for a class's `using Base::f;`, which hides no class `f` from `struct f` or `f::`."""
    if declared.kind is not Kind.USING or not declared.of_class:
        return declared.kind in VALUES
    targets = declared.variant.source.codebase.lookup.targets(declared)
    return bool(targets) and all(each.declaration and each.declaration.kind in VALUES for each in targets)
