"""Names that lookup does not lead to a rule's `from`, and that may mean it all the same."""

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.semantics.associated import is_generic, signature_at, takes_own_type
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import Spelling, name_ending_at, written
from kpsmigrate.kinds.name.members import may_reach
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def unresolved(site: Site, rules: list[NameRule], bindings: list[Binding]) -> Diagnostic | None:
    words, rooted = site.name.spelling
    for rule in rules:
        if len(words) == 1 and _is_qualified_by_macro(site, rule):
            message = "A macro turns this into {old}. Edit the macro by hand."
            return site.diagnostic(rule, "macro-argument", message)
        if _is_other_standard_name(site, rule, bindings):
            message = "This is the C library's other name for {old}. Edit it by hand, or give it a rule."
            return site.diagnostic(rule, "unresolved", message)
        is_new = len(words) > 1 and rule.new[-len(words) :] == words
        if rooted or is_new or rule.old[-len(words) :] != words:
            continue
        is_scoped = len(words) > 1 or site.is_scope or site.variant.source.fragment
        if is_scoped and not _is_known(site, bindings):
            message = "No declaration of it is in sight, and it may be {old}. Qualify it, or edit it by hand."
            return site.diagnostic(rule, "unresolved", message)
        if len(words) == 1 and _has_lost_its_binding(site, rule, bindings):
            message = "This meant {old} if it was written before that became {new}. Qualify it, or edit it."
            return site.diagnostic(rule, "unresolved", message)
    return None


def _is_other_standard_name(site: Site, rule: NameRule, bindings: list[Binding]) -> bool:
    """As `std::malloc` is for `malloc`, unless the root has a `malloc` of its own or the rule means it."""
    word = rule.old[-1]
    pair = {(word,), ("std", word)}
    if rule.old not in pair or rule.new in pair or word not in standard_library().global_names:
        return False
    is_other = any(not each.declaration and not pair.isdisjoint(each.names) for each in bindings)
    return is_other and not site.moves.beside((word,), site.variant.source)


def _has_lost_its_binding(site: Site, rule: NameRule, bindings: list[Binding]) -> bool:
    """Once `a::f` is `a::g`, an `f` in `a` that was left behind finds `::f`."""
    scopes = [binding.declaration.scope for binding in bindings if binding.declaration]
    if (
        not rule.keeps_scope
        or not scopes
        or any(scope is None or len(scope) >= len(rule.old) - 1 for scope in scopes)
    ):
        return False
    if site.moves.beside(rule.old, site.variant.source):
        return False
    return any(each.declaration and rule.new in each.names for each in site.resolve(Spelling(rule.new[-1:])))


def _is_known(site: Site, bindings: list[Binding]) -> bool:
    """Lookup takes what nothing declares as a global name, which says nothing."""
    words = site.name.spelling.words
    return any(binding.declaration or binding.names != (words,) for binding in bindings)


def _is_qualified_by_macro(site: Site, rule: NameRule) -> bool:
    """As in `CALL(Clamp)`, given `#define CALL(f) old::f()`."""
    for use, body, position, _ in site.roles:
        if use is Use.QUALIFIED and body:
            spelled = name_ending_at(body, position, rule.old[-1])
            if any(
                rule.old in m.names for m in site.code.lookup.resolve(body, spelled.start, spelled.spelling)
            ):
                return True
    return False


def rival_by_arguments(site: Site, rule: NameRule, bindings: list[Binding]) -> str | None:
    """A function of another namespace that a bare call of `from` may also find."""
    word = rule.old[-1]
    if not _is_bare_call(site) or not all(
        _lets_arguments_in(m.declaration) for m in bindings if m.declaration
    ):
        return None
    meant = {name for binding in bindings for name in binding.alias_chain}
    for other in (*site.code.index(word).everywhere(site.place.files), *members_in(site.variant, word)):
        name = (*(other.scope or ()), word)
        is_free = other.kind is Kind.FUNCTION and not other.of_class and name not in meant
        if is_free and takes_own_type(other.variant, other.position, name[:-1]):
            return written(name)
    if not standard_library().lists(word):
        return None
    from kpsmigrate.kinds.name.typed.arguments import may_call_standard  # types are slow to load

    return f"std::{word}" if may_call_standard(site) else None


def is_open_call(site: Site) -> bool:
    """Whether the namespaces of a call's arguments are searched too."""
    name = site.name
    if (
        not _is_bare_call(site)
        or name.is_member_access
        or declaration_at(site.variant, name.start, name.parts[0].text)
    ):
        return False
    bindings = site.resolve(name.spelling)
    return all(_lets_arguments_in(binding.declaration) for binding in bindings if binding.declaration)


def _is_bare_call(site: Site) -> bool:
    variant, name = site.variant, site.name
    if (
        site.after != "("
        or len(name.parts) > 1
        or name.rooted
        or variant.next_token(site.after_at + 1)[0] == ")"
    ):
        return False
    return head_of(variant, variant.block_at(name.start)).kind is not BlockKind.CLASS


def _lets_arguments_in(found: Declaration) -> bool:
    """A member, a local, or anything that is no function keeps the arguments' namespaces out."""
    return not found.of_class and (
        found.kind is Kind.USING or (found.kind is Kind.FUNCTION and not found.is_local)
    )


def _may_be_of_unseen_library(site: Site, rule: NameRule) -> bool:
    """For a call of a function that nothing declares."""
    if len(rule.old) < 2 or rule.old[-1] in standard_library().global_names:
        return False
    from kpsmigrate.kinds.name.typed.arguments import has_argument_from  # types are slow to load

    return has_argument_from(site, rule.old[:-1])


def may_be_found_by_arguments(site: Site, rule: NameRule, bindings: list[Binding]) -> bool:
    variant = site.variant
    if not _is_bare_call(site):
        return False
    found = [binding.declaration for binding in bindings if binding.declaration]
    if not all(map(_lets_arguments_in, found)) or not all(binding.alias_chain for binding in bindings):
        return False
    scope = rule.old[:-1]
    declared = site.moves.declarations(rule, variant.source)
    if not (declared or found):
        return _may_be_of_unseen_library(site, rule)
    functions = [each for each in declared if each.kind is Kind.FUNCTION and not each.of_class]
    if found:
        functions = [
            each
            for each in functions
            if takes_own_type(each.variant, each.position, scope) or is_generic(each.variant, each.position)
        ]
    if found and all(rule.old in binding.alias_chain for binding in bindings):  # by a using-declaration
        in_sight = {
            signature_at(each.variant, each.position) for each in site.place.members(scope, rule.old[-1])
        }
        functions = [each for each in functions if signature_at(each.variant, each.position) not in in_sight]
    return bool(functions) and may_reach(site, functions)
