"""What a mention of a class or function that moves needs, besides its new name."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.semantics.associated import own_types
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.semantics.operators import is_free
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at, starts_with
from kpsmigrate.cpp.syntax.out_of_line import may_be_defined_name, outermost_position
from kpsmigrate.cpp.syntax.tree import node_at, run_around
from kpsmigrate.kinds.name.moves import Definition
from kpsmigrate.kinds.name.qualifying import qualify_parameters
from kpsmigrate.kinds.name.relocation.calls import needs_its_arguments, precedes_its_function
from kpsmigrate.kinds.name.relocation.definitions import CANNOT_CROSS, NEEDS_CLASS, declared_ahead
from kpsmigrate.kinds.name.relocation.friends import Friend, friend_at, parameters_of_friend, redeclaration
from kpsmigrate.kinds.name.relocation.optional import has_fallback, is_optional
from kpsmigrate.kinds.name.relocation.selection import can_go, macro_parts, moving_at, operator_taking
from kpsmigrate.kinds.name.relocation.statements import is_in_defined_name, statement_around
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.spelling import qualifier_edit


def obstacle_at(site: Site, rule: NameRule) -> Diagnostic | None:
    """Code that would have to move with `from`, or that needs it to stay."""
    variant, position = site.variant, site.name.parts[-1].start
    if needs_its_arguments(site, rule.old) and not _surely_calls_old(site, rule):
        message = "The types of its arguments may lead this call to another function, which {new} would not."
        return site.diagnostic(rule, "implicit-use", f"{message} Edit it by hand.")
    if precedes_its_function(site, rule.old):
        message = "This call finds {old} further down, through its arguments. Declare that above it first."
        return site.diagnostic(rule, "not-yet-declared", message)
    if moving_at(site.moves, variant, position):
        return None
    if _means_another_in_some_builds(site, rule):
        message = "In the builds that lack {old}, this may mean a macro or a library's name. Edit it by hand."
        return site.diagnostic(rule, "ambiguous", message)
    if _is_defined_by_macro(site, rule):
        return site.diagnostic(
            rule, "definition", "The macro defines or instantiates a part of {old}. Move that by hand."
        )
    if _is_friend_in_macro(site):
        message = (
            "A friend in a macro cannot be declared ahead of its class. Qualify it, and declare it first."
        )
        return site.diagnostic(rule, "definition", message)
    if _is_in_qualified_operator(site, rule):
        message = "This operator would go with {old}. Define it inside its namespace, with no qualifier."
        return site.diagnostic(rule, "definition", message)
    if not variant.macro and _may_be_part(site) and not run_around(variant, position).is_readable:
        message = "This cannot be parsed, and may define a part of {old}. Move it by hand if it does."
        return site.diagnostic(rule, "unparsed", message)
    return None


def _surely_calls_old(site: Site, rule: NameRule) -> bool:
    from kpsmigrate.kinds.name.typed.arguments import calls_old  # types are slow to load

    return calls_old(site, rule) is True


def _means_another_in_some_builds(site: Site, rule: NameRule) -> bool:
    """As with `#if DEBUG void Log(); #else #define Log() #endif`."""
    if len(site.name.parts) > 1 or site.name.rooted:
        return False
    is_macro = site.code.macros.active(rule.old[-1], site.variant.source, site.variant.base + site.name.start)
    if is_macro and is_optional(site.place, rule.old):
        return True
    return not site.variant.macro and has_fallback(site.place, rule.old)


def _is_defined_by_macro(site: Site, rule: NameRule) -> bool:
    """In a macro's body, or in the argument of one that also declares other things."""
    variant, position = site.variant, site.name.parts[-1].start
    if variant.macro:
        if variant.enclosing(position) >= 0:
            return False
        namespaces = site.code.expansions.namespaces(variant.macro) if not site.is_scope else ()
        is_outside = any(each is None or not starts_with(rule.new[:-1], each) for each in namespaces)
        word = node_at(variant, position) if site.is_scope or is_outside else None
        return word is not None and is_in_defined_name(word)
    call = call_around(variant, position)
    if call is None or outermost_position(variant, position) != call.opening:
        return False
    is_inside = not starts_with(rule.new[:-1], namespace_at(variant, position))
    return is_inside and any(macro_parts(variant, position, rule.old[-1]))


def _is_friend_in_macro(site: Site) -> bool:
    variant, name = site.variant, site.name
    is_bare = len(name.parts) == 1 and not name.rooted and not site.is_scope
    if not (variant.macro and is_bare and (name.before in TAGS or site.after == "(")):
        return False
    return "friend" in word_set(variant.code[variant.statement_start(name.start) : name.start])


def _is_in_qualified_operator(site: Site, rule: NameRule) -> bool:
    """As in `int a::operator-(T) {`, and in a friend declaration that is spelled so."""
    variant, scope = site.variant, rule.old[:-1]
    operator = operator_taking(variant, site.name.start)
    if not operator or variant.previous_token(operator.position)[0] != "::":
        return False
    words, rooted = name_ending_at(variant, operator.position, "operator").spelling
    qualifier = Spelling(words[:-1], rooted)
    owners = site.code.lookup.resolve(variant, operator.position, qualifier, True) if words[1:] else []
    is_of_scope = any(scope in each.alias_chain for each in owners) if owners else not scope
    operands = own_types(variant, operator.position, scope) if is_of_scope and operator.is_declared else []
    return bool(operands) and all(site.moves.renamed(name)[:-1] != scope for name in operands)


def _may_be_part(site: Site) -> bool:
    variant, position = site.variant, site.name.start
    if operator := operator_taking(variant, position):
        return outermost_position(variant, operator.position) == operator.position and not is_free(operator)
    return site.is_scope and may_be_defined_name(variant, position)


def declare_ahead(site: Site, rule: NameRule) -> Iterator[Outcome]:
    """For a mention that may be the first, as in `friend class T;` and `struct T* p;`, in code that stays."""
    variant, position = site.variant, site.name.start
    friend = None if variant.macro else friend_at(variant, position)
    is_tag = site.name.before in TAGS and len(site.name.parts) == 1 and not site.name.rooted
    if variant.macro or not (friend or is_tag) or moving_at(site.moves, variant, position):
        return
    if friend and (friend.name.start == position or friend.operator) and not friend.is_definition:
        yield from _follow_friend(site, rule, friend)
    elif is_tag and not site.place.members(rule.old[:-1], rule.old[-1]):
        yield _ahead(site, rule, [(rule.new[:-1], f"{site.name.before} {rule.new[-1]};")])


def _follow_friend(site: Site, rule: NameRule, friend: Friend) -> Iterator[Outcome]:
    variant, home = site.variant, friend.home(site.moves)
    if home != rule.new[:-1]:
        return
    holder = statement_around(variant, friend.name.start)
    declarations = holder and redeclaration(site.moves, friend, holder)
    qualifier = qualifier_edit(site.moves, variant, friend.name.start, (*home, friend.word))
    if declarations is None or qualifier is None:
        yield site.diagnostic(rule, "definition", NEEDS_CLASS)
    elif friend.operator:
        qualifiers, diagnostics = qualify_for_friend(site, rule, friend.name.start)
        yield from (_ahead(site, rule, declarations, qualifier, *qualifiers), *diagnostics)
    elif declarations:
        yield _ahead(site, rule, declarations)


def qualify_for_friend(site: Site, rule: NameRule, start: int) -> tuple[list[Edit], list[Diagnostic]]:
    """Where a friend's name starts. A class that moves itself has all its names qualified already."""
    moves, variant = site.moves, site.variant
    span = None if rule.keeps_scope else parameters_of_friend(variant, start)
    if span is None or moving_at(moves, variant, start):
        return [], []
    here = namespace_at(variant, start)
    return qualify_parameters(moves, rule, variant, span) if moves.renamed(here) == here else ([], [])


def _ahead(site: Site, rule: NameRule, declarations: list[tuple[FullName, str]], *more: Edit) -> Outcome:
    holder = statement_around(site.variant, site.name.start)
    edits = holder and declared_ahead(holder, declarations, may_recede=len(declarations) == 1)
    if edits is None:
        return site.diagnostic(rule, "definition", CANNOT_CROSS)
    return Definition(rule.id, site.variant.source.path, site.name.start, (*edits, *more))


def goes_from_root(site: Site, rule: NameRule, declaration: Declaration | None) -> bool:
    """Whether the root declares `from`, and the rule takes that to another namespace."""
    if rule.keeps_scope or rule.enum:
        return False
    if declaration is not None:
        return can_go(site.moves, rule, declaration)
    if site.name.before not in TAGS:
        return False
    declared = site.code.index(rule.old[-1]).members(rule.old[:-1], site.code.visibility.everything)
    return any(each.kind is Kind.CLASS and can_go(site.moves, rule, each) for each in declared)
