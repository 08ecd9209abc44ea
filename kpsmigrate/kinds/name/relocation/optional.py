"""Names that only some builds declare."""

from collections.abc import Sequence

from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.operators import Operator, imported_operators, operators_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.workspace.tree import is_header


def is_optional(place: LookupContext, name: FullName) -> bool:
    """Whether all its declarations stand in `#if` arms that a place may be compiled without."""
    if name[-1].isidentifier():
        place = _with_includers(place, name)
        declared = place.members(name[:-1], name[-1])
        return bool(declared) and all(each.arms for each in declared) and not place.is_sure_of(declared)
    operators = _operators_in_sight(place, name)
    for source in dict.fromkeys(each.variant.source for each in operators):
        arms = [source.conditionals.at(each.position) for each in operators if each.variant.source is source]
        if source.conditionals.cover(arms, place.arms):
            return False
    return bool(operators)


def has_fallback(place: LookupContext, name: FullName) -> bool:
    """After `#if OLD namespace a { typedef int int32_t; } #endif`, other builds go on to `::int32_t`."""
    if not is_optional(place, name):
        return False
    variant, word = place.variant, name[-1]
    declared = _with_includers(place, name).members(name[:-1], word)
    if word in standard_library().global_names or all(map(_may_stand_in_for_system, declared)):
        return True
    bindings = variant.source.codebase.lookup.resolve(variant, place.position, Spelling((word,)))
    return any(name not in each.names for each in bindings)


def _may_stand_in_for_system(declared: Declaration) -> bool:
    """POSIX reserves `_t` for its types. A guard around most of a header is there in all builds."""
    source, (outermost, *inner) = declared.variant.source, declared.arms
    undefined = (test.removeprefix("defined ") for test, holds in outermost.tests if not holds)
    is_guard = any(map(source.macros_named, undefined))
    return declared.kind not in VALUES and declared.name.endswith("_t") and bool(inner or not is_guard)


def declaring_places(place: LookupContext, name: FullName) -> list[LookupContext]:
    """Where a name or an operator is declared, as far as a using-declaration could name it from there."""
    found: Sequence[Declaration | Operator] = (
        _with_includers(place, name).members(name[:-1], name[-1])
        if name[-1].isidentifier()
        else _operators_in_sight(place, name)
    )
    return [LookupContext(d.variant, d.position) for d in found if not friend_at(d.variant, d.position)]


def _with_includers(place: LookupContext, name: FullName) -> LookupContext:
    """A header need not include what it uses."""
    source = place.variant.source
    if not is_header(source.path) or place.members(name[:-1], name[-1]):
        return place
    visibility = source.codebase.visibility
    others = visibility.headers & ~visibility.bit(source.path)
    holders = source.codebase.index(name[-1]).holders(name[:-1], others)
    return place.seeing(place.files | visibility.preceding(source.path, holders)) if holders else place


def _operators_in_sight(place: LookupContext, name: FullName) -> list[Operator]:
    source, scope = place.variant.source, name[:-1]
    code = source.codebase
    files = place.files | code.visibility.bit(source.path)
    return [
        each
        for each in (*operators_of(code, scope, files), *imported_operators(code, scope, files))
        if each.name == name[-1] and (each.variant.source is not source or each.position < place.position)
    ]
