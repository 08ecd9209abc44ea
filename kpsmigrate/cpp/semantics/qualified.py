"""Lookup inside a namespace or class: through its aliases, using-directives and bases."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import OPAQUE, Binding, joined, undeclared, unique
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, VALUES, Declaration, Kind, considered
from kpsmigrate.cpp.semantics.declaring import declarations_of, locals_around, members_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling, spelling_in
from kpsmigrate.cpp.syntax.tree import node_at

if TYPE_CHECKING:
    from kpsmigrate.cpp.semantics.lookup import Lookup

_BASES: Memo[tuple[Block, bool], list[Binding]] = Memo()


class QualifiedLookup:
    """`scope_only` is for a word that `::` follows, which no variable or function can hide."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def descend(
        self, place: LookupContext, owners: list[Binding], words: FullName, scope_only: bool
    ) -> list[Binding]:
        for number, word in enumerate(words, 1):
            only = scope_only or number < len(words)
            owners = [
                member
                for owner in owners
                for member in self.member(place, owner, word, only)
                or self._bases_named(owner, word)
                or [undeclared(*joined(owner.alias_chain, word))]
            ]
        return owners

    def _bases_named(self, owner: Binding, word: str) -> list[Binding]:
        """A class inherits the names of its bases, so `Derived::Base` is the base."""
        declared = owner.declaration
        if not declared or not declared.body or declared.kind is not Kind.CLASS:
            return []
        names = joined(owner.alias_chain, word)
        return [
            Binding(names, unique(names + base.alias_chain), base.declaration)
            for base in self.ancestors_named(declared.variant, declared.body, word)
        ]

    def ancestors_named(self, variant: Variant, body: Block, word: str) -> list[Binding]:
        """Given `struct b::File : a::File`, the name of the first hides that of the second."""
        ancestors = self.ancestors(variant, body)
        named = [base for base in ancestors if base.alias_chain and base.alias_chain[-1][-1] == word]
        hidden = {
            further.alias_chain[-1:]
            for _, alias_chain, declared in named
            if declared and declared.body
            for further in self.ancestors(declared.variant, declared.body)
            if further.alias_chain[-1:] != alias_chain[-1:]
        }
        return [base for base in named if base.alias_chain[-1:] not in hidden]

    def member(
        self,
        place: LookupContext,
        owner: Binding,
        word: str,
        scope_only: bool,
        visited: set[FullName] | None = None,
        from_inside: bool = False,
    ) -> list[Binding]:
        """Code `from_inside` a template does not see into the bases that depend on its parameters."""
        visited = set() if visited is None else visited
        if not owner.alias_chain:
            return self._of_local_class(place, owner.declaration, word, scope_only)
        if owner.alias_chain[-1] in visited:
            return []
        scope, names = owner.alias_chain[-1], joined(owner.alias_chain, word)
        visited.add(scope)
        if declared := declared_in(place, owner.alias_chain, word, scope_only):
            return self.bindings_of(declared, names)
        others = [
            m for directive in place.members(scope, DIRECTIVES) for m in self._lookup.targets(directive)
        ]
        if scope and scope[-1] != word and place.sees_class_member(word):
            classes = (d for d in place.members(scope[:-1], scope[-1]) if d.kind is Kind.CLASS)
            others += (
                base for d in classes if d.body for base in self.bases_of(d.variant, d.body, not from_inside)
            )
        return [
            Binding(unique(names + found.names), unique(names + found.alias_chain), found.declaration)
            for other in others
            for found in self.member(place, other, word, scope_only, visited)
        ]

    def _of_local_class(
        self, place: LookupContext, owner: Declaration | None, word: str, scope_only: bool
    ) -> list[Binding]:
        if owner is None or owner.body is None:
            return []
        members = (
            each for each in declarations_of(owner.variant, word).of_classes if each.start == owner.body.open
        )
        bases = (base for base in self.bases_of(owner.variant, owner.body) if base.declaration is not owner)
        return self.bindings_of(considered(list(members), scope_only)) or [
            found for base in bases for found in self.member(place, base, word, scope_only)
        ]

    def through_arguments(
        self, place: LookupContext, body: Block, word: str, scope_only: bool
    ) -> list[Binding]:
        """What a class may inherit from `B` through a base such as `Mixin<B>`."""
        variant, bases = place.variant, head_of(place.variant, body).bases
        if not bases or not place.sees_class_member(word):
            return []
        ancestors = self.ancestors(variant, body)
        if all(each.declaration and each.declaration.kind is Kind.CLASS for each in ancestors):
            return []
        classes = (each.declaration for each in ancestors if each.declaration)
        own = [
            base
            for base in bases
            if base.name and not _depends(variant, body.open, base.name, base.arguments)
        ]
        further = (
            [base for each in classes if each.body for base in head_of(each.variant, each.body).bases]
            if own
            else []
        )
        arguments = {
            argument for base in (*own, *further) for argument in base.arguments if is_identifier(argument)
        }
        owners = {(*scope, each) for each in arguments for scope in place.scopes_declaring(each)}
        found = (
            each for name in sorted(owners) for each in self.member(place, undeclared(name), word, scope_only)
        )
        return [each for each in found if each.declaration and each.declaration.of_class]

    def has_unseen_base(self, variant: Variant, body: Block) -> bool:
        return any(each.names and not each.declaration for each in self.ancestors(variant, body))

    def included_members(
        self, place: LookupContext, body: Block, word: str, scope_only: bool
    ) -> list[Binding]:
        """What the files that are included in the body of a class declare under a name."""
        variant = place.variant
        if variant.macro or variant.source.last_include < body.open:
            return []
        scope = head_of(variant, body).scope
        members = declared_in(place, [scope], word, scope_only) if scope else []
        return self.bindings_of([d for d in members if d.variant is not variant and not d.of_class])

    def inherited(self, place: LookupContext, body: Block, word: str, scope_only: bool) -> list[Binding]:
        """What the bases of a class in the place's own variant declare under a name. Its own hides those."""
        head = head_of(place.variant, body)
        if (
            not head.bases
            or any(name.text == word for name in head.names[-1:])
            or not place.sees_class_member(word)
        ):
            return []
        return [
            m
            for base in self.bases_of(place.variant, body)
            for m in self.member(place, base, word, scope_only)
        ]

    def ancestors(self, variant: Variant, body: Block) -> list[Binding]:
        """The bases of a class, and theirs. Those that depend on a template parameter count too."""
        found = list(self.bases_of(variant, body, dependent_too=True))
        for base in found:
            classes = [base.declaration] if base.declaration and base.declaration.body else []
            if base.alias_chain and not classes:  # an alias
                classes = variant.source.codebase.declarations_in_root(base.alias_chain[-1], variant.source)
            inherited = (self.bases_of(d.variant, d.body, dependent_too=True) for d in classes if d.body)
            found += (each for bases in inherited for each in bases if each not in found)
        return found

    def bases_of(self, variant: Variant, body: Block, dependent_too: bool = False) -> list[Binding]:
        """Lookup does not enter a base that depends on a template parameter."""
        key = body, dependent_too
        known = variant.memos[_BASES]
        if key not in known:
            known[key] = []  # a class may name itself
            head = head_of(variant, body)
            # `struct a::S : T` looks in `a`, and the head that a macro writes has no place in the file.
            position = body.open if len(head.names) > 1 or body.open in variant.macro_heads else head.start
            known[key] = [
                base
                for spelling, arguments, is_decltype in head.bases
                if spelling and (dependent_too or not _depends(variant, body.open, spelling, arguments))
                for binding in self._lookup.resolve(variant, position, spelling, scope_only=not is_decltype)
                for base in self._as_class(binding)
            ]
        return known[key]

    def _as_class(self, binding: Binding) -> list[Binding]:
        """The type of a variable or of a function's result, for a base that is a `decltype`."""
        value = binding.declaration
        if not value or value.kind not in VALUES:
            return [binding]
        spelling = value.declarator and value.declarator.type and spelling_in(value.declarator.type)
        return (
            list(self._lookup.resolve(value.variant, value.position, spelling, scope_only=True))
            if spelling
            else []
        )

    def bindings_of(
        self, declarations: list[Declaration], spelled: tuple[FullName, ...] = ()
    ) -> list[Binding]:
        bindings: dict[tuple[FullName, ...] | Declaration, Binding] = {}
        # A definition says more than a forward declaration, so it is the one that stands for both.
        for declaration in _distinct(sorted(declarations, key=lambda each: each.body is None)):
            scopes = (scope for scope in (declaration.other_scope, declaration.scope) if scope is not None)
            names = unique(spelled + joined(scopes, declaration.name))
            # The members of an inline namespace are filed under the one around it.
            is_merged = (
                is_inline(declaration) and names[-1] not in declaration.variant.source.codebase.assumed
            )
            fallback = undeclared(names[-1][:-1]) if is_merged else OPAQUE
            for target in self._lookup.targets(declaration) or [fallback]:
                alias_chain = unique(names + target.alias_chain)
                bindings.setdefault(alias_chain or declaration, Binding(names, alias_chain, declaration))
        return list(bindings.values())


def _distinct(declarations: list[Declaration]) -> Iterable[Declaration]:
    """The first for each class, which hundreds of headers may declare."""
    first: dict[object, Declaration] = {}
    for each in declarations:
        first.setdefault(
            (each.scope, each.name) if each.kind is Kind.CLASS and each.scope is not None else each, each
        )
    return first.values()


def declared_in(
    place: LookupContext, scopes: Sequence[FullName], word: str, scope_only: bool
) -> list[Declaration]:
    found = [declaration for scope in scopes for declaration in place.members(scope, word)]
    for name in () if found else place.variant.source.codebase.assumed_by_word.get(word, ()):
        # An inline namespace that a rule spells keeps its members under its own name.
        if len(name) > 2 and name[:-2] in scopes and any(map(is_inline, place.members(name[:-2], name[-2]))):
            found += place.members(name[:-1], word)
    return considered(found, scope_only)


def is_inline(declaration: Declaration) -> bool:
    variant, body = declaration.variant, declaration.body
    if body is None and declaration.position in variant.macro_heads:  # its block, or one inside it
        body = variant.block_at(declaration.position + 1)
        while body.parent and declaration.name not in head_of(variant, body).inline:
            body = body.parent
    return body is not None and declaration.name in head_of(variant, body).inline


def _depends(variant: Variant, position: int, base: Spelling, arguments: Iterable[str]) -> bool:
    return is_dependent(variant, position, arguments) or _is_dependent_member(
        variant, position, base.words[0]
    )


def is_dependent(variant: Variant, position: int, words: Iterable[str]) -> bool:
    """Whether one of some words is a template parameter, or a member type that depends on one."""
    return any(
        _is_dependent_member(variant, position, word)
        or any(
            each.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT)
            for each in locals_around(variant, position, word)
        )
        for word in words
    )


def _is_dependent_member(variant: Variant, position: int, word: str) -> bool:
    """As a class inside a template is, and its `using Base = A<T>;`."""
    for each in members_of(variant, word) if variant.block_at(position).parent else ():
        name = each.of_class and each.position < position < each.end and node_at(variant, each.position)
        if name and each.kind is Kind.CLASS:
            around = (holder for holder in name.ancestors() if holder.end > position)
            return any(holder.type == "template_declaration" for holder in around)
        if name and each.kind is Kind.ALIAS:
            statement = variant.code[
                variant.statement_start(each.position) : variant.code.find(";", each.position)
            ]
            return is_dependent(variant, each.position, word_set(statement) - {word})
    return False
