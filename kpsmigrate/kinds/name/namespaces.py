"""Moving the blocks of a namespace."""

import re
from collections.abc import Iterator

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import common_depth, starts_with, written
from kpsmigrate.kinds.name.moves import Definition, Moves, clashes, diagnostic
from kpsmigrate.kinds.name.qualifying import qualify_inside
from kpsmigrate.kinds.name.reopening import rename_in_place, reopen
from kpsmigrate.kinds.name.rule import NameRule


def move_namespace(moves: Moves, rule: NameRule, namespace: Declaration) -> Iterator[Outcome]:
    variant, body = namespace.variant, namespace.body
    source = variant.source
    assert body
    if is_shim_block(moves, rule, variant, body) or _holds_only_new(rule, variant, body):
        return
    if moves.is_reexported(rule, source):
        return
    if taken := _taken_name(moves, rule, variant, body):
        message = f"{taken} is declared already. Merge this block of {{old}} into it by hand."
        yield diagnostic(rule, source, namespace.offset, "name-clash", message)
        return
    edits = rename_in_place(rule, namespace) if rule.keeps_scope else reopen(moves, rule, namespace)
    if edits is None:
        message = "This block of {old} stands where it cannot be reopened as {new}. Move it by hand."
        yield diagnostic(rule, source, namespace.offset, "definition", message)
        return
    qualifiers, diagnostics = qualify_inside(moves, rule, variant, body.open, body.close)
    yield Definition(rule.id, source.path, namespace.offset, (*edits, *qualifiers))
    yield from diagnostics


def is_shim_block(moves: Moves, rule: NameRule, variant: Variant, body: Block) -> bool:
    """Whether a block of `from` only re-exports `to`, or names from it."""
    *statements, rest = variant.code[body.open + 1 : body.close].split(";")
    if (
        not statements
        or rest.strip()
        or not all(re.search(r"\b(?:using|typedef|namespace)\b", s) for s in statements)
    ):
        return False
    directives = [d for d in declarations_of(variant, DIRECTIVES).all if body.open < d.position < body.close]
    declared = [*directives, *namespace_members(variant, body)]
    lookup = variant.source.codebase.lookup
    return bool(declared) and all(
        (declaration.kind in REDIRECTIONS or declaration.kind is Kind.DIRECTIVE)
        and any(
            starts_with(moves.renamed(name), rule.new) and not starts_with(name, rule.old)
            for target in lookup.targets(declaration)
            for name in target.alias_chain
        )
        for declaration in declared
    )


def _holds_only_new(rule: NameRule, variant: Variant, body: Block) -> bool:
    """With `a` to `a::v2`, the block `namespace a { namespace v2 { } }` has moved already."""
    if not starts_with(rule.new, rule.old):
        return False
    inner = rule.new[: len(rule.old) + 1]
    if starts_with(head_of(variant, body).scope or (), inner):
        return True
    position = body.open + 1
    while (brace := variant.code.find("{", position, body.close)) >= 0:
        child = variant.block_at(brace + 1)
        head = head_of(variant, child)
        if variant.code[position : head.start].strip() or not starts_with(head.scope or (), inner):
            return False
        position = child.close + 1
    return position > body.open + 1 and not variant.code[position : body.close].strip()


def _taken_name(moves: Moves, rule: NameRule, variant: Variant, body: Block) -> str | None:
    """A name that the block would declare anew, and that means something else already."""
    for depth in range(common_depth(rule.old, rule.new) + 1, len(rule.new) + 1):
        if any(other.kind is not Kind.NAMESPACE for other in moves.beside(rule.new[:depth], variant.source)):
            return written(rule.new[:depth])
    exists = starts_with(rule.old, rule.new) or moves.beside(rule.new, variant.source)
    for declared in namespace_members(variant, body) if exists else ():
        name = moves.renamed((*(declared.scope or ()), declared.name))
        if any(clashes(declared, other) for other in moves.beside(name, variant.source)):
            return written(name)
    return None
