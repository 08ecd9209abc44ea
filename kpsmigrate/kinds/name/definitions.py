"""What becomes of a declaration of a rule's `from`."""

from collections.abc import Iterator

from kpsmigrate.changes import Outcome, replace
from kpsmigrate.cpp.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.names import Spelling
from kpsmigrate.kinds.name.members import overrides
from kpsmigrate.kinds.name.moves import Definition, Moves, doubt
from kpsmigrate.kinds.name.namespaces import move_namespace
from kpsmigrate.kinds.name.rule import NameRule


def declares_old(rule: NameRule, declaration: Declaration) -> bool:
    view = declaration.view
    if declaration.name != rule.old[-1]:
        return False
    if view.macro and declaration.end >= len(view.code) and view.enclosing(declaration.position) < 0:
        around = view.source.codebase.expansions.namespaces(view.macro)
        scopes = around or ({()} if declaration.kind is not Kind.VARIABLE else ())
        return any(
            scope is not None and scope + (declaration.scope or ()) == rule.old[:-1] for scope in scopes
        )
    return rule.old[:-1] in (declaration.scope, declaration.other_scope)


def is_shim(moves: Moves, rule: NameRule, declaration: Declaration) -> bool:
    """Whether it declares `from` as another name for what `to` names."""
    if declaration.kind not in REDIRECTIONS:
        return False
    view = declaration.view
    lookup = view.source.codebase.lookup
    # `typedef struct A A;` declares `from` a second time.
    targets = [
        target
        for target in lookup.targets(declaration)
        if not target.declaration or target.trail[-1:] != (rule.old,)
    ]
    meant = {m.trail[-1] for m in lookup.resolve(view, len(view.code), Spelling(rule.new, True)) if m.trail}
    return any(moves.becomes_new(target, rule) or meant.intersection(target.trail[-1:]) for target in targets)


def follow_definition(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterator[Outcome]:
    source, offset = declaration.view.source, declaration.offset
    if not declares_old(rule, declaration):
        if overrides(rule, declaration):
            message = "This overrides or hides {old}. Rename it with a rule of its own."
            if (*(declaration.scope or ()), declaration.name) not in moves.by_old:
                yield doubt(rule, source, offset, "definition", message)
    elif declaration.kind is Kind.NAMESPACE:
        yield from move_namespace(moves, rule, declaration)
    elif is_shim(moves, rule, declaration) or moves.is_reexported(rule, source):
        return
    elif not rule.keeps_scope or declaration.kind is Kind.USING:
        message = "{old} would have to move to become {new}. Move it by hand, then run again."
        yield doubt(rule, source, offset, "definition", message)
    elif (macro := declaration.view.macro) and len(source.codebase.expansions.namespaces(macro)) > 1:
        message = "The macro declares {old} in some expansions only. Edit it by hand."
        yield doubt(rule, source, offset, "ambiguous", message)
    elif moves.is_taken(rule, declaration):
        message = "{new} is declared already. Merge this declaration of {old} into it, or remove it, by hand."
        yield doubt(rule, source, offset, "name-clash", message)
    else:
        edit = replace(offset, offset + len(declaration.name), rule.new[-1])
        yield Definition(rule.id, source.path, offset, (edit,))
