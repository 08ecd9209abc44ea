"""Giving templates their arguments, as written or as deduced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.class_bodies import Body, defined_apart, definitions_of, specialisations_of
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.class_heads import class_parameters, specifier_of
from kpsmigrate.cpp.types.deduction import Deduction, Verdict
from kpsmigrate.cpp.types.holes import has_hole, parameter_named, with_holes
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Constant,
    Entity,
    Hole,
    Later,
    Pack,
    Record,
    Type,
    Undefined,
    either,
    requalified,
)
from kpsmigrate.cpp.types.queries import Found
from kpsmigrate.cpp.types.shapes import (
    TemplateParameter,
    arms_of,
    is_constrained,
    parts_of,
    template_parameters,
)
from kpsmigrate.cpp.types.standard import description, is_description
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_MATCHES = 2  # one inside another. Traits can go on for long, and then any specialisation may fit


class Templates:
    def __init__(self, types: Types) -> None:
        self._types = types

    def arguments_in(self, listed: Node, bound: Bound) -> tuple[Type, ...]:
        return tuple(each for node in listed.children for each in self._argument(node, bound))

    def _argument(self, node: Node, bound: Bound) -> Sequence[Type]:
        spelled = self._types.declared.spelled
        is_expansion = node.type == "parameter_pack_expansion"
        return self.expanded(spelled(node.children[0], bound)) if is_expansion else [spelled(node, bound)]

    def expanded(self, pattern: Type) -> Sequence[Type]:
        """For `T...`. It gives one open pack where the items are not known."""
        options = self._types.options(pattern, keep_parameters=True)
        packs = [each.items for each in options if isinstance(each, Pack)]
        if len(packs) < len(options) or len(set(map(len, packs))) > 1:
            return [Pack((either(options),))]
        return [either(items) for items in zip(*packs, strict=True)]

    def bind(
        self, parameters: Sequence[TemplateParameter], arguments: Sequence[Type], bound: Bound
    ) -> tuple[Bound, tuple[Type, ...]]:
        """Also gives the arguments with their defaults. What follows an open pack is unknown."""
        known = next((n for n, each in enumerate(arguments) if isinstance(each, Pack)), None)
        complete = list(arguments)
        for number, (name, default, is_pack) in enumerate(parameters):
            given: Type = UNKNOWN
            if is_pack and (known is None or known >= number):
                given = Pack(tuple(arguments[number:]))
            elif known is None or number < known:
                if number >= len(arguments):
                    complete.append(self._types.declared.spelled(default, bound))
                given = complete[number] if number < len(complete) else UNKNOWN
            bound = bound.binding([(parameter_named(name), given)] if name else [])
        return bound, tuple(complete)

    def instance(self, entity: Entity, arguments: tuple[Type, ...] | None, user: Variant) -> Type:
        declared = entity.declaration
        assert declared
        bodies = definitions_of(declared, user)
        name = None if declared.scope is None else (*declared.scope, declared.name)
        if name and declared.body and declared.of_class and entity.bound != UNBOUND:
            bodies = [*bodies, *defined_apart(declared.variant.source.codebase, name)]  # as `A<int>::B`
        is_template = arguments is not None or any(class_parameters(*body) for body in bodies)
        special = specialisations_of(declared.variant.source.codebase, name) if name and is_template else []
        if arguments is None:  # they are deduced, so any specialisation may be meant
            records = (
                Record(*body, self.bind(_unknown(body), (), entity.bound)[0]) for body in (*bodies, *special)
            )
            return either(records) if bodies else Undefined(entity.names, (), user)
        if not bodies and not special:
            return Undefined(entity.names, arguments, user)
        if name and any(_lacks_default(body, len(arguments)) for body in bodies):
            arguments = self.bind(_with_defaults(declared, name), arguments, entity.bound)[1]
        return self._chosen(bodies, special, arguments, entity.bound, user)

    def _chosen(
        self,
        bodies: list[Body],
        special: list[Body],
        arguments: tuple[Type, ...],
        bound: Bound,
        user: Variant,
    ) -> Type:
        """The specialisations that may fit, and the primary template unless one of those surely does."""
        primaries = [Record(*body, *self.bind(class_parameters(*body), arguments, bound)) for body in bodies]
        given = primaries[0].arguments if primaries else arguments
        parameters = class_parameters(*bodies[0]) if bodies else []
        found, is_settled = [], False
        for body in special:
            record, fits = self._specialised(body, parameters, given, bound)
            if fits is not False:
                found.append(record)
                is_settled = is_settled or bool(fits and _is_always_there(body, bodies, user))
        return either(found if is_settled else found + primaries)

    def _specialised(
        self, body: Body, primary: list[TemplateParameter], arguments: tuple[Type, ...], bound: Bound
    ) -> tuple[Record, Verdict]:
        """A specialisation with what some arguments make of its parameters, and whether it fits them."""
        parameters, specifier = class_parameters(*body), specifier_of(*body)
        name = specifier and specifier.field("name")
        listed = parts_of(name)[-1].arguments if name else None
        deduction, fits = Deduction(self._types), None
        if listed:
            patterns = self.bind(primary, self.arguments_in(listed, with_holes(parameters, bound)), bound)[1]
            match = partial(deduction.match_arguments, patterns, arguments, are_complete=bool(primary))
            fits = self._types.nested("specialisation", _MAX_MATCHES, match)
        keys = (parameter_named(each.name) for each in parameters if each.name)
        deduced = bound.binding((key, deduction.found.get(key, UNKNOWN)) for key in keys)
        return Record(*body, deduced, arguments), fits

    def alias(self, declared: Declaration, bound: Bound, arguments: tuple[Type, ...] | None) -> Type:
        types, is_described = self._types, is_description(declared.variant)
        word = None if declared.declarator else node_at(declared.variant, declared.position)
        if parameters := template_parameters(word.parent) if word and word.parent else []:
            if arguments is None:
                return UNKNOWN
            if any(has_hole(each) and (is_described or not self._is_hole(each)) for each in arguments):
                return UNKNOWN  # as `enable_if_t<C<T>>`, which shows nothing of `T` and may not exist
            if is_described and declared.name in _BUILT_IN:
                return Later(partial(_BUILT_IN[declared.name], self, *arguments))
            bound = self.bind(parameters, arguments, bound)[0]
        named = types.declared.type_of(declared, bound)
        return requalified(named) if is_described and bound.arguments else named

    def _is_hole(self, type_: Type) -> bool:
        options = type_.items if isinstance(type_, Pack) else self._types.options(type_, keep_parameters=True)
        return all(isinstance(each, Hole) for each in options)

    def _pointer_of(self, deleter: Type, default: Type) -> Type:
        """A deleter may declare which `pointer` a `unique_ptr` holds."""
        types = self._types

        def declared_by(option: Type) -> Type:
            members, is_foreign = types.classes.members(option, "pointer"), types.foreign.is_foreign
            own = (each for each in members if each.is_known or not is_foreign(each.owner or UNKNOWN))
            named = [types.names.as_type(Found(each, None), description().variants[0]) for each in own]
            return either(named or [default])

        return types.map(deleter, declared_by)

    def _pack_element(self, first: Type, *items: Type) -> Type:
        """As in clang, the first argument picks one of the others. A type picks itself, as in `get<T>`."""

        def pick(index: Type) -> Type:
            if not isinstance(index, Constant):
                return index
            is_listed = index.text.isdecimal() and int(index.text) < len(items)
            is_open = any(isinstance(item, Pack) for item in items)
            return items[int(index.text)] if is_listed and not is_open else UNKNOWN

        return self._types.map(first, pick)

    def applied(self, template: Type, arguments: tuple[Type, ...] | None) -> Type:
        """For a template that is itself an argument. Its specialisations are among its options."""

        def apply(each: Type) -> Type:
            if not isinstance(each, Record):
                return UNKNOWN
            name = each.name
            special = specialisations_of(each.variant.source.codebase, name) if name else []
            bodies = [] if (each.variant, each.body) in special else [(each.variant, each.body)]
            return self._chosen(bodies, special, arguments or (), each.bound, each.variant)

        return template if arguments is None else Later(lambda: self._types.map(template, apply))


# The description of the standard library uses these for what an alias cannot say.
_BUILT_IN: dict[str, Callable[..., Type]] = {
    "__type_pack_element": Templates._pack_element,
    "__pointer_of": Templates._pointer_of,
}


def _is_always_there(special: Body, primaries: list[Body], user: Variant) -> bool:
    """Whether a specialisation that fits is used in every configuration, and by this user."""
    source, specifier = special[0].source, specifier_of(*special)
    if specifier is None or is_constrained(specifier):
        return False
    own = (specifier_of(*each) for each in primaries)
    is_conditional = bool(set(arms_of(specifier)).difference(*(arms_of(each) for each in own if each)))
    return not is_conditional and (is_header(source.path) or source is user.source)


def _lacks_default(body: Body, count: int) -> bool:
    return any(not each.default and not each.is_pack for each in class_parameters(*body)[count:])


def _with_defaults(declared: Declaration, name: FullName) -> list[TemplateParameter]:
    """The parameters of the declaration that gives a class template its default arguments."""
    source = declared.variant.source
    words = (
        node_at(each.variant, each.position) for each in source.codebase.declarations_in_root(name, source)
    )
    lists = (template_parameters(word.parent) for word in words if word and word.parent)
    return max(lists, key=lambda each: sum(one.default is not None for one in each), default=[])


def _unknown(body: Body) -> list[TemplateParameter]:
    """A template that is named with no arguments deduces them, so no default holds."""
    return [each._replace(default=None, is_pack=False) for each in class_parameters(*body)]
