"""Names that lookup finds in namespaces, and in the description of the standard library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.qualified import is_inline
from kpsmigrate.cpp.syntax.names import FullName, Spelling
from kpsmigrate.cpp.types.macro_globals import globals_by_macros
from kpsmigrate.cpp.types.macro_locals import neighbours_by_macros
from kpsmigrate.cpp.types.model import UNBOUND, UNKNOWN_ENTITY, Entity
from kpsmigrate.cpp.types.queries import NOT_KNOWN, Found, Part, Query
from kpsmigrate.cpp.types.standard import description
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types


class NamespaceNames:
    def __init__(self, types: Types) -> None:
        self._types = types

    def find(self, query: Query) -> list[Found]:
        """Lookup takes the name as far as it goes through namespaces."""
        variant, words = query.variant, tuple(part.word for part in query.parts)
        if words[0] == "std" and (standard := self._standard(words[:2], query, query.parts[1:])):
            return standard
        count = 0
        bindings: list[Binding] = []
        while count < len(words) and all(map(_may_be_namespace, bindings)):
            count += 1
            is_scope = query.wants_type or count < len(words)
            bindings = _resolve(variant, query.position, Spelling(words[:count], query.rooted), is_scope)
            bindings = [each for binding in bindings for each in _through_inline(binding, query, is_scope)]
            if query.parts[count - 1].arguments is not None:
                break
        found: list[Found] = []
        last, *rest = query.parts[count - 1 :]
        for binding in bindings:
            entities = self.entities(binding, query)
            is_outside = not any(each.declaration for each in entities)
            if is_outside and binding.alias_chain and (described := self._described(binding, query, count)):
                found += described
                continue
            if not binding.declaration and words[0] != "std":
                made = globals_by_macros(variant, query.position, last.word)
                entities = [
                    Entity(declared, bound, names=binding.names) for declared, bound in made
                ] or entities
            found += self._types.names.descend(
                [Found(each, last.arguments) for each in entities], rest, variant
            )
        if len(words) == 1 and not query.rooted:
            seen = {each.entity.bound for each in found}
            made = [
                each
                for each in neighbours_by_macros(variant, query.position, last.word)
                if each[1] not in seen
            ]
            if near := [Found(Entity(*each), last.arguments) for each in made]:
                return [each for each in found if each.entity.is_known] + near
        return found or NOT_KNOWN

    def _described(self, binding: Binding, query: Query, count: int) -> list[Found]:
        """A name that nothing declares may come from `std` through a using-directive."""
        name = binding.alias_chain[-1]
        if name[0] != "std" and name in query.variant.source.codebase.assumed:
            return []
        for full in (name, ("std", *name)):
            parts = (
                *map(Part, full[1:-1]),
                Part(full[-1], query.parts[count - 1].arguments),
                *query.parts[count:],
            )
            if len(full) > 1 and (found := self._standard(full[:2], query, parts)):
                return found
        return []

    def _standard(self, name: FullName, query: Query, parts: Sequence[Part]) -> list[Found]:
        variant = description().variants[0]
        declared = [d for d in declarations_of(variant, name[-1]).of_namespaces if d.scope == name[:-1]]
        heads = [Found(Entity(d, names=(name,)), parts[0].arguments) for d in declared if parts]
        return self._types.names.descend(heads, parts[1:], query.variant) if heads else []

    def entities(self, binding: Binding, query: Query) -> list[Entity]:
        """A binding has one declaration for all overloads, and stops at a using-declaration."""
        declared, names = binding.declaration, binding.alias_chain
        if declared is None:
            return [Entity(None, names=names) if names else UNKNOWN_ENTITY]
        if declared.kind is Kind.USING:
            targets = declared.variant.source.codebase.lookup.targets(declared)
            using = query._replace(variant=declared.variant, position=declared.position)
            entities = [
                e for each in targets if each.declaration is not declared for e in self.entities(each, using)
            ]
            found = [each._replace(names=(*binding.names, *each.names)) for each in entities]
            return found + self._beside(declared, binding, query) or [UNKNOWN_ENTITY]
        if declared.is_local:
            bound = query.bound if declared.variant is query.variant else UNBOUND
            owner = self._types.classes.holding(declared, bound) if declared.of_class else None
            return [Entity(declared, bound, owner, binding.names)]
        return self._beside(declared, binding, query) or [Entity(declared, names=binding.names)]

    def _beside(self, declared: Declaration, binding: Binding, query: Query) -> list[Entity]:
        """All of its sort in sight that have its full name: overloads, and those of other `#if` arms."""
        if declared.scope is None or declared.of_class or declared.kind is Kind.NAMESPACE:
            return []
        kind: Kind = Kind.FUNCTION if declared.kind is Kind.USING else declared.kind
        others = LookupContext(query.variant, query.position).members(declared.scope, declared.name)
        if kind is Kind.CLASS and not query.wants_type and query.parts[-1].word == declared.name:
            # After `struct table table[2];`, only `struct table` names the class.
            kind = next((each.kind for each in others if each.kind in VALUES and not each.arms), kind)
        alike = (each for each in others if each.kind is kind and (each.body or kind is not Kind.CLASS))
        return [Entity(each, names=binding.names) for each in alike]


def _resolve(variant: Variant, position: int, spelling: Spelling, is_scope: bool) -> list[Binding]:
    """What a header's includers declare is slow to find, and matters only where it lacks the name itself."""
    lookup = variant.source.codebase.lookup
    if not variant.macro and is_header(variant.source.path):
        own = lookup.among_files(LookupContext(variant, position), spelling, is_scope)
        if all(each.declaration for each in own):
            return own
    return lookup.resolve(variant, position, spelling, is_scope)


def _through_inline(binding: Binding, query: Query, is_scope: bool) -> list[Binding]:
    """An inline namespace that a rule spells keeps its members under its own name."""
    if binding.declaration or not binding.alias_chain:
        return [binding]
    variant, (*scope, word) = query.variant, binding.alias_chain[-1]
    code = variant.source.codebase
    for name in sorted(each for each in code.assumed if each[:-1] == tuple(scope) and scope):
        if any(map(is_inline, code.declarations_in_root(name, variant.source))):
            inner = code.lookup.resolve(variant, query.position, Spelling((*name, word), True), is_scope)
            if all(each.declaration for each in inner):
                return inner
    return [binding]


def _may_be_namespace(binding: Binding) -> bool:
    declared = binding.declaration
    if declared is None or declared.kind is Kind.NAMESPACE:
        return True
    return (
        declared.kind is Kind.ALIAS and declared.variant.previous_token(declared.position)[0] == "namespace"
    )
