"""Grouping declarations and uses into what must be renamed together."""

from dataclasses import dataclass, field

from kpsmigrate.core.grouping import connected
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.kinds.variable.bindings import Usage, bindings_of, outlives_macro


@dataclass(eq=False)
class Variable:
    """With no declaration, these are the uses that nothing local binds."""

    written: list[Declaration] = field(default_factory=list)
    expanded: list[Declaration] = field(default_factory=list)  # made by a macro that is expanded here
    usages: list[tuple[Variant, Usage]] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)  # that share the name with it

    @property
    def declarations(self) -> list[Declaration]:
        return self.written + self.expanded

    @property
    def offset(self) -> int:
        if declarations := self.written or self.expanded:
            return min(declaration.offset for declaration in declarations)
        variant, usage = self.usages[0]
        return variant.base + usage.position

    @property
    def spelled_at(self) -> set[int]:
        used = {variant.base + usage.position for variant, usage in self.usages if not usage.macro}
        return used | {declaration.offset for declaration in self.written}


def variables_in(variants: list[Variant], word: str) -> list[Variable]:
    """`variants` are the variants of one file, or one macro body."""
    parts = [part for variant in variants for part in _parts(variant, word)]
    # One expansion declares a variable once for each argument that sees it.
    is_plain = len(variants) == 1 and not any(part.expanded for part in parts)
    if is_plain and all(len(usage.bound) < 2 for part in parts for _, usage in part.usages):
        return parts
    return [_merged(group) for group in connected(parts, _links)]


def _parts(variant: Variant, word: str) -> list[Variable]:
    bindings = bindings_of(variant, word)
    assert bindings
    parts = {}
    for declaration in bindings.declarations:
        origin = bindings.origins.get(declaration)
        part = Variable(expanded=[declaration], macros=[origin]) if origin else Variable([declaration])
        if variant.macro and _is_seen_by_callers(declaration, variant.macro):
            part.macros.append(variant.macro)
        parts[declaration] = part
    unbound = []
    for usage in bindings.usages:
        part = (
            parts[usage.bound[0]]
            if usage.bound
            else Variable(macros=[variant.macro] if variant.macro else [])
        )
        part.usages.append((variant, usage))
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
