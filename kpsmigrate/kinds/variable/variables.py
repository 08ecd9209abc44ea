"""Grouping declarations and uses into what must be renamed together."""

from dataclasses import dataclass, field

from kpsmigrate.cpp.declarations import Declaration
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.view import View
from kpsmigrate.grouping import connected
from kpsmigrate.kinds.variable.bindings import Usage, bindings_of, outlives_macro


@dataclass(eq=False)
class Variable:
    """With no declaration, these are the uses that nothing local binds."""

    written: list[Declaration] = field(default_factory=list)
    expanded: list[Declaration] = field(default_factory=list)  # made by a macro that is expanded here
    usages: list[tuple[View, Usage]] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)  # that share the name with it

    @property
    def declarations(self) -> list[Declaration]:
        return self.written + self.expanded

    @property
    def offset(self) -> int:
        if declarations := self.written or self.expanded:
            return min(declaration.offset for declaration in declarations)
        view, usage = self.usages[0]
        return view.base + usage.position

    @property
    def spelled_at(self) -> set[int]:
        used = {view.base + usage.position for view, usage in self.usages if not usage.macro}
        return used | {declaration.offset for declaration in self.written}


def variables_in(views: list[View], word: str) -> list[Variable]:
    """`views` are the variants of one file, or one macro body."""
    parts = [part for view in views for part in _parts(view, word)]
    if len(views) == 1 and all(len(usage.bound) < 2 for part in parts for _, usage in part.usages):
        return parts
    return [_merged(group) for group in connected(parts, _links)]


def _parts(view: View, word: str) -> list[Variable]:
    bindings = bindings_of(view, word)
    assert bindings
    parts = {}
    for declaration in bindings.declarations:
        origin = bindings.origins.get(declaration)
        part = Variable(expanded=[declaration], macros=[origin]) if origin else Variable([declaration])
        if view.macro and _is_seen_by_callers(declaration, view.macro):
            part.macros.append(view.macro)
        parts[declaration] = part
    unbound = []
    for usage in bindings.usages:
        part = parts[usage.bound[0]] if usage.bound else Variable(macros=[view.macro] if view.macro else [])
        part.usages.append((view, usage))
        if usage.macro and usage.macro not in part.macros:
            part.macros.append(usage.macro)
        if not usage.bound:
            unbound.append(part)
    return [*parts.values(), *unbound]


def _is_seen_by_callers(declaration: Declaration, macro: Macro) -> bool:
    return outlives_macro(declaration) or any(
        whole_word(parameter).search(macro.body.code, declaration.start, declaration.end)
        for parameter in macro.parameters or ()
    )


def _links(part: Variable) -> set[tuple[int, bool]]:
    """An expansion can both read one variable and declare another, so its offset counts twice."""
    declared = [*part.declarations, *(d for _, usage in part.usages for d in usage.bound)]
    used = {(usage.position, False) for _, usage in part.usages}
    return used | {(declaration.position, True) for declaration in declared}


def _merged(parts: list[Variable]) -> Variable:
    return Variable(
        [declaration for part in parts for declaration in part.written],
        [declaration for part in parts for declaration in part.expanded],
        [usage for part in parts for usage in part.usages],
        list(dict.fromkeys(macro for part in parts for macro in part.macros)),
    )
