"""Calls whose meaning a qualifier would change."""

from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import (
    FOUND_BY_ARGUMENTS,
    is_generic,
    own_types,
    signature_at,
    takes_own_type,
)
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.tree import brackets_at
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.kinds.name.relocation.statements import statement_around
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.unresolved import is_open_call

# The hooks of Google Test, Abseil, Boost, {fmt}, nlohmann's JSON and Qt.
_FOUND_BY_LIBRARIES = word_set(
    "PrintTo AbslHashValue AbslStringify AbslParseFlag AbslUnparseFlag hash_value serialize tag_invoke "
    "intrusive_ptr_add_ref intrusive_ptr_release format_as to_json from_json qHash"
).union(FOUND_BY_ARGUMENTS)


def needs_its_arguments(site: Site, name: FullName) -> bool:
    """Whether a bare call of a function may find others too, through the types of its arguments."""
    if not is_open_call(site):
        return False
    word, visibility = name[-1], site.code.visibility
    others = site.code.index(word).everywhere(visibility.compiled_with(site.variant.source.path))
    return (
        (standard_library().lists(word) and word not in standard_library().global_names)
        or any(each.scope != name[:-1] and _can_be_found(each, site) for each in others)
        or _misses_overload(site, name)
    )


def precedes_its_function(site: Site, name: FullName) -> bool:
    """A template's bare call may find a function that comes later. A qualified one cannot."""
    if site.variant.macro or not is_open_call(site) or site.place.members(name[:-1], name[-1]):
        return False
    return not any(name in each.alias_chain and each.declaration for each in site.resolve(site.name.spelling))


def is_found_through_parameters(moves: Moves, rule: NameRule, variant: Variant, position: int) -> bool:
    """Whether a library looks for the function that is first declared here beside a class that stays."""
    scope, word = rule.old[:-1], rule.old[-1]
    if word not in _FOUND_BY_LIBRARIES or word != rule.new[-1]:
        return False
    if not (declared := declaration_at(variant, position, word)) or declared.kind is not Kind.FUNCTION:
        return False
    earlier = LookupContext(variant, variant.statement_start(position)).members(scope, word)
    if signature_at(variant, position) in (signature_at(each.variant, each.position) for each in earlier):
        return False
    return any(moves.renamed(name)[:-1] != rule.new[:-1] for name in own_types(variant, position, scope))


def may_mean_friend(site: Site, name: FullName) -> bool:
    """For a call of a shim, whose namespace may have a hidden friend of the same name."""
    members = site.place.members(name[:-1], name[-1]) if site.after == "(" else []
    return any(friend_at(each.variant, each.position) for each in members) and is_open_call(site)


def _misses_overload(site: Site, name: FullName) -> bool:
    """Whether an open call may mean a hidden friend, or in a template an overload from further down."""
    variant, code, scope = site.variant, site.code, name[:-1]
    statement = None if variant.macro else statement_around(variant, site.name.start)
    is_late = statement is not None and statement.is_template
    seen = (
        each for each in site.place.members(scope, name[-1]) if not friend_at(each.variant, each.position)
    )
    in_sight = {signature_at(each.variant, each.position) for each in seen}
    files = code.visibility.compiled_with(variant.source.path)
    return any(
        (is_late or friend_at(each.variant, each.position))
        and _can_be_found(each, site)
        and signature_at(each.variant, each.position) not in in_sight
        for each in code.index(name[-1]).members(scope, files)
    )


def _can_be_found(declared: Declaration, site: Site) -> bool:
    if declared.kind is not Kind.FUNCTION or declared.of_class or declared.scope is None:
        return False
    variant, position = declared.variant, declared.position
    is_associated = takes_own_type(variant, position, declared.scope) or is_generic(variant, position)
    return is_associated and _takes_as_many(declared, site)


def _takes_as_many(declared: Declaration, site: Site) -> bool:
    """Whether the number of a call's arguments may suit a function."""
    from kpsmigrate.cpp.types.model import UNBOUND, UNKNOWN  # types are slow to load
    from kpsmigrate.cpp.types.overloads import Candidate, by_count

    arguments = None if site.variant.macro else brackets_at(site.variant, site.after_at)
    if not arguments or not arguments.run.is_readable or "..." in arguments.text or not declared.declarator:
        return True
    return bool(by_count([Candidate(declared.declarator, UNBOUND)], [UNKNOWN] * len(arguments.children)))
