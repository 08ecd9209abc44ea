"""Names that belong to a class: constructors, destructors and members reached through an object."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.syntax.heads import BlockKind, callee_before, head_of, namespace_block
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at, words_after
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site

if TYPE_CHECKING:
    from kpsmigrate.kinds.name.typed.family import Family

_IS_TYPED: Memo[NameRule, bool] = Memo()
_USED_AS_TYPE: Memo[FullName, bool] = Memo()
_NAMED_AS_NAMESPACE: Memo[NameRule, bool] = Memo()
_GENERIC = re.compile(r"\b(?:template|auto)\b")
UNKNOWN_OBJECT = "The type that it belongs to is unknown, and this may be {old}. If it is, edit it by hand."


def names_field_or_method(code: Codebase, rule: NameRule) -> bool:
    """Whether a rule renames one within its class. Types are not loaded for any other rule."""
    known = code.memos[_IS_TYPED]
    if rule not in known:
        known[rule] = rule.keeps_scope and _is_of_class(code, rule) and _family(code, rule).is_of_objects
    return known[rule]


def _is_of_class(code: Codebase, rule: NameRule) -> bool:
    if len(rule.old) < 2:
        return False
    members, scope, files = code.index(rule.old[-2]).members, rule.old[:-2], code.visibility
    owners = members(scope, files.headers) or members(scope, files.everything)
    return any(each.kind is Kind.CLASS or (each.kind is Kind.ALIAS and each.declarator) for each in owners)


def _family(code: Codebase, rule: NameRule) -> Family:
    from kpsmigrate.kinds.name.typed.family import family_of

    return family_of(code, rule)


def special_member_of(site: Site) -> Spelling | None:
    """The class, where a name is the last `A` of `A::A`, `A::~A`, `p->~A` or `struct A { ~A`."""
    variant, name = site.variant, site.name
    if name.before != "~":
        is_repeated = len(name.parts) > 1 and name.parts[-1].text == name.parts[-2].text
        return _class_before(site) if is_repeated and site.after in ("(", ";") else None
    tilde = variant.previous_token(name.start)[1]
    before = variant.previous_token(tilde)[0]
    if before == "::":
        words, rooted = name_ending_at(variant, tilde, "~").spelling
        return Spelling(words[:-1], rooted) if len(words) > 1 else name.spelling
    in_class = head_of(variant, variant.block_at(tilde)).kind is BlockKind.CLASS and before not in "=(,"
    return name.spelling if before in (".", "->") or in_class else None


def _class_before(site: Site) -> Spelling | None:
    """In `log::log(x)`, the first may be a namespace."""
    words, rooted = site.name.spelling
    owner = Spelling(words[:-1], rooted)
    bindings = site.code.lookup.resolve(site.variant, site.name.start, owner, scope_only=True)
    return None if any(m.declaration and m.declaration.kind is Kind.NAMESPACE for m in bindings) else owner


def initialised(site: Site) -> list[Binding]:
    """The field that the `x` of `A(int x) : x(x) {}` names. No parameter hides it."""
    variant, name, lookup = site.variant, site.name, site.code.lookup
    if len(name.parts) > 1 or site.after not in ("(", "{") or not in_initialiser_list(variant, name.start):
        return []
    word, block = name.parts[0].text, variant.block_at(name.start)
    if head_of(variant, block).kind is BlockKind.CLASS:
        own = [each for each in declarations_of(variant, word).of_classes if each.start == block.open]
        bindings = lookup.qualified.bindings_of(own)
    else:
        owners = lookup.owners(variant, name.start)
        bindings = [m for owner in owners for m in lookup.qualified.member(site.place, owner, word, False)]
    return [each for each in bindings if each.declaration and each.declaration.kind is Kind.FIELD]


def class_scopes(site: Site) -> set[FullName | None]:
    """Those in sight that have a class of this name."""
    word = site.name.parts[-1].text
    declared = [*site.code.index(word).everywhere(site.place.files), *members_in(site.variant, word)]
    return {found.scope for found in declared if found.kind is Kind.CLASS}


def destructor_call(site: Site, rule: NameRule) -> Iterator[Outcome]:
    """In `p->~A()`, the object's class supplies the name where the code around it has no `A`."""
    from kpsmigrate.kinds.name.typed.arguments import destroys_old

    scopes, word = class_scopes(site), rule.old[-1]
    verdict = scopes == {rule.old[:-1]} or (bool(scopes) and destroys_old(site, rule))
    if verdict:
        yield site.change(rule, site.last_word_edit(rule))
    elif (not scopes or (verdict is None and rule.old[:-1] in scopes)) and word != rule.new[-1]:
        yield site.diagnostic(rule, "member-access", UNKNOWN_OBJECT)


def member_access(site: Site, rules: list[NameRule]) -> Iterator[Outcome]:
    """For a word after an object or a dependent type, where the rule names no field or method in sight."""
    for rule in rules:
        declared = site.moves.declarations(rule, site.variant.source)
        if any(each.of_class for each in declared) or (not declared and _may_be_of_unseen_class(site, rule)):
            from kpsmigrate.kinds.name.typed.following import follow_use

            yield from follow_use(site, _family(site.code, rule))
        elif any(_may_name_base(site, rule, each) for each in declared) and may_reach(site, declared):
            yield site.diagnostic(rule, "member-access", UNKNOWN_OBJECT)


def _may_be_of_unseen_class(site: Site, rule: NameRule) -> bool:
    """`a::b::f` may be a member of a library's class, unless the root treats `b` as a namespace."""
    if len(rule.old) < 2 or not rule.keeps_scope:
        return False
    source, owner = site.variant.source, rule.old[:-1]
    if any(each.kind is Kind.NAMESPACE for each in site.code.declarations_in_root(owner, source)):
        return False
    if any(_uses_as_type(source, owner[-1])) or _is_type_in_root(site.code, owner):
        return True
    return not _may_be_of_namespace(site.code, rule)


def _may_be_of_namespace(code: Codebase, rule: NameRule) -> bool:
    """Code that uses a namespace's member names that namespace somewhere. A pack may go unused."""
    known, owner = code.memos[_NAMED_AS_NAMESPACE], rule.old[-2]
    if rule not in known:
        known[rule] = rule.target is not None or any(
            _leads_to_member(variant, position, rule)
            for path in code.files_naming([owner])[owner]
            for variant, position in code.source_file(path).code_places(owner)
        )
    return known[rule]


def _leads_to_member(variant: Variant, position: int, rule: NameRule) -> bool:
    """As `b` does in `b::f`, `using namespace b;` and `namespace c = b;`."""
    if following := words_after(variant, position + len(rule.old[-2])):
        return following[0] in (rule.old[-1], rule.new[-1])
    return "namespace" in word_set(variant.code[variant.statement_start(position) : position])


def _is_type_in_root(code: Codebase, name: FullName) -> bool:
    known = code.memos[_USED_AS_TYPE]
    if name not in known:
        sources = map(code.source_file, code.files_naming([name[-1]])[name[-1]])
        known[name] = any(
            name in binding.names
            for source in sources
            for variant, position in _uses_as_type(source, name[-1])
            for use in [name_ending_at(variant, position, name[-1])]
            for binding in code.lookup.resolve(variant, use.start, use.spelling)
        )
    return known[name]


def _uses_as_type(source: SourceFile, word: str) -> Iterator[tuple[Variant, int]]:
    for variant, position in source.code_places(word):
        if variant.next_token(position + len(word))[0] not in ("::", ";", "(") and (
            variant.previous_token(name_ending_at(variant, position, word).start)[0] != "namespace"
        ):
            yield variant, position


def may_reach(site: Site, declared: list[Declaration]) -> bool:
    """A template, or a header that lives on its includers, can use what it does not include."""
    variant, visibility = site.variant, site.code.visibility
    files = visibility.of(each.variant.source.path for each in declared)
    if variant.macro or files & (site.place.files | visibility.bit(variant.source.path)):
        return True
    if _GENERIC.search(variant.code, 0, site.name.start):
        return bool(files & visibility.compiled_with(variant.source.path))
    return bool(visibility.preceding(variant.source.path, files))


def may_be_base(declared: Declaration) -> bool:
    variant = declared.variant
    is_enum = declared.body is not None and head_of(variant, declared.body).kind is BlockKind.ENUM
    return declared.kind is Kind.CLASS and not is_enum


def _may_name_base(site: Site, rule: NameRule, declared: Declaration) -> bool:
    """`T::Old` names a base of `T`, unless classes have members of that name."""
    if not may_be_base(declared) or site.name.is_member_access or rule.old[-1] == rule.new[-1]:
        return False
    word = declared.name
    return not (
        site.code.index(word).has_class_members(site.code.visibility.headers)
        or site.place.sees_class_member(word)
    )


def may_override(rule: NameRule, member: Declaration) -> bool:
    """For a method whose base has `from`, where that cannot simply take the new name."""
    if member.kind is not Kind.FUNCTION or not member.of_class:
        return False
    variant = member.variant
    bases = variant.source.codebase.lookup.qualified.ancestors(variant, variant.block_at(member.position))
    owners = [base.declaration for base in bases if rule.old[:-1] in base.alias_chain]
    if not owners and any(base.declaration is None for base in bases):
        return _is_marked_override(member) and _is_of_unseen_scope(variant.source, rule)
    is_in_sight = any(owner and owner.body for owner in owners)
    return bool(
        variant.source.codebase.declarations_in_root(rule.old, variant.source) if is_in_sight else owners
    )


def _is_marked_override(method: Declaration) -> bool:
    function = method.declarator and method.declarator.function
    return bool(function and function.child("virtual_specifier"))


def _is_of_unseen_scope(source: SourceFile, rule: NameRule) -> bool:
    """Then any base that is out of sight may derive from that scope."""
    return (
        len(rule.old) > 1
        and rule.keeps_scope
        and not source.codebase.declarations_in_root(rule.old[:-1], source)
    )


def is_member_through_macro(site: Site) -> bool:
    """Whether a bare word is a member in a function that a macro opens, as `TEST_F(Fixture, Name) {` does."""
    variant, name = site.variant, site.name
    if len(name.parts) > 1 or name.rooted:
        return False
    block = variant.block_at(name.start)
    outer = namespace_block(variant, block)
    while block.parent and block.parent is not outer and block is not outer:
        block = block.parent
    callee = callee_before(variant, block)[0] if block is not outer else ""
    if not (callee.isupper() or site.code.macros.count(callee)):
        return False
    from kpsmigrate.kinds.name.typed.uses import is_member_here

    return is_member_here(site)
