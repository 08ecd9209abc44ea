"""What names stand for, where that can depend on template arguments and on a macro's expansion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, locals_around
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.definitions import bodies_named, nearest
from kpsmigrate.cpp.types.macro_members import globals_by_macros, locals_by_macros
from kpsmigrate.cpp.types.macros import (
    argument_span,
    expansions_at,
    expansions_of,
    fragment,
    given_name,
    inside,
)
from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNBOUND,
    UNKNOWN,
    UNKNOWN_ENTITY,
    Bound,
    Entity,
    Later,
    Parameter,
    Record,
    Type,
    Undefined,
    either,
)
from kpsmigrate.cpp.types.shapes import NAMES, NamePart, abstract_layers, parts_of
from kpsmigrate.cpp.types.standard import description
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_TYPE_KINDS = (Kind.CLASS, Kind.ALIAS, Kind.TYPE_PARAMETER)


class Part(NamedTuple):
    word: str
    arguments: tuple[Type, ...] | None = None


class Query(NamedTuple):
    """A name, and the place from which it is looked up."""

    variant: Variant
    position: int
    bound: Bound
    parts: tuple[Part, ...]
    rooted: bool = False
    wants_type: bool = False

    @property
    def is_scope(self) -> bool:
        """Whether no variable or function can hide its first word."""
        return self.wants_type or len(self.parts) > 1


class Found(NamedTuple):
    entity: Entity
    arguments: tuple[Type, ...] | None  # those that the name gives it
    scope: Type | None = None  # the class in which it was looked up


def is_type(entity: Entity) -> bool:
    return entity.is_type or (entity.declaration is not None and entity.declaration.kind in _TYPE_KINDS)


class Names:
    def __init__(self, types: Types) -> None:
        self._types = types

    def type_named(self, name: Node, bound: Bound, is_tag: bool = False) -> Type:
        found = self.of_node(name, bound, wants_type=True)
        macro = name.variant.macro
        is_tag = is_tag and not (macro and macro.has_parameter(name.text))
        tags = [each for each in found if (d := each.entity.declaration) and d.kind is Kind.CLASS]
        if (
            is_tag
            and not tags
            and len(parts := parts_of(name)) == 1
            and not any(each.entity.type for each in found)
        ):
            return self._tag(name.variant, name.start, parts[0].text)
        return either(self.as_type(each, name.variant) for each in (tags if is_tag and tags else found))

    def _tag(self, variant: Variant, position: int, word: str) -> Type:
        """`struct A*` declares `A` where it is not in sight, and `typedef struct A A;` does not hide it."""
        name = (*namespace_at(variant, position), word)
        visibility = variant.source.codebase.visibility
        bodies = nearest(bodies_named(variant.source.codebase, name), variant)
        if not is_header(variant.source.path):  # what a unit does not include is another class
            files = visibility.closure(variant.source.path)
            bodies = [each for each in bodies if visibility.bit(each[0].source.path) & files]
        return (
            either(Record(*body) for body in bodies)
            if bodies
            else Undefined((name,), (), variant, is_tag=True)
        )

    def of_node(
        self, name: Node, bound: Bound, wants_type: bool = False, parts: Sequence[NamePart] = ()
    ) -> list[Found]:
        """`parts` may give only the start of the name."""
        first, *rest = parts = parts or parts_of(name)
        if first.word.type == "decltype":
            owner = Entity(None, type=self._types.declared.spelled(first.word, bound), is_type=True)
            return self._descend([Found(owner, None)], self.parts(rest, bound), name.variant)
        is_rooted = name.variant.code.startswith("::", name.start)
        return self.find(
            Query(name.variant, name.start, bound, self.parts(parts, bound), is_rooted, wants_type)
        )

    def in_object(self, owner: Type, name: Node, parts: Sequence[NamePart], bound: Bound) -> list[Found]:
        """For the name after `.` or `->`. In `a.B::m`, the class of `a` or the code around it knows `B`."""
        first, *rest = self.parts(parts, bound)
        macro = name.variant.macro
        if macro and macro.has_parameter(first.word):
            uses = expansions_of(name.variant, bound)
            given = [(fragment(u.variant, argument_span(u, first.word), False), u.setting) for u in uses]
            return [
                each
                for node, setting in given
                for each in (
                    self.in_object(owner, node, parts_of(node), setting)
                    if node and node.type in NAMES
                    else _UNKNOWN
                )
            ] or _UNKNOWN
        members = self._members(owner, first, name.variant)
        if rest and (first.arguments is not None or not any(is_type(each.entity) for each in members)):
            return self.of_node(name, bound, parts=parts)
        return self._descend(members, rest, name.variant)

    def parts(self, parts: Sequence[NamePart], bound: Bound) -> tuple[Part, ...]:
        arguments_in = self._types.templates.arguments_in
        return tuple(Part(text, arguments_in(listed, bound) if listed else None) for _, listed, text in parts)

    def find(self, query: Query) -> list[Found]:
        variant, (first, *rest) = query.variant, query.parts
        if "##" in first.word:
            return self._pasted(query)
        if variant.macro and variant.macro.has_parameter(first.word):
            uses = expansions_of(variant, query.bound)
            nodes = (
                (fragment(u.variant, argument_span(u, first.word), query.is_scope), u.setting) for u in uses
            )
            return [each for node, bound in nodes for each in self._spliced(node, bound, query)] or _UNKNOWN
        if not query.rooted and (near := self._in_blocks(query)):
            return self._descend([Found(each, first.arguments) for each in near], rest, variant)
        if not rest and (replaced := self._replaced_by_macro(query)):
            return replaced
        if variant.macro and (query.bound.expansion_of(variant) or not query.is_scope):
            uses = expansions_of(variant, query.bound)
            callers = (query._replace(variant=u.variant, position=u.position, bound=u.setting) for u in uses)
            if found := [each for caller in callers for each in self._in_caller(caller)]:
                return list(dict.fromkeys(found))
        return self._in_namespaces(query)

    def _pasted(self, query: Query) -> list[Found]:
        first, *rest = query.parts
        found = []
        for use in expansions_of(query.variant, query.bound) if query.variant.macro else ():
            pieces = (given_name(query.variant, each.strip(), inside(use)) for each in first.word.split("##"))
            word = "".join(pieces)
            is_whole = word.isidentifier() and not use.variant.macro
            parts = (first._replace(word=word), *rest)
            found += self._in_caller(query._replace(parts=parts, bound=inside(use))) if is_whole else _UNKNOWN
        return found or _UNKNOWN

    def _in_caller(self, query: Query) -> list[Found]:
        """Macros that expand each other form a circle."""
        return self._types.guarded(query, lambda: self.find(query), _UNKNOWN)

    def _replaced_by_macro(self, query: Query) -> list[Found]:
        found = []
        for use in expansions_at(query.variant, query.position, query.parts[0].word, query.bound):
            body = use.macro.body
            if use.macro.parameters is None or query.wants_type:
                found += self._spliced(
                    fragment(body, (0, len(body.code)), query.wants_type), inside(use), query
                )
        return found

    def _spliced(self, node: Node | None, bound: Bound, query: Query) -> list[Found]:
        """With a macro's body or argument in place of the name's first word."""
        first, *rest = query.parts
        if node and node.type == "type_descriptor" and (kind := node.field("type")):
            if not node.field("declarator"):
                return self._spliced(kind, bound, query)
            inner = Later(
                lambda: either(self.as_type(each, kind.variant) for each in self._spliced(kind, bound, query))
            )
            whole = self._types.declared.layered(inner, abstract_layers(node), bound)
            return _UNKNOWN if rest else [Found(Entity(None, type=whole, is_type=True), None)]
        if node is None:
            return _UNKNOWN
        if node.type in NAMES and parts_of(node)[0].word.type != "decltype":
            *outer, last = self.parts(parts_of(node), bound)
            parts = (*outer, last if last.arguments is not None else Part(last.word, first.arguments), *rest)
            is_rooted = query.rooted or node.text.startswith("::")
            if any(declarations_of(query.variant, parts[0].word).around(query.position)) and not is_rooted:
                return self._in_caller(query._replace(parts=parts))  # the macro's body declares it
            return self._in_caller(Query(node.variant, node.start, bound, parts, is_rooted, query.wants_type))
        types, is_a_type = (
            self._types,
            query.is_scope or node.type.endswith(("_type", "_descriptor", "_specifier")),
        )
        type_ = (
            types.declared.spelled(node, bound) if is_a_type else Later(lambda: types.type_of(node, bound))
        )
        return self._descend([Found(Entity(None, type=type_, is_type=is_a_type), None)], rest, query.variant)

    def _in_blocks(self, query: Query) -> list[Entity]:
        """A local, a template parameter, or a member of a class around the place."""
        variant, position, first = query.variant, query.position, query.parts[0]
        around = locals_around(variant, position, first.word)
        local = next((each for each in around if _is_local_candidate(each, query)), None)
        if local and local.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT):
            return self._types.classes.in_enclosing(query, local.position) or [Entity(local, query.bound)]
        after = local.position if local else -1
        if not query.is_scope and (
            made := locals_by_macros(variant, position, first.word, query.bound, after)
        ):
            return [Entity(*each) for each in made]
        is_nearest = local is not None and variant.block_at(local.position) is variant.block_at(position)
        if not is_nearest and (members := self._types.classes.in_enclosing(query, after)):
            return members
        if local is None or (not local.arms and local.kind is Kind.VARIABLE):
            return [Entity(local, query.bound)] if local else []
        bindings = variant.source.codebase.lookup.resolve(
            variant, position, Spelling((first.word,)), query.is_scope
        )
        return [entity for binding in bindings for entity in self._entities(binding, query)]

    def _in_namespaces(self, query: Query) -> list[Found]:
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
            if query.parts[count - 1].arguments is not None:
                break
        found: list[Found] = []
        last, *rest = query.parts[count - 1 :]
        for binding in bindings:
            is_outside = not binding.declaration or binding.declaration.kind is Kind.USING
            if is_outside and binding.alias_chain and (described := self._described(binding, query, count)):
                found += described
            else:
                made = [] if binding.declaration else globals_by_macros(variant, query.position, last.word)
                entities = [
                    Entity(declared, bound, names=binding.names) for declared, bound in made
                ] or self._entities(binding, query)
                heads = [Found(entity, last.arguments) for entity in entities]
                found += self._descend(heads, rest, variant)
        return found or _UNKNOWN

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
        return self._descend(heads, parts[1:], query.variant) if heads else []

    def _entities(self, binding: Binding, query: Query) -> list[Entity]:
        """A binding has one declaration for all overloads, and stops at a using-declaration."""
        declared, names = binding.declaration, binding.alias_chain
        if declared is None:
            return [Entity(None, names=names) if names else UNKNOWN_ENTITY]
        if declared.kind is Kind.USING:
            targets = declared.variant.source.codebase.lookup.targets(declared)
            using = query._replace(variant=declared.variant, position=declared.position)
            entities = [
                e for each in targets if each.declaration is not declared for e in self._entities(each, using)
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
        kind = Kind.FUNCTION if declared.kind is Kind.USING else declared.kind
        others = LookupContext(query.variant, query.position).members(declared.scope, declared.name)
        alike = (each for each in others if each.kind is kind and (each.body or kind is not Kind.CLASS))
        return [Entity(each, names=binding.names) for each in alike]

    def _descend(self, found: list[Found], parts: Sequence[Part], variant: Variant) -> list[Found]:
        for word, arguments in parts:
            owner = either(self.as_type(each, variant) for each in found)
            found = self._members(owner, Part(word, arguments), variant)
        return found

    def _members(self, owner: Type, part: Part, user: Variant) -> list[Found]:
        """Where no class has it, the code is not compiled, or something here has been misread."""
        types = self._types
        found = [
            Found(member, part.arguments, option)
            for option in types.options(owner)
            for member in types.classes.members(option, part.word)
        ]
        if not found and all(types.foreign.may_stand_in(each, user) for each in types.options(owner)):
            return [Found(Entity(None, owner=FOREIGN), None)]
        return found or _UNKNOWN

    def as_type(self, found: Found, variant: Variant) -> Type:
        """The type that a name in `variant` denotes."""
        types, (entity, arguments, _) = self._types, found
        declared = entity.declaration
        if entity.type is not None:
            return types.templates.applied(entity.type, arguments) if entity.is_type else UNKNOWN
        if declared is None:
            if entity.owner is None:
                return Undefined(entity.names, arguments or (), variant)
            return types.foreign.made_from(entity.owner, *(arguments or ()))
        if declared.kind is Kind.CLASS:
            return types.templates.instance(entity, arguments, variant)
        if declared.kind is Kind.ALIAS:
            return types.templates.alias(declared, entity.bound, arguments)
        if declared.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT) and declared.scope is None:
            given = entity.bound.argument_for(Parameter(declared.variant, declared.position))
            return types.templates.applied(given, arguments)
        return UNKNOWN


_UNKNOWN = [Found(UNKNOWN_ENTITY, None)]


def _resolve(variant: Variant, position: int, spelling: Spelling, is_scope: bool) -> list[Binding]:
    """What a header's includers declare is slow to find, and matters only where it lacks the name itself."""
    lookup = variant.source.codebase.lookup
    if not variant.macro and is_header(variant.source.path):
        own = lookup.among_own_includes(variant, position, spelling, is_scope)
        if all(each.declaration for each in own):
            return own
    return lookup.resolve(variant, position, spelling, is_scope)


def _is_local_candidate(declared: Declaration, query: Query) -> bool:
    """What the parser takes for a type in template arguments may be a constant."""
    is_hidden = query.is_scope and declared.kind in VALUES and declared.kind is not Kind.CONSTANT
    return not is_hidden and declared.kind is not Kind.SPECIALISATION


def _may_be_namespace(binding: Binding) -> bool:
    declared = binding.declaration
    if declared is None or declared.kind is Kind.NAMESPACE:
        return True
    return (
        declared.kind is Kind.ALIAS and declared.variant.previous_token(declared.position)[0] == "namespace"
    )
