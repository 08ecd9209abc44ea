"""Using-declarations that bring a name of the old namespace into the new one."""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic, signature_at, takes_own_type
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.operators import free_operators
from kpsmigrate.cpp.syntax.names import FullName, starts_with, written
from kpsmigrate.kinds.name.moves import Moves, scopes_only_around
from kpsmigrate.kinds.name.rule import NameRule


def using_declaration(moves: Moves, rule: NameRule, variant: Variant, name: FullName) -> str | None:
    """None where it could change what other code of the new namespace means."""
    namespace = rule.new[:-1]
    if name[-1] == DIRECTIVES:
        return None if _has_other_code(moves, rule) else f"using namespace ::{written(name[:-1])};"
    is_free = (
        moves.renamed(name) == name and name[:-1] != namespace and not _is_taken(moves, rule, variant, name)
    )
    if not is_free or _changes_calls(moves, rule, variant, name):
        return None
    if any(map(_is_namespace, moves.beside(name, variant.source))):
        return f"namespace {name[-1]} = ::{written(name)};"
    return f"using ::{written(name)};"


def _is_namespace(declared: Declaration) -> bool:
    """Or an alias of one. No using-declaration can name either."""
    return (
        declared.kind is Kind.NAMESPACE
        or declared.variant.previous_token(declared.position)[0] == "namespace"
    )


def _is_taken(moves: Moves, rule: NameRule, variant: Variant, name: FullName) -> bool:
    """Another rule's code may bring the same word from its own namespace."""
    code, new = moves.context.code, (*rule.new[:-1], name[-1])
    rivals = [
        each
        for other in _other_rules(moves, rule)
        for scope in scopes_only_around(other.old[:-1], name[:-1])
        for each in moves.beside((*scope, name[-1]), variant.source)
    ]
    return (
        new in code.assumed
        or any(each.kind not in (Kind.FUNCTION, Kind.USING) for each in rivals)
        or any(
            each.kind is not Kind.USING or not any(name in m.alias_chain for m in code.lookup.targets(each))
            for each in moves.beside(new, variant.source)
        )
    )


def _changes_calls(moves: Moves, rule: NameRule, variant: Variant, name: FullName) -> bool:
    namespace, functions = rule.new[:-1], list(_functions(variant, name[-1]))
    own = [place for scope, place in functions if scope == name[:-1]]
    is_inside = starts_with(namespace, name[:-1]) and name[-1].isidentifier()
    if is_inside and len({signature_at(*place) for place in own}) > 1:
        return True  # it would hide the overloads that are declared after it
    if any(scope == namespace and not takes_own_type(*place, scope) for scope, place in functions):
        return True
    # The other classes there would lead their calls to a template that takes anything.
    takers = {scope for scope, place in functions if is_generic(*place) and not takes_own_type(*place, scope)}
    return name[:-1] in takers and len(takers) > 1 and _has_other_code(moves, rule)


def _functions(variant: Variant, word: str) -> Iterator[tuple[FullName, tuple[Variant, int]]]:
    """Those of all namespaces that have a name, each with its namespace and its place."""
    code = variant.source.codebase
    files = code.visibility.compiled_with(variant.source.path)
    if not word.isidentifier():
        return ((each.namespace, each[:2]) for each in free_operators(code, files) if each.name == word)
    declared = (each for each in code.index(word).everywhere(files) if not each.is_local)
    return ((d.scope or (), (d.variant, d.position)) for d in declared if d.kind is Kind.FUNCTION)


def _other_rules(moves: Moves, rule: NameRule) -> list[NameRule]:
    """Those that bring code to the same namespace from another."""
    return [each for each in moves.rules if each.new[:-1] == rule.new[:-1] and each.old[:-1] != rule.old[:-1]]


def _has_other_code(moves: Moves, rule: NameRule) -> bool:
    namespace = rule.new[:-1]
    return not namespace or bool(_other_rules(moves, rule)) or moves.context.code.declares(namespace)
