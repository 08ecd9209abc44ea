"""Names that a macro replaces, or that stand in its body."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.open_macros import JOINING
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.macros import (
    argument_span,
    expansions_at,
    expansions_of,
    fragment,
    inside,
    is_loose_operand,
    pasted_word,
)
from kpsmigrate.cpp.types.model import Bound, Entity, Later, Type, either
from kpsmigrate.cpp.types.occurrences import occurrences_of
from kpsmigrate.cpp.types.pasted_words import is_pasted
from kpsmigrate.cpp.types.queries import NOT_KNOWN, Found, Part, Query
from kpsmigrate.cpp.types.shapes import NAMES, abstract_layers, parts_of, readable_at

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_EXPANSIONS = 1000  # beyond that, its arguments are too many to be worth typing


class MacroNames:
    def __init__(self, types: Types) -> None:
        self._types = types

    def of_parameter(self, query: Query) -> list[Found]:
        given = _arguments(query.variant, query.parts[0].word, query.bound, query.is_scope)
        return [each for node, bound in given for each in self._spliced(node, bound, query)] or NOT_KNOWN

    def in_object(self, owner: Type, body: Variant, parameter: str, bound: Bound) -> list[Found]:
        """For a parameter that stands after `.` or `->`."""
        found = []
        for node, setting in _arguments(body, parameter, bound, as_type=False):
            if node and node.type in NAMES:
                found += self._types.names.in_object(owner, node, parts_of(node), setting)
            else:
                found += NOT_KNOWN
        return found or NOT_KNOWN

    def may_be_joined(self, query: Query) -> bool:
        """Whether a macro may put a `.` before a name that goes on, as `offsetof(A, in.n)` does with `in`."""
        variant, start, word = query.variant, query.position, query.parts[0].word
        before, end = variant.previous_token(start)[0], start + len(word)
        if before not in ("", "(", ",") or variant.next_token(end)[0] not in (".", "->", "["):
            return False
        if variant.macro and (before == "" or variant.macro.has_parameter(word)):
            return not variant.macro.has_parameter(word)
        return any(
            each.use is Use.MEMBER for each in variant.source.codebase.arguments.roles(variant, start, end)
        )

    def of_operand(self, query: Query) -> list[Found]:
        """What such a name means in each place where it ends up."""
        types, found = self._types, []
        for place in occurrences_of(query.variant, query.position, query.bound):
            if place.before not in JOINING:
                found += types.names.find(query)
            elif word := readable_at(place.variant, place.position):
                found += types.members.at(word, place.bound, query.parts[0].word)[0]
            else:
                found += NOT_KNOWN
        return found or NOT_KNOWN

    def in_callers(self, query: Query) -> list[Found]:
        """A name that a macro does not declare means what it means where the macro is used."""
        uses = expansions_of(query.variant, query.bound)
        callers = (query._replace(variant=u.variant, position=u.position, bound=u.setting) for u in uses)
        return list(dict.fromkeys(each for caller in callers for each in self._in_caller(caller)))

    def pasted(self, query: Query) -> list[Found]:
        """As `name##_t` is."""
        first, *rest = query.parts
        found = []
        for use in expansions_of(query.variant, query.bound) if query.variant.macro else ():
            word = pasted_word(query.variant, first.word, inside(use))
            is_whole = word.isidentifier() and not use.variant.macro
            parts = (first._replace(word=word), *rest)
            found += (
                self._in_caller(query._replace(parts=parts, bound=inside(use))) if is_whole else NOT_KNOWN
            )
        return found or NOT_KNOWN

    def _in_caller(self, query: Query) -> list[Found]:
        """Macros that expand each other form a circle."""
        return self._types.guarded(query, lambda: self._types.names.find(query), NOT_KNOWN)

    def replaced(self, query: Query) -> list[Found]:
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
                lambda: either(
                    self._types.names.as_type(each, kind.variant)
                    for each in self._spliced(kind, bound, query)
                )
            )
            whole = self._types.declared.layered(inner, abstract_layers(node), bound)
            return NOT_KNOWN if rest else [Found(Entity(None, type=whole, is_type=True), None)]
        if node is None or is_loose_operand(node, query.variant, query.position + len(first.word)):
            return NOT_KNOWN
        if node.type in NAMES and parts_of(node)[0].word.type != "decltype":
            *outer, last = self._types.names.parts(parts_of(node), bound)
            parts = (*outer, last if last.arguments is not None else Part(last.word, first.arguments), *rest)
            is_rooted = query.rooted or node.text.startswith("::")
            if any(declarations_of(query.variant, parts[0].word).around(query.position)) and not is_rooted:
                return self._in_caller(query._replace(parts=parts))  # the macro's body declares it
            return self._in_caller(Query(node.variant, node.start, bound, parts, is_rooted, query.wants_type))
        types = self._types
        if query.is_scope or node.type.endswith(("_type", "_descriptor", "_specifier")):
            entity = Entity(None, type=types.declared.spelled(node, bound), is_type=True)
        else:
            entity = Entity(None, type=Later(lambda: types.type_of(node, bound)))
        return types.names.descend([Found(entity, None)], rest, query.variant)


def _arguments(body: Variant, parameter: str, bound: Bound, as_type: bool) -> list[tuple[Node | None, Bound]]:
    uses = expansions_of(body, bound)
    if not uses or len(uses) > _MAX_EXPANSIONS:
        return []
    code, macro = body.source.codebase, uses[0].macro
    if not bound.expansion_of(body) and (code.expansions.is_passed_on(macro) or is_pasted(code, macro.name)):
        return []
    return [(fragment(use.variant, argument_span(use, parameter), as_type), use.setting) for use in uses]
