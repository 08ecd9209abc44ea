"""How to write a full name at a site, so that it means what it should and the code still parses."""

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, common_depth, starts_with, template_start
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.selection import can_go, moving_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def is_hidden(moves: Moves, variant: Variant, position: int, name: FullName) -> bool:
    """Whether a full name needs a leading `::`, as the code is or once its namespace has moved."""
    code = variant.source.codebase
    if code.lookup.is_hidden(variant, position, name) and not _finds_itself(moves, variant, position, name):
        return True
    moving = moving_at(moves, variant, position)
    gained = moves.gained_scopes(moving.rule.old)[:-1] if moving else []
    for scope in (*gained, *moves.gained_scopes(namespace_at(variant, position))):
        if (*scope, name[0]) in code.assumed or code.declarations_in_root((*scope, name[0]), variant.source):
            return True
    return False


def _finds_itself(moves: Moves, variant: Variant, position: int, name: FullName) -> bool:
    """With `a::T` to `T`, the class that hides the new name inside `a` is the one that takes it."""
    if len(name) > 1 or variant.macro:
        return False
    bindings = variant.source.codebase.lookup.resolve(variant, position, Spelling(name))
    return all(
        any(
            rule.new == name and rule.old in names and declared and can_go(moves, rule, declared)
            for rule in moves.by_word.get(name[0], ())
        )
        for names, _, declared in bindings
    )


def omitted_scopes(site: Site, rule: NameRule) -> int:
    """How many words of `to` can go: inside `app`, `io::Read` becomes `net::Read` for `app::net::Read`."""
    moves, variant, name = site.moves, site.variant, site.name
    new, here = moves.renamed(rule.old), namespace_at(variant, name.start)
    if name.rooted or variant.macro or moves.renamed(here) != here or moving_at(moves, variant, name.start):
        return 0
    count = min(len(rule.old) - len(name.parts), common_depth(rule.old, new[:-2]), common_depth(here, new))
    if count <= 0:
        return 0
    word, lookup = new[count], variant.source.codebase.lookup
    found = (
        each for each in lookup.resolve(variant, name.start, Spelling((word,)), True) if each.declaration
    )
    inner = ((*here[:depth], word) for depth in range(count + 1, len(here) + 1))
    arrives = any(starts_with(other.new, scope) for scope in inner for other in moves.rules)
    return 0 if arrives or any(new[: count + 1] not in each.alias_chain for each in found) else count


def leading_colons(variant: Variant, position: int) -> str | None:
    """None in C, and after a type, since `S ::a::f()` reads as `S::a::f()`."""
    if variant.source.is_c(variant.base + position):
        return None
    before, at = variant.previous_token(position)
    if before == ">":
        before = variant.previous_token(max(template_start(variant, at), 0))[0]
    elif before == ")" and variant.previous_token(max(variant.opening(at), 0))[0] == "decltype":
        return None
    if is_identifier(before) and not variant.source.codebase.macros.may_decorate(before):
        return None
    return " ::" if variant.code[position - 1 : position] == ":" else "::"


def qualifier_edit(moves: Moves, variant: Variant, position: int, name: FullName) -> Edit | None:
    """Makes the bare word at a position into the full name that it means."""
    scope = moves.renamed(name[:-1])
    needs_colons = not scope or is_hidden(moves, variant, position, (*scope, name[-1]))
    colons = leading_colons(variant, position) if needs_colons else ""
    if colons is None:
        return None
    offset = variant.base + position
    return replace(offset, offset, colons + "".join(f"{part}::" for part in scope))
