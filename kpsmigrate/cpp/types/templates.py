"""Giving templates their arguments, as written or as deduced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.classes import specifier_of
from kpsmigrate.cpp.types.deduction import Deduction
from kpsmigrate.cpp.types.definitions import Body, defined_apart, definitions_of, specialisations_of
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Constant,
    Entity,
    Hole,
    Later,
    Pack,
    Parameter,
    Record,
    Type,
    Undefined,
    either,
)
from kpsmigrate.cpp.types.shapes import TemplateParameter, parts_of, template_parameters
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_MATCHES = 2  # one inside another. Traits can go on for long, and then any specialisation may fit
_PARAMETERS: Memo[Block, list[TemplateParameter]] = Memo()


def parameter_named(name: Node) -> Parameter:
    return Parameter(name.variant, name.start)


def class_parameters(variant: Variant, body: Block) -> list[TemplateParameter]:
    known = variant.memos[_PARAMETERS]
    if body not in known:
        specifier = specifier_of(variant, body)
        known[body] = template_parameters(specifier) if specifier else []
    return known[body]


def with_holes(parameters: Sequence[TemplateParameter], bound: Bound) -> Bound:
    keys = (parameter_named(each.name) for each in parameters if each.name)
    return bound.binding((key, Hole(key)) for key in keys)


class Templates:
    def __init__(self, types: Types) -> None:
        self._types = types

    def arguments_in(self, listed: Node, bound: Bound) -> tuple[Type, ...]:
        return tuple(each for node in listed.children for each in self._argument(node, bound))

    def _argument(self, node: Node, bound: Bound) -> Sequence[Type]:
        types = self._types
        if node.type != "parameter_pack_expansion":
            return [types.declared.spelled(node, bound)]
        options = types.options(types.declared.spelled(node.children[0], bound), keep_parameters=True)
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
        if arguments is None:
            records = (Record(*body, self.bind(_unknown(body), (), entity.bound)[0]) for body in bodies)
            return either(records) if bodies else Undefined(entity.names, (), user)
        primaries = [
            Record(*body, *self.bind(class_parameters(*body), arguments, entity.bound)) for body in bodies
        ]
        special = specialisations_of(declared.variant.source.codebase, name) if name else []
        if not primaries and not special:
            return Undefined(entity.names, arguments, user)
        given = primaries[0].arguments if primaries else arguments
        matches = [match for body in special for match in self._specialised(body, given, entity.bound)]
        sure = [record for record, is_sure in matches if is_sure]
        return either([record for record, _ in matches] + ([] if sure else primaries))

    def _specialised(
        self, body: Body, arguments: tuple[Type, ...], bound: Bound
    ) -> Iterator[tuple[Record, bool]]:
        """A specialisation if it may be the one for some arguments, with whether it surely fits."""
        parameters, specifier = class_parameters(*body), specifier_of(*body)
        name = specifier and specifier.field("name")
        listed = parts_of(name)[-1].arguments if name else None
        patterns = self.arguments_in(listed, with_holes(parameters, UNBOUND)) if listed else ()
        deduction = Deduction(self._types)
        fits = self._types.nested(
            "specialisation", _MAX_MATCHES, lambda: deduction.match_all(patterns, arguments)
        )
        if fits is not False:
            keys = (parameter_named(each.name) for each in parameters if each.name)
            deduced = bound.binding((key, deduction.found.get(key, UNKNOWN)) for key in keys)
            # Types do not keep `const` and `&`, so nothing shows whether those fit.
            is_qualified = listed is not None and any(
                each in listed.text for each in ("&", "const", "volatile")
            )
            yield Record(*body, deduced, arguments), bool(fits) and not is_qualified

    def alias(self, declared: Declaration, bound: Bound, arguments: tuple[Type, ...] | None) -> Type:
        types = self._types
        if arguments is not None:
            if declared.name == "__type_pack_element" and is_description(declared.variant):
                return Later(partial(self._pack_element, arguments))
            word = node_at(declared.variant, declared.position)
            holder = word and word.parent
            bound = self.bind(template_parameters(holder) if holder else [], arguments, bound)[0]
        return types.declared.type_of(declared, bound)

    def _pack_element(self, arguments: tuple[Type, ...]) -> Type:
        """As in clang, the first argument picks one of the others. A type picks itself, as in `get<T>`."""
        first, *items = arguments

        def pick(index: Type) -> Type:
            if not isinstance(index, Constant):
                return index
            is_listed = index.text.isdecimal() and int(index.text) < len(items)
            is_open = any(isinstance(item, Pack) for item in items)
            return items[int(index.text)] if is_listed and not is_open else UNKNOWN

        return self._types.map(first, pick)

    def applied(self, template: Type, arguments: tuple[Type, ...] | None) -> Type:
        """For a template that is itself an argument."""

        def apply(each: Type) -> Type:
            if not isinstance(each, Record):
                return UNKNOWN
            parameters = class_parameters(each.variant, each.body)
            return Record(each.variant, each.body, *self.bind(parameters, arguments or (), each.bound))

        return template if arguments is None else Later(lambda: self._types.map(template, apply))


def _unknown(body: Body) -> list[TemplateParameter]:
    """A template that is named with no arguments deduces them, so no default holds."""
    return [each._replace(default=None, is_pack=False) for each in class_parameters(*body)]
