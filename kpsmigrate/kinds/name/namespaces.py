"""Moving the blocks of a namespace."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import starts_with, written
from kpsmigrate.cpp.syntax.tree import runs_of
from kpsmigrate.kinds.name.moves import Definition, Moves, clashes, diagnostic
from kpsmigrate.kinds.name.qualifying import qualify_inside
from kpsmigrate.kinds.name.relocation.statements import unwrapped
from kpsmigrate.kinds.name.reopening import rename_in_place, reopen
from kpsmigrate.kinds.name.rule import NameRule

_ALIASES = ("using_declaration", "alias_declaration", "type_definition", "namespace_alias_definition")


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
    statements = (unwrapped(node) for run in runs_of(variant, body) for node in run.nodes)
    if variant.code.find("{", body.open + 1, body.close) >= 0 or not all(
        n.type in _ALIASES for n in statements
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
    if scope := moves.taken_scope(rule, rule.new, variant.source):
        return written(scope)
    exists = starts_with(rule.old, rule.new) or moves.beside(rule.new, variant.source)
    for declared in namespace_members(variant, body) if exists else ():
        name = moves.renamed((*(declared.scope or ()), declared.name))
        if any(clashes(declared, other) for other in moves.beside(name, variant.source)):
            return written(name)
    return None
