"""The members and bases of a class."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import joined
from kpsmigrate.cpp.semantics.class_bodies import specialisations_of
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, members_of
from kpsmigrate.cpp.syntax.heads import head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.class_heads import bases_of, with_own_arguments
from kpsmigrate.cpp.types.macro_members import declared_by_macros, is_always_made, pasted_members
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
)
from kpsmigrate.cpp.types.shapes import arms_at, arms_of, name_through
from kpsmigrate.cpp.types.standard import is_description
from kpsmigrate.cpp.types.unfollowed import may_have_member

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_BASES = 100
_MAX_REPEATS = 8  # of a template among its own bases
_MEMBERS: Memo[tuple[Block, str], list[Entity]] = Memo()


class Classes:
    def __init__(self, types: Types) -> None:
        self._types = types

    def members(self, owner: Type, word: str, is_bare: bool = False) -> list[Entity]:
        """What a word may mean in a class or its bases. Empty if it surely has no such member."""
        found = (
            member for option in self._types.options(owner) for member in self._in(option, word, [], is_bare)
        )
        return list(dict.fromkeys(found))

    def _in(self, owner: Type, word: str, seen: list[Record], is_bare: bool = False) -> list[Entity]:
        """A bare name does not look into a base that depends on a parameter of the template around it."""
        if isinstance(owner, Undefined):
            # The root may specialise a library's template, as it does `std::hash`.
            special = (
                specialisations_of(self._types.code, owner.names[-1])
                if owner.arguments and owner.names
                else []
            )
            added = (each for body in special for each in self.own_members(Record(*body), word))
            return [Entity(None, owner=owner, names=joined(owner.names, word)), *added]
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
        if may_have_member(owner.variant, owner.body, word):
            return [*inherited, UNKNOWN_ENTITY]
        if not inherited and is_description(owner.variant):
            return [Entity(None, owner=owner, names=joined(filter(None, [owner.name]), word))]
        return inherited

    def always_has(self, owner: Type, word: str) -> bool:
        """Whether it has a member whichever of its bases an `#if` or a template selects."""
        if not isinstance(owner, Record):
            return False
        arms, types = arms_at(owner.variant, owner.body.open), self._types
        nodes = (node for node, _ in bases_of(owner.variant, owner.body) or () if arms_of(node) == arms)
        bases = (types.options(types.declared.spelled(node, owner.bound)) for node in nodes)
        sure = (all(self.always_has(option, word) for option in base) for base in bases)
        return bool(self.own_members(owner, word)) or types.guarded((owner, word), lambda: any(sure), False)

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
            return [Entity(None, owner=record, type=with_own_arguments(record), is_type=True)]
        declared = members_of(variant, word)
        found = [(each, record.bound) for each in declared if _is_member(each, body)]
        found += ((each, record.bound) for each in _included_members(variant, body, word))
        found += declared_by_macros(variant, body, word, record.bound)
        names = joined(filter(None, [record.name]), word)
        members = [Entity(each, bound, record, names) for each, bound in found]
        for declarator, bound in pasted_members(variant, body).get(word, ()):
            inner = Bound(record.bound.arguments, bound.expansion)
            type_ = self._types.declared.of_declarator(declarator, inner)
            is_alias = declarator.owner.type == "type_definition"
            members.append(Entity(None, inner, record, names, type_, is_alias))
        return members

    def _past_using(self, member: Entity) -> list[Entity]:
        declared = member.declaration
        word = declared and declared.kind is Kind.USING and node_at(declared.variant, declared.position)
        if not word:
            return [member]
        name, parts = name_through(word)
        base = Later(lambda: self._types.names.qualifier_of(name, parts, member.bound))
        return self._types.guarded(member, lambda: self.members(base, word.text), []) or [UNKNOWN_ENTITY]

    def bases(self, record: Record, dependent_too: bool = True) -> list[Type]:
        if (bases := bases_of(record.variant, record.body)) is None:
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


def are_always_there(members: list[Entity], user: Variant, position: int) -> bool:
    """Whether one of some members of a class is compiled whenever a place is."""
    declared = [each.declaration for each in members if each.declaration]
    if isinstance(owner := members[0].owner, Record) and all(each.variant.macro for each in declared):
        given = (*arms_at(owner.variant, owner.body.open), *arms_at(user, position))
        return is_always_made(owner.variant, [each.bound for each in members], given)
    if len(declared) < len(members) or any(each.variant.macro or not each.arms for each in declared):
        return True
    home = declared[0].variant
    if any(each.variant.source is not home.source for each in declared):
        return True
    given = (*arms_at(home, declared[0].start), *arms_at(user, position))
    return home.source.conditionals.cover([each.arms for each in declared], given)


def _is_member(declared: Declaration, body: Block) -> bool:
    is_enumerator = declared.kind is Kind.CONSTANT and declared.variant.block_at(declared.position) is body
    return (declared.of_class and declared.start == body.open) or is_enumerator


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
