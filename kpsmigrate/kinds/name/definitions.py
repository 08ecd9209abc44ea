"""What becomes of a declaration of a rule's `from`."""

from collections.abc import Iterator

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Outcome
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.kinds.name.members import overrides
from kpsmigrate.kinds.name.moves import Definition, Moves, diagnostic
from kpsmigrate.kinds.name.namespaces import move_namespace
from kpsmigrate.kinds.name.rule import NameRule


def declares_old(rule: NameRule, declaration: Declaration) -> bool:
    variant = declaration.variant
    if declaration.name != rule.old[-1]:
        return False
    if variant.macro and declaration.end >= len(variant.code) and variant.enclosing(declaration.position) < 0:
        around = variant.source.codebase.expansions.namespaces(variant.macro)
        scopes = around or ({()} if declaration.kind is not Kind.VARIABLE else ())
        return any(
            scope is not None and scope + (declaration.scope or ()) == rule.old[:-1] for scope in scopes
        )
    return rule.old[:-1] in (declaration.scope, declaration.other_scope)


def is_shim(moves: Moves, rule: NameRule, declaration: Declaration) -> bool:
    """Whether it declares `from` as another name for what `to` names."""
    if declaration.kind not in REDIRECTIONS:
        return False
    variant = declaration.variant
    lookup = variant.source.codebase.lookup
    # `typedef struct A A;` declares `from` a second time.
    targets = [target for target in lookup.targets(declaration) if target.alias_chain[-1:] != (rule.old,)]
    meant = {
        m.alias_chain[-1]
        for m in lookup.resolve(variant, len(variant.code), Spelling(rule.new, True))
        if m.alias_chain
    }
    return any(
        moves.becomes_new(target, rule) or meant.intersection(target.alias_chain[-1:]) for target in targets
    )


def follow_definition(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterator[Outcome]:
    source, offset = declaration.variant.source, declaration.offset
    if declares_old(rule, declaration):
        for outcome in _of_old(moves, rule, declaration):
            is_own = outcome.offset == offset and (isinstance(outcome, Change) or not _has_shim(moves, rule))
            yield outcome._replace(ends=moves.ending(rule, declaration)) if is_own else outcome
    elif overrides(rule, declaration) and (*(declaration.scope or ()), declaration.name) not in moves.by_old:
        message = "This overrides or hides {old}. Rename it with a rule of its own."
        fix = (replace(offset, offset + len(declaration.name), rule.new[-1]),)
        yield diagnostic(rule, source, offset, "definition", message)._replace(fix=fix)


def _has_shim(moves: Moves, rule: NameRule) -> bool:
    """Then the old name lives on, whatever a stray forward declaration says."""
    code = moves.context.code
    declared = code.index(rule.old[-1]).members(rule.old[:-1], code.visibility.headers)
    return any(is_shim(moves, rule, each) for each in declared)


def _of_old(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterator[Outcome]:
    source, offset = declaration.variant.source, declaration.offset
    if declaration.kind is Kind.NAMESPACE:
        yield from move_namespace(moves, rule, declaration)
    elif is_shim(moves, rule, declaration) or moves.is_reexported(rule, source):
        return
    elif not rule.keeps_scope or declaration.kind is Kind.USING:
        message = "{old} would have to move to become {new}. Move it by hand, then run again."
        yield diagnostic(rule, source, offset, "definition", message)
    elif (macro := declaration.variant.macro) and len(source.codebase.expansions.namespaces(macro)) > 1:
        message = "The macro declares {old} in some expansions only. Edit it by hand."
        yield diagnostic(rule, source, offset, "ambiguous", message)
    elif moves.is_taken(rule, declaration):
        message = "{new} is declared already. Merge this declaration of {old} into it, or remove it, by hand."
        yield diagnostic(rule, source, offset, "name-clash", message)
    else:
        edit = replace(offset, offset + len(declaration.name), rule.new[-1])
        yield Definition(rule.id, source.path, offset, (edit,))
