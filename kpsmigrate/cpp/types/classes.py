"""Classes: their members, their bases, and those that stand around a place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set, words_in
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import joined
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, locals_around, members_of
from kpsmigrate.cpp.semantics.unqualified import is_not_yet_declared
from kpsmigrate.cpp.syntax.heads import BlockKind, bases_in, defined_name_at, head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.tree import brackets_at, node_at
from kpsmigrate.cpp.types.macro_members import declared_by_macros, pasted_members
from kpsmigrate.cpp.types.macros import expansions_of, heading_macros, inside
from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNBOUND,
    UNKNOWN,
    UNKNOWN_ENTITY,
    Bound,
    Entity,
    Hole,
    Later,
    Pack,
    Record,
    Type,
    Undefined,
    either,
)
from kpsmigrate.cpp.types.queries import Query, is_type
from kpsmigrate.cpp.types.shapes import NAMES, NamePart, name_through, parts_of
from kpsmigrate.cpp.types.standard import is_description

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_BASES = 100
_MAX_REPEATS = 8  # of a template among its own bases
_MEMBERS: Memo[tuple[Block, str], list[Entity]] = Memo()
_OWNERS: Memo[Node, list[Type]] = Memo()
_BASES: Memo[Block, list[tuple[Node, bool]] | None] = Memo()
_SPECIFIERS: Memo[Block, Node | None] = Memo()
_DEFINED_NAMES: Memo[Block, Node | None] = Memo()


def specifier_of(variant: Variant, body: Block) -> Node | None:
    known = variant.memos[_SPECIFIERS]
    if body not in known:
        braces = brackets_at(variant, body.open)
        known[body] = braces and braces.parent
    return known[body]


class Classes:
    def __init__(self, types: Types) -> None:
        self._types = types

    def members(self, owner: Type, word: str) -> list[Entity]:
        """What a word may mean in a class or its bases. Empty if it surely has no such member."""
        found = (member for option in self._types.options(owner) for member in self._in(option, word, []))
        return list(dict.fromkeys(found))

    def _in(self, owner: Type, word: str, seen: list[Record], is_bare: bool = False) -> list[Entity]:
        """A bare name does not look into a base that depends on a parameter of the template around it."""
        if isinstance(owner, Undefined):
            return [Entity(None, owner=owner, names=joined(owner.names, word))]
        if not isinstance(owner, Record):
            is_open = owner is UNKNOWN or isinstance(owner, Hole | Pack)
            return [UNKNOWN_ENTITY] if is_open else [Entity(None, owner=owner)] if owner is FOREIGN else []
        if owner in seen:
            return []
        if (
            self._types.is_exhausted
            or len(seen) > _MAX_BASES
            or sum(each.body is owner.body for each in seen) > _MAX_REPEATS
        ):
            return [UNKNOWN_ENTITY]
        seen.append(owner)
        declared_here = self.own_members(owner, word)
        own = [each for member in declared_here for each in self._past_using(member)]
        if own and are_always_there(declared_here, owner.variant, owner.body.open):
            return own
        per_base = [
            [each for option in self._types.options(base) for each in self._in(option, word, seen)]
            for base in self.bases(owner, dependent_too=not is_bare)
        ]
        # Code that compiles finds a name in one base only, or in one that hides a virtual base's.
        declared = [found for found in per_base if found and all(each.is_known for each in found)]
        nearest = [found for found in declared if not any(self._hides(other, found) for other in declared)]
        inherited = [each for found in nearest or per_base for each in found]
        if own:  # it hides the others only in some configurations
            return own + [each for each in inherited if each.is_known]
        if not inherited and is_description(owner.variant):
            return [Entity(None, owner=owner, names=joined(filter(None, [owner.name]), word))]
        return inherited

    def _hides(self, one: list[Entity], other: list[Entity]) -> bool:
        near, far = one[0].owner, other[0].owner
        if one is other or not isinstance(near, Record) or not isinstance(far, Record):
            return False
        return any(isinstance(base, Record) and base.body is far.body for base in self.ancestors(near))

    def own_members(self, record: Record, word: str) -> list[Entity]:
        known, key = record.variant.memos[_MEMBERS], (record.body, word)
        if key not in known:
            known[key] = self._find_own_members(Record(record.variant, record.body), word)
        if record.bound == UNBOUND:
            return known[key]
        if any(each.type or each.bound.expansion for each in known[key]):
            return self._find_own_members(record, word)
        return [each._replace(bound=record.bound, owner=record) for each in known[key]]

    def _find_own_members(self, record: Record, word: str) -> list[Entity]:
        variant, body = record.variant, record.body
        if any(name.text == word for name in head_of(variant, body).names[-1:]):
            return [Entity(None, owner=record, type=record, is_type=True)]
        declared = members_of(variant, word)
        found = [(each, record.bound) for each in declared if _is_member(each, body)]
        found += ((each, record.bound) for each in _included_members(variant, body, word))
        found += declared_by_macros(variant, body, word, record.bound)
        names = joined(filter(None, [record.name]), word)
        members = [Entity(each, bound, record, names) for each, bound in found]
        for declarator, bound in pasted_members(variant, body).get(word, ()):
            type_ = self._types.declared.of_declarator(
                declarator, Bound(record.bound.arguments, bound.expansion)
            )
            members.append(
                Entity(None, bound, record, names, type_, declarator.owner.type == "type_definition")
            )
        return members

    def _past_using(self, member: Entity) -> list[Entity]:
        declared = member.declaration
        word = declared and declared.kind is Kind.USING and node_at(declared.variant, declared.position)
        if not word:
            return [member]
        name, parts = name_through(word)
        base = Later(lambda: self._qualifier(name, parts, member.bound))
        return self._types.guarded(member, lambda: self.members(base, word.text), []) or [UNKNOWN_ENTITY]

    def bases(self, record: Record, dependent_too: bool = True) -> list[Type]:
        known = record.variant.memos[_BASES]
        if record.body not in known:
            known[record.body] = _read_bases(record.variant, record.body)
        if (bases := known[record.body]) is None:
            return [UNKNOWN]
        spelled = self._types.declared.spelled
        return [spelled(node, record.bound) for node, depends in bases if dependent_too or not depends]

    def ancestors(self, record: Record) -> list[Type]:
        """Its bases at any depth, in all instantiations."""
        found: list[Type] = [record]
        for each in found:
            if isinstance(each, Record):
                options = (option for base in self.bases(each) for option in self._types.options(base))
                found += (option for option in options if option not in found)
            if len(found) > _MAX_BASES:
                return [*found[1:], UNKNOWN]
        return found[1:]

    def namespace_of(self, record: Record) -> FullName:
        return namespace_at(record.variant, record.body.open)

    def holding(self, member: Declaration, bound: Bound) -> Record:
        return Record(member.variant, member.variant.block_at(member.start + 1), bound)

    def in_enclosing(self, query: Query, after: int) -> list[Entity]:
        """What a name's first word means in the classes around it that start after a position."""
        word, doubt = query.parts[0].word, list[Entity]()
        for owner in self.enclosing(query.variant, query.position, query.bound, after):
            options = self._types.options(owner)
            members = [each for option in options for each in self._in(option, word, [], is_bare=True)]
            if found := [each for each in members if each.is_known and _is_in_sight(each, query)]:
                # A base that is out of sight may hide the member of an outer class.
                is_foreign = self._types.foreign.is_foreign
                return found + [each for each in doubt if each.owner and not is_foreign(each.owner)]
            doubt += (each for each in members if not each.is_known and not query.is_scope)
        return []

    def enclosing(self, variant: Variant, position: int, bound: Bound, after: int = -1) -> Iterator[Type]:
        """The classes whose members a place sees, innermost first, as far as they start after a position."""
        block = variant.block_at(position)
        inner = None
        while block.parent and (kind := head_of(variant, block).kind) is not BlockKind.NAMESPACE:
            if block.open < after:
                return
            if kind is BlockKind.CLASS:
                yield Record(variant, block, bound)
            inner, block = block, block.parent
        if after >= 0 and variant.enclosing(after) > block.open:  # a parameter hides the members
            return
        if not block.parent and not variant.macro:
            bodies = variant.source.codebase.nesting.classes_around(variant.source)
            yield from (Record(*body, bound) for body in bodies)
        name = _defined_name(variant, inner, position)
        if name and position >= name.end and bound != UNBOUND:
            yield from self._owners(name, bound)
        elif name and position >= name.end:
            known = variant.memos[_OWNERS]
            if name not in known:
                known[name] = list(self._owners(name, bound))
            yield from known[name]
        for use in heading_macros(variant, inner, bound) if inner else ():
            body = use.macro.body
            if "::" in body.code and (name := defined_name_at(body, len(body.code.rstrip()) - 1)):
                yield from self._owners(name, inside(use))
            elif _ends_in_class_head(body):
                yield UNKNOWN

    def _owners(self, name: Node, bound: Bound) -> Iterator[Type]:
        """`A::B` and `A`, for the definition of `A::B::f`."""
        parts = parts_of(name)
        for option in self._types.options(self._qualifier(name, parts, bound)):
            if isinstance(option, Record):
                yield option
                yield from self.enclosing(option.variant, option.body.open, option.bound)
            elif self._may_be_class(name, parts, bound):
                yield option

    def _may_be_class(self, name: Node, parts: list[NamePart], bound: Bound) -> bool:
        found = self._types.names.of_node(name, bound, True, parts[:-1])
        return not any(each.entity.declaration and not is_type(each.entity) for each in found)

    def this_at(self, variant: Variant, position: int, bound: Bound) -> Type:
        for owner in self.enclosing(variant, position, bound):
            return owner
        uses = expansions_of(variant, bound) if variant.macro else []
        return either(self._types.guarded(use, partial(self.this_at, *use[1:]), UNKNOWN) for use in uses)

    def _qualifier(self, name: Node, parts: list[NamePart], bound: Bound) -> Type:
        names = self._types.names
        found = names.of_node(name, bound, True, parts[:-1]) if len(parts) > 1 else []
        return either(names.as_type(each, name.variant) for each in found)


def are_always_there(members: list[Entity], user: Variant, position: int) -> bool:
    """Whether one of some members of a class is compiled whenever a place is."""
    declared = [
        each.declaration for each in members if each.declaration and not each.declaration.variant.macro
    ]
    if len(declared) < len(members) or not all(each.arms for each in declared):
        return True
    source, body = declared[0].variant.source, declared[0].start
    given = (*source.conditionals.at(body), *user.source.conditionals.at(user.base + position))
    return any(each.variant.source is not source for each in declared) or source.conditionals.cover(
        [each.arms for each in declared], given
    )


def _is_member(declared: Declaration, body: Block) -> bool:
    is_enumerator = declared.kind is Kind.CONSTANT and declared.variant.block_at(declared.position) is body
    return (declared.of_class and declared.start == body.open) or is_enumerator


def is_class_by_macro(variant: Variant, block: Block) -> bool:
    return any(_ends_in_class_head(use.macro.body) for use in heading_macros(variant, block, UNBOUND))


def _ends_in_class_head(body: Variant) -> bool:
    """As `#define MODEL(name) struct name : Base` does."""
    last = body.code[body.statement_start(len(body.code)) :]
    return "(" not in last and not CLASS_KEYS.isdisjoint(word_set(last))


def _included_members(variant: Variant, body: Block, word: str) -> Iterator[Declaration]:
    """Those of the files that the body of a class includes."""
    source = variant.source
    if variant.macro or not source.includes or source.includes[-1].directive.start < body.open:
        return
    for start, path in zip(*source.included, strict=True):
        for part in source.codebase.source_file(path).variants[:1] if variant.block_at(start) is body else ():
            yield from (
                each
                for each in declarations_of(part, word).of_namespaces
                if not part.block_at(each.position).parent
            )


def _is_in_sight(member: Entity, query: Query) -> bool:
    """A class's own name with arguments is its template, and a type is not seen above its declaration."""
    declared = member.declaration
    if declared is None:
        return query.parts[0].arguments is None
    if declared.kind in VALUES:
        return not query.is_scope
    variant, position = query.variant, query.position
    is_beside = declared.variant is variant and declared.start == variant.block_at(position).open
    return not (is_beside and is_not_yet_declared(declared, position))


def _read_bases(variant: Variant, body: Block) -> list[tuple[Node, bool]] | None:
    """Each with whether it depends on a template parameter. None if they cannot be read."""
    head, macros = head_of(variant, body), variant.source.codebase.macros
    if not head.bases:
        words = (
            word_set(variant.code[head.names[-1].end : body.open]) if head.names and head.start >= 0 else ()
        )
        is_hidden = any(
            each.body.next_token(0)[0] == ":" for word in words for each in macros.definitions(word)
        )
        return None if is_hidden else []
    specifier = specifier_of(variant, body)
    clause = specifier and specifier.child("base_class_clause")
    if not clause or not clause.run.is_readable:
        return None
    names = (node for node in bases_in(clause) if node.type in NAMES or node.type == "decltype")
    return [(name, _is_dependent(name)) for name in names]


def _is_dependent(node: Node) -> bool:
    """Whether it spells a template parameter."""
    words = words_in(node.variant.code, node.start, node.end)
    around = (each for at, word in words for each in locals_around(node.variant, at, word))
    return any(each.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT) for each in around)


def _defined_name(variant: Variant, outermost: Block | None, position: int) -> Node | None:
    """The `A::f` of the definition `int A::f() { ... }` or `struct A::f { ... }` around a position."""
    if outermost is None:
        return _read_defined_name(variant, position)
    known = variant.memos[_DEFINED_NAMES]
    if outermost not in known:
        is_class = len(head_of(variant, outermost).names) > 1
        specifier = specifier_of(variant, outermost) if is_class else None
        known[outermost] = (
            specifier.field("name") if specifier else _read_defined_name(variant, outermost.open)
        )
    return known[outermost]


def _read_defined_name(variant: Variant, position: int) -> Node | None:
    opening = variant.block_at(position).open
    while (bracket := variant.enclosing(position)) > opening:
        position = bracket
    is_qualified = variant.code.find("::", variant.statement_start(position), position) >= 0
    return defined_name_at(variant, position) if is_qualified else None
