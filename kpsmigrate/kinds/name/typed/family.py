"""A member that a rule names, together with its overrides."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.semantics.class_bodies import bodies_named, specialisations_of
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.types.class_heads import specifier_of
from kpsmigrate.cpp.types.deduction import Verdict, agreed, any_holds
from kpsmigrate.cpp.types.inference import types_of
from kpsmigrate.cpp.types.model import Entity, Function, Record, Type, Undefined
from kpsmigrate.cpp.types.signatures import (
    is_function,
    is_left_open,
    is_static,
    may_be_virtual,
    same_signature,
    says_override,
)
from kpsmigrate.kinds.name.rule import NameRule

_FAMILIES: Memo[NameRule, "Family"] = Memo()
_OBJECTS = (Kind.FUNCTION, Kind.FIELD, Kind.VARIABLE)


def family_of(code: Codebase, rule: NameRule) -> "Family":
    known = code.memos[_FAMILIES]
    if rule not in known:
        known[rule] = Family(code, rule)
    return known[rule]


class Family:
    def __init__(self, code: Codebase, rule: NameRule) -> None:
        self.rule = rule
        self.types = types_of(code)
        owner = rule.old[:-1]
        bodies = (*bodies_named(code, owner), *specialisations_of(code, owner)) if owner else ()
        self.records = [Record(*body) for body in bodies]
        self.members = self._declared(rule.old[-1])
        # After a run with --partial the class has the new name, and what still has the old one follows.
        self.renamed = [] if self.members or not rule.keeps_scope else self._declared(rule.new[-1])
        self.own = self.members or self.renamed

    def _declared(self, word: str) -> list[Entity]:
        members = (each for record in self.records for each in self.types.classes.own_members(record, word))
        return [each for each in members if each.declaration and each.declaration.kind is not Kind.USING]

    @cached_property
    def is_of_objects(self) -> bool:
        """Whether it is a field, a method or something that a macro declares, which lookup cannot find."""
        declared = [each.declaration for each in self.own if each.declaration]
        return bool(declared) and all(
            each.kind in _OBJECTS or (each.kind is Kind.CONSTANT and each.variant.macro) for each in declared
        )

    @cached_property
    def is_of_methods(self) -> bool:
        """A static one can also be named without a call."""
        return bool(self.members) and all(is_function(each) and not is_static(each) for each in self.members)

    @cached_property
    def cannot_be_called(self) -> bool:
        """Whether it is a field that `a.m()` cannot mean."""
        own = map(self.types.expressions.value_of, self.members)
        return bool(self.members) and not any(map(self.types.calls.may_be_callable, own))

    @cached_property
    def virtuals(self) -> list[Entity]:
        return [each for each in self.own if may_be_virtual(each)]

    @cached_property
    def new_is_taken(self) -> bool:
        """Whether the root spells the new word anywhere, so that some class may have it."""
        word = self.rule.new[-1]
        return bool(self.types.code.files_naming([word])[word])

    @property
    def _is_no_standard_word(self) -> bool:
        """The standard library spells all its virtual functions in lower case."""
        return not self.rule.old[-1].islower()

    def holds(self, entity: Entity) -> Verdict:
        """Whether something is the member, or overrides it."""
        owner, old = entity.owner, self.rule.old
        if old in entity.names or (self.renamed and self.rule.new in entity.names):
            return None if entity.type is not None else True  # a macro pastes its declaration together
        if entity.declaration:
            return self._overrides(entity, owner) if isinstance(owner, Record) else False
        if entity.type is not None or isinstance(owner, Record):
            return False
        return False if owner is not None and self._is_unrelated(owner) else None

    def _is_unrelated(self, type_: Type) -> bool:
        """Where the class itself is a library's, so may be one that derives from it."""
        is_named_otherwise = isinstance(type_, Undefined) and all(
            name[-1:] != self.rule.old[-2:-1] for name in type_.names
        )
        if not self.records or not all(
            each.variant.source.path in self.types.code.tree for each in self.records
        ):
            return is_named_otherwise
        return (is_named_otherwise and self._is_final) or self.types.foreign.is_foreign(type_)

    @cached_property
    def _is_final(self) -> bool:
        specifiers = (specifier_of(each.variant, each.body) for each in self.records)
        return all(each and each.child("virtual_specifier") for each in specifiers)

    def _overrides(self, entity: Entity, owner: Record) -> Verdict:
        if not self.virtuals or not (
            is_function(entity) or is_left_open(entity) or self._has_function_type(entity)
        ):
            return False
        return any_holds(self._against_bases(entity, owner, []))

    def _has_function_type(self, entity: Entity) -> bool:
        """As `Handler f;` has, where `Handler` is an alias."""
        options = self.types.options(self.types.expressions.value_of(entity))
        return any(isinstance(each, Function) for each in options)

    def _against_bases(self, entity: Entity, record: Record, below: list[Record]) -> Iterator[Verdict]:
        """For each base. One that is a template parameter must give the same in all instantiations."""
        for base in self.types.classes.bases(record):
            yield agreed(self._against(entity, each, [*below, record]) for each in self.types.options(base))

    def _against(self, entity: Entity, base: Type, below: list[Record]) -> Verdict:
        if not isinstance(base, Record):
            return (
                False if self._is_unrelated(base) or self._matches(entity, self.virtuals) is False else None
            )
        if base.name == self.rule.old[:-1]:
            word = self.rule.new[-1] if self.renamed else self.rule.old[-1]
            return self._matches(entity, filter(may_be_virtual, self.types.classes.own_members(base, word)))
        if sum(base.body is each.body for each in below) > 1:  # a template that derives from itself
            return False
        return any_holds(self._against_bases(entity, base, below))

    def _matches(self, entity: Entity, virtuals: Iterable[Entity]) -> Verdict:
        verdict = any_holds(same_signature(self.types, entity, each) for each in virtuals)
        return True if verdict is None and says_override(entity) else verdict

    def overridden_by(self, entity: Entity) -> Iterator[Entity | None]:
        """The virtual functions of other families that a member overrides. None for a base out of sight."""
        assert entity.declaration and isinstance(entity.owner, Record)
        for base in self.types.classes.ancestors(entity.owner) if is_function(entity) else ():
            if not isinstance(base, Record):
                if not (isinstance(base, Undefined) and base.is_standard and self._is_no_standard_word):
                    yield None
                continue
            for other in filter(may_be_virtual, self.types.classes.own_members(base, self.rule.old[-1])):
                if self.holds(other) is False and same_signature(self.types, entity, other) is not False:
                    yield other
