"""What names stand for, where that can depend on template arguments and on a macro's expansion."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.class_bodies import bodies_named, nearest
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, locals_around
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.types.macro_locals import locals_by_macros
from kpsmigrate.cpp.types.macro_members import is_always_made, use_in
from kpsmigrate.cpp.types.macros import expansions_at
from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNKNOWN,
    Bound,
    Entity,
    Parameter,
    Record,
    Type,
    Undefined,
    either,
)
from kpsmigrate.cpp.types.queries import NOT_KNOWN, Found, Part, Query, is_type
from kpsmigrate.cpp.types.shapes import NamePart, arms_at, parts_of
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types


class Names:
    def __init__(self, types: Types) -> None:
        self._types = types

    def type_named(self, name: Node, bound: Bound, is_tag: bool = False) -> Type:
        found = self.of_node(name, bound, wants_type=True)
        if is_tag and (tags := [each for each in found if _is_class(each.entity)]):
            found = tags
        elif is_tag and name.type == "type_identifier" and not any(each.entity.type for each in found):
            macro = name.variant.macro
            if not (macro and macro.has_parameter(name.text)):
                return self._tag(name.variant, name.start, name.text)
        return either(self.as_type(each, name.variant) for each in found)

    def _tag(self, variant: Variant, position: int, word: str) -> Type:
        """`struct A*` declares `A` where it is not in sight, and `typedef struct A A;` does not hide it."""
        name = (*namespace_at(variant, position), word)
        visibility = variant.source.codebase.visibility
        bodies = nearest(bodies_named(variant.source.codebase, name), variant)
        if not is_header(variant.source.path):  # what a unit does not include is another class
            files = visibility.closure(variant.source.path)
            bodies = [each for each in bodies if visibility.bit(each[0].source.path) & files]
        if not bodies:
            return Undefined((name,), (), variant, is_tag=True)
        return either(Record(*body) for body in bodies)

    def of_node(
        self, name: Node, bound: Bound, wants_type: bool = False, parts: Sequence[NamePart] = ()
    ) -> list[Found]:
        """`parts` may give only the start of the name."""
        first, *rest = parts = parts or parts_of(name)
        if first.word.type == "decltype":
            owner = Entity(None, type=self._types.declared.spelled(first.word, bound), is_type=True)
            return self.descend([Found(owner, None)], self.parts(rest, bound), name.variant)
        is_rooted = name.variant.code.startswith("::", name.start)
        query = Query(name.variant, name.start, bound, self.parts(parts, bound), is_rooted, wants_type)
        macros = self._types.macro_names
        return macros.of_operand(query) if macros.may_be_joined(query) else self.find(query)

    def qualifier_of(self, name: Node, parts: Sequence[NamePart], bound: Bound) -> Type:
        """The `A::B` of `A::B::m`."""
        found = self.of_node(name, bound, True, parts[:-1]) if len(parts) > 1 else []
        return either(self.as_type(each, name.variant) for each in found)

    def in_object(self, owner: Type, name: Node, parts: Sequence[NamePart], bound: Bound) -> list[Found]:
        """For the name after `.` or `->`. In `a.B::m`, the class of `a` or the code around it knows `B`."""
        first, *rest = self.parts(parts, bound)
        if name.variant.macro and name.variant.macro.has_parameter(first.word):
            return self._types.macro_names.in_object(owner, name.variant, first.word, bound)
        members = self._members(owner, first, name.variant)
        for use in (
            expansions_at(name.variant, name.start, name.text, bound) if first.word == name.text else ()
        ):
            word, at = use.macro.body.next_token(0)
            is_path = use.macro.body.next_token(at + len(word))[0] in (".", "->", "[")
            replaced = [] if is_path else self._types.classes.members(owner, word)
            members = members + [Found(each, first.arguments) for each in replaced if each.declaration]
        if rest and (first.arguments is not None or not any(is_type(each.entity) for each in members)):
            return self.of_node(name, bound, parts=parts)
        return self.descend(members, rest, name.variant)

    def parts(self, parts: Sequence[NamePart], bound: Bound) -> tuple[Part, ...]:
        arguments_in = self._types.templates.arguments_in
        return tuple(Part(text, arguments_in(listed, bound) if listed else None) for _, listed, text in parts)

    def find(self, query: Query) -> list[Found]:
        found = self._followed(query)
        if query.is_scope or query.rooted or not found or not found[0].entity.is_known:
            return found
        return found + NOT_KNOWN if self._types.hiding.may_hide(query, found[0].entity) else found

    def _followed(self, query: Query) -> list[Found]:
        variant, (first, *rest) = query.variant, query.parts
        macros = self._types.macro_names
        if "##" in first.word:
            return macros.pasted(query)
        if variant.macro and variant.macro.has_parameter(first.word):
            return macros.of_parameter(query)
        if not query.rooted and (near := self._in_blocks(query)):
            found = self.descend([Found(each, first.arguments) for each in near], rest, variant)
            if near[0].owner and not self._types.enclosing.always_have(near, query):
                return found + self._outside_classes(query)
            return found
        if not rest and (replaced := macros.replaced(query)):
            # The word is no macro after `#undef`, nor where `#if` leaves the macro out.
            return replaced + [each for each in self._outside_blocks(query) if each.entity.declaration]
        return self._outside_blocks(query)

    def _outside_classes(self, query: Query) -> list[Found]:
        """What a member hides. Lookup stops at a base's, so it is also asked from before the class."""
        before = query.variant.statement_start(outermost_position(query.variant, query.position))
        queries = (query, query._replace(position=before))
        outer = (each for one in queries for each in self._types.namespace_names.find(one))
        return list(dict.fromkeys(each for each in outer if each.entity.is_known and not each.entity.owner))

    def _outside_blocks(self, query: Query) -> list[Found]:
        variant, macros = query.variant, self._types.macro_names
        is_callers = variant.macro and (query.bound.expansion_of(variant) or not query.is_scope)
        callers = macros.in_callers(query) if is_callers else self._in_including_functions(query)
        return callers or self._types.namespace_names.find(query)

    def _in_including_functions(self, query: Query) -> list[Found]:
        """A file that is included in a function sees what that function sees."""
        source = query.variant.source
        if query.variant.macro or not (places := source.codebase.nesting.functions_around(source)):
            return []
        includers = (query._replace(variant=variant, position=at) for variant, at in places)
        return [
            each
            for outer in includers
            for each in self._types.guarded(outer, partial(self.find, outer), NOT_KNOWN)
        ]

    def _in_blocks(self, query: Query) -> list[Entity]:
        """A local, a template parameter, or a member of a class around the place."""
        variant, position, first = query.variant, query.position, query.parts[0]
        around = locals_around(variant, position, first.word)
        local = next((each for each in around if _is_local_candidate(each, query)), None)
        if local and local.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT):
            return self._types.enclosing.members(query, local.position) or [Entity(local, query.bound)]
        after = local.position if local else -1
        made = locals_by_macros(variant, position, first.word, query.bound, after)
        if made := [each for each in made if _is_local_candidate(each[0], query)]:
            return self._made_by_macro([Entity(*each) for each in made], query)
        is_nearest = local is not None and variant.block_at(local.position) is variant.block_at(position)
        if not is_nearest and (members := self._types.enclosing.members(query, after)):
            return members
        if local is None or (local.kind is Kind.VARIABLE and _is_always_there(local, position)):
            hidden = self._hidden_at(local.start - 1, query) if local and local.in_macro_call else []
            return [Entity(local, query.bound), *hidden] if local else []
        lookup = variant.source.codebase.lookup
        if local.kind in (Kind.FUNCTION, Kind.USING):  # a block may declare several overloads
            beside = (each for each in (local, *around) if each.end == local.end)
            bindings = [binding for each in beside for binding in lookup.qualified.bindings_of([each])]
        else:
            bindings = lookup.resolve(variant, position, Spelling((first.word,)), query.is_scope)
        return [each for binding in bindings for each in self._types.namespace_names.entities(binding, query)]

    def _made_by_macro(self, made: list[Entity], query: Query) -> list[Entity]:
        """A local class may hide them. Where some configurations lack them, what they hide counts too."""
        variant, use = query.variant, use_in(query.variant, made[0].bound)
        assert use
        if members := self._types.enclosing.members(query, use.position):
            return members
        if is_always_made(variant, [each.bound for each in made], arms_at(variant, query.position)):
            return made
        return made + self._hidden_at(use.position, query)

    def _hidden_at(self, position: int, query: Query) -> list[Entity]:
        """What a name's first word means just before a declaration that may not hold."""
        before = query._replace(position=position, parts=query.parts[:1], wants_type=query.is_scope)
        return [each.entity for each in self.find(before) if each.entity.is_known]

    def descend(self, found: list[Found], parts: Sequence[Part], variant: Variant) -> list[Found]:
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
            real = [record for each in types.options(owner) for record in _own_namesakes(each, user)]
            members = (Found(m, None, each) for each in real for m in types.classes.members(each, part.word))
            return list(members) or [Found(Entity(None, owner=FOREIGN), None)]
        return found or NOT_KNOWN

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


def _own_namesakes(stand_in: Type, user: Variant) -> list[Record]:
    """A header may define a dummy for the struct that a unit keeps to itself."""
    name = stand_in.name if isinstance(stand_in, Record) else None
    declared = declarations_of(user, name[-1]).all if name else []
    return [Record(user, each.body) for each in declared if each.body and each.kind is Kind.CLASS]


def _is_local_candidate(declared: Declaration, query: Query) -> bool:
    """What the parser takes for a type in template arguments may be a constant."""
    is_hidden = query.is_scope and declared.kind in VALUES and declared.kind is not Kind.CONSTANT
    return not is_hidden and declared.kind is not Kind.SPECIALISATION


def _is_always_there(local: Declaration, position: int) -> bool:
    """Whether it is compiled whenever a place in its variant is."""
    variant = local.variant
    return variant.source.conditionals.cover([local.arms], arms_at(variant, position))


def _is_class(entity: Entity) -> bool:
    return entity.declaration is not None and entity.declaration.kind is Kind.CLASS
