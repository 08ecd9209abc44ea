"""Deciding whether a name in code means a rule's `from`."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Diagnostic, Ending, Outcome
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.semantics.bindings import Binding, undeclared
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.macro_arguments import Use, call_around
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.name.definitions import declares_old
from kpsmigrate.kinds.name.inheriting import bases_named, inherited_as, inherits_from_owner, may_be_of_object
from kpsmigrate.kinds.name.macro_qualifiers import (
    QUALIFIED_BY_MACRO,
    follow_qualified_by_macro,
    is_qualified_by_user,
    qualifying_macro,
)
from kpsmigrate.kinds.name.members import (
    UNKNOWN_OBJECT,
    class_scopes,
    destructor_call,
    initialised,
    is_member_through_macro,
    member_access,
    special_member_of,
)
from kpsmigrate.kinds.name.relocation.mentions import goes_from_root
from kpsmigrate.kinds.name.rewriting import follow_last_word, has_moved, rewrite
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.unresolved import may_be_found_by_arguments, rival_by_arguments, unresolved

_MAX_USING_CHAIN = 8
_PLAIN = {Use.PLAIN}
_NO_REFERENCE = {Use.STRING, Use.MEMBER}
_WHOLE = {Use.PLAIN, Use.STRING, Use.DECLARED}


def follow_reference(site: Site, rules: list[NameRule]) -> Iterator[Outcome]:
    name = site.name
    if owner := special_member_of(site):
        yield from _special_member(site, rules, owner)
    elif use := qualifying_macro(site):
        yield from follow_qualified_by_macro(site, use, rules)
    elif is_qualified_by_user(site):
        yield from (site.diagnostic(rule, "macro-argument", QUALIFIED_BY_MACRO) for rule in rules)
    elif (
        name.is_member_access
        and len(name.parts) == 1
        and not is_looked_up(site.variant, name.start, name.end)
    ) or name.is_dependent:
        yield from member_access(site, rules)
    elif len(name.parts) == 1 and {role.use for role in site.roles} - {Use.STRING} == {Use.MEMBER}:
        yield from member_access(site, rules)  # `offsetof(T, x)`, or a macro that writes `object.x`
    elif fields := initialised(site):
        renaming = (rule for rule in rules if rule.keeps_scope and any(rule.old in m.names for m in fields))
        yield from (site.change(rule, site.last_word_edit(rule)) for rule in renaming)
    elif _is_name(site) and not all(has_moved(site, rule) for rule in rules):
        yield from _looked_up(site, rules)


def _looked_up(site: Site, rules: list[NameRule]) -> Iterator[Outcome]:
    bindings = site.resolve(site.name.spelling)
    matched = [(rule, found) for rule in rules if (found := _matching(site, rule, bindings))]
    if may_be_of_object(site, bindings):
        yield from (site.diagnostic(rule, "member-access", UNKNOWN_OBJECT) for rule in rules)
        return
    if bases := inherited_as(site, rules, bindings, is_found=bool(matched)):
        renaming = (rule for rule in rules if any(rule.old in base.alias_chain for base in bases))
        yield from (site.change(rule, site.last_word_edit(rule)) for rule in renaming)
        return
    for rule, matching in matched:
        yield from _matched(site, rule, matching, [m for m in bindings if m not in matching])
    if matched:
        return
    if any(role.declaration for role in site.roles) and (own := [r for r in rules if _declares_old(site, r)]):
        # What the macro declares here hides the namesake that lookup has found further out.
        yield from (outcome for rule in own for outcome in _matched(site, rule, [undeclared(rule.old)], []))
        return
    is_undeclared = not any(binding.declaration for binding in bindings)
    if len(site.name.parts) > 1 and not any(binding.names for binding in bindings):
        yield from member_access(site, rules)
    elif is_undeclared and (inherited := [rule for rule in rules if inherits_from_owner(site, rule)]):
        yield from member_access(site, inherited)
    elif diagnostic := unresolved(site, rules, bindings):
        yield diagnostic
    else:
        message = "The types of its arguments may lead this call to {old}. Qualify it, or edit it by hand."
        for rule in (rule for rule in rules if may_be_found_by_arguments(site, rule, bindings)):
            yield from _by_arguments(site, rule, site.diagnostic(rule, "unresolved", message))


def _by_arguments(site: Site, rule: NameRule, doubt: Diagnostic) -> Iterator[Outcome]:
    """For a bare call that may reach `from` or another function."""
    from kpsmigrate.kinds.name.typed.arguments import calls_old

    verdict = calls_old(site, rule)
    if verdict is None:
        yield doubt
    elif verdict:
        yield from rewrite(site, rule, next(iter(site.moves.beside(rule.old, site.variant.source)), None))


def _is_name(site: Site) -> bool:
    variant, name = site.variant, site.name
    is_bare = len(name.parts) == 1 and not name.rooted and not site.is_pasted
    return (
        not is_bare or is_looked_up(variant, name.start, name.end) or in_initialiser_list(variant, name.start)
    )


def _special_member(site: Site, rules: list[NameRule], owner: Spelling) -> Iterator[Outcome]:
    """A constructor or destructor is named after its class, with no qualifier of its own."""
    variant = site.variant
    tilde = variant.previous_token(site.name.start)[1]
    is_call = site.name.before == "~" and variant.previous_token(tilde)[0] in (".", "->")
    if is_call and (len(scopes := class_scopes(site)) > 1 or scopes - {rule.old[:-1] for rule in rules}):
        yield from (outcome for rule in rules for outcome in destructor_call(site, rule))
        return
    inherited = bases_named(site, owner.words[0]) if len(owner.words) == 1 and site.after == ";" else []
    bindings = inherited or site.code.lookup.resolve(variant, site.name.start, owner, scope_only=True)
    for _, alias_chain, declared in bindings:
        is_unknown = not declared and alias_chain == (site.name.spelling.words,)
        is_own = declared and declared.kind is Kind.CLASS and not site.name.is_member_access
        for rule in rules:
            if is_call and _is_leaving_alias(site, rule, declared):
                message = "A destructor call takes no qualifier, so it would not find {new}. Edit it by hand."
                yield site.diagnostic(rule, "definition", message)
            elif rule.old in alias_chain and not (is_own and site.moves.stays(rule, declared)):
                yield site.change(rule, site.last_word_edit(rule))
            elif is_unknown and site.name.before == "~":
                yield from destructor_call(site, rule)


def _is_leaving_alias(site: Site, rule: NameRule, declared: Declaration | None) -> bool:
    """An object's class knows its own name, and no alias of it."""
    is_alias = declared is not None and declared.kind is Kind.ALIAS and declares_old(rule, declared)
    return is_alias and goes_from_root(site, rule, declared)


def _matching(site: Site, rule: NameRule, bindings: list[Binding]) -> list[Binding]:
    return [
        binding
        for binding in bindings
        if rule.old in binding.names
        or (
            (declared := binding.declaration)
            and (
                _follows_using(site, rule, declared)
                or (declared.variant.macro and declares_old(rule, declared))
            )
        )
    ]


def _follows_using(site: Site, rule: NameRule, using: Declaration | None, depth: int = 0) -> bool:
    """`using old::A;` becomes `using new::B;`, so its uses become `B`."""
    if not using or using.kind is not Kind.USING or rule.old[-1] == rule.new[-1] or depth > _MAX_USING_CHAIN:
        return False
    return site.moves.context.may_change(using.variant.source.path, rule) and any(
        rule.old in target.names or _follows_using(site, rule, target.declaration, depth + 1)
        for target in site.code.lookup.targets(using)
    )


def _declares_old(site: Site, rule: NameRule) -> bool:
    """As `DECLARE(Old)` does in the scope of `from`, given `#define DECLARE(name) struct name {}`."""
    variant = site.variant
    declared = [role.declaration for role in site.roles if role.declaration]
    return (
        rule.keeps_scope
        and not variant.macro
        and head_of(variant, variant.block_at(site.name.start)).scope == rule.old[:-1]
        and not any(
            d.variant.enclosing(d.position) >= 0 or site.moves.beside(rule.new, variant.source)
            for d in declared
        )
    )


def _may_be_standard(site: Site, rule: NameRule) -> bool:
    """As a bare `abs` in `a` may, where the rule names `a::abs`."""
    words = site.name.spelling.words
    return len(rule.old) > len(words) == 1 and words[0] in standard_library().global_names


def _is_listed(site: Site, rule: NameRule) -> bool:
    """As in `#define COLOURS(X) X(Red)`, from which an enum may be made."""
    variant, name = site.variant, site.name
    if not (variant.macro and rule.keeps_scope and len(name.parts) == 1 and name.before in ("(", ",")):
        return False
    call = call_around(variant, name.start)
    return bool(
        call and variant.macro.has_parameter(call.name) and not site.moves.beside(rule.new, variant.source)
    )


def _matched(site: Site, rule: NameRule, matching: list[Binding], others: list[Binding]) -> Iterator[Outcome]:
    uses = {role.use for role in roles} if (roles := site.roles) else _PLAIN
    direct = [binding for binding in matching if rule.old in binding.names]
    is_of_namespace = not any(each.declaration and each.declaration.of_class for each in matching)
    if uses <= _NO_REFERENCE or (is_of_namespace and is_member_through_macro(site)):
        return
    if Use.PASTED in uses or site.is_pasted:
        yield site.diagnostic(
            rule, "token-paste", "It is an operand of ##. Write {new} by hand if it is meant."
        )
    elif not uses <= _WHOLE or (Use.DECLARED in uses and not _declares_old(site, rule)):
        message = "The macro also declares or qualifies this word. Write {new} by hand if it is meant."
        yield site.diagnostic(rule, "macro-argument", message)
    elif others and any(m.declaration and not site.moves.becomes_new(m, rule) for m in others):
        message = "It means {old} in some #if arms or macro expansions only. Qualify it, or edit it by hand."
        yield site.diagnostic(rule, "ambiguous", message)
    elif direct and not direct[0].declaration and _may_be_standard(site, rule):
        message = "No declaration of it is in sight, so this may be the C library's or {old}. Qualify it."
        yield site.diagnostic(rule, "unresolved", message)
    elif direct and (rival := rival_by_arguments(site, rule, direct)):
        message = f"The types of its arguments may lead this call to {rival} instead. Qualify it, or edit it."
        yield from _by_arguments(site, rule, site.diagnostic(rule, "ambiguous", message))
    elif direct:
        is_definition = not direct[0].declaration and (Use.DECLARED in uses or _is_listed(site, rule))
        for outcome in rewrite(site, rule, direct[0].declaration):
            yield outcome._replace(ends=Ending.IN_ROOT) if is_definition else outcome
    elif rule.keeps_scope or _follows_using(site, rule, matching[0].declaration):
        yield from follow_last_word(site, rule)
