"""What becomes of a declaration of a rule's `from`."""

from collections.abc import Iterable, Iterator

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.core.outcomes import Change, Ending, Outcome
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.linkage import is_in_unnamed_namespace
from kpsmigrate.kinds.name.members import may_override
from kpsmigrate.kinds.name.moves import Definition, Moves, diagnostic, is_shim
from kpsmigrate.kinds.name.namespaces import move_namespace
from kpsmigrate.kinds.name.relocation.definitions import Relocation, relocate
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.kinds.name.relocation.mentions import declare_ahead, qualify_for_friend
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.relocation.statements import statement_around
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.spelling import qualifier_edit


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


def follow_expanded_definition(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterable[Outcome]:
    """A macro may put a declaration in another scope than the one that it is written in."""
    source = declaration.variant.source
    expanded = (
        source.codebase.rescoping.declared_as(declaration) if declaration.kind is not Kind.USING else []
    )
    scopes = {each.scope for each in expanded if each}
    if not scopes and _is_in_class_that_macro_names(rule, declaration):
        return [_scope_by_macro(rule, declaration)._replace(ends=Ending.IN_ROOT)]
    if scopes <= {declaration.scope} or not (rule.old[:-1] in scopes or declares_old(rule, declaration)):
        return follow_definition(moves, rule, declaration)
    if rule.old[:-1] not in scopes:
        return ()
    if len(scopes) == 1 and rule.keeps_scope and not moves.is_taken(rule, declaration):
        outcome: Outcome = Definition(
            rule.id, source.path, declaration.offset, (_new_word(rule, declaration),)
        )
    else:
        outcome = _scope_by_macro(rule, declaration)
    return [outcome._replace(ends=Ending.IN_ROOT)]


def _is_in_class_that_macro_names(rule: NameRule, member: Declaration) -> bool:
    """As in `typedef struct { int x; } TYPE;`, after `#define TYPE Point`."""
    if not member.of_class or not member.scope or len(rule.old) < 2 or member.scope[-1] == rule.old[-2]:
        return False
    macros = member.variant.source.codebase.macros.definitions(member.scope[-1])
    return any(macro.body.code.strip() == rule.old[-2] for macro in macros)


def _scope_by_macro(rule: NameRule, declaration: Declaration) -> Outcome:
    message = "A macro decides the scope of this declaration of {old}. Edit it by hand."
    return diagnostic(rule, declaration.variant.source, declaration.offset, "macro-argument", message)


def follow_definition(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterator[Outcome]:
    source, offset = declaration.variant.source, declaration.offset
    if declares_old(rule, declaration):
        for outcome in _of_old(moves, rule, declaration):
            is_renamed = isinstance(outcome, Change) and not isinstance(outcome, Relocation)
            is_own = outcome.offset == offset and (is_renamed or not _has_shim(moves, rule))
            yield outcome._replace(ends=moves.ending(rule, declaration)) if is_own else outcome
    elif (
        may_override(rule, declaration) and (*(declaration.scope or ()), declaration.name) not in moves.by_old
    ):
        message = "This may override {old}. If it does, rename it with a rule of its own."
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
    elif declaration.kind is Kind.USING or not (rule.keeps_scope or moves.can_leave(rule, declaration)):
        message = "{old} would have to move to become {new}. Move it by hand, then run again."
        yield diagnostic(rule, source, offset, "definition", message)
    elif (macro := declaration.variant.macro) and len(source.codebase.expansions.namespaces(macro)) > 1:
        message = "The macro declares {old} in some expansions only. Edit it by hand."
        yield diagnostic(rule, source, offset, "ambiguous", message)
    elif moves.is_taken(rule, declaration):
        message = "{new} is declared already. Merge this declaration of {old} into it, or remove it, by hand."
        yield diagnostic(rule, source, offset, "name-clash", message)
    elif rule.keeps_scope or rule.enum:
        yield Definition(rule.id, source.path, offset, (_new_word(rule, declaration),))
    else:
        yield from _in_new_namespace(moves, rule, declaration)


def _new_word(rule: NameRule, declaration: Declaration) -> Edit:
    return replace(declaration.offset, declaration.offset + len(declaration.name), rule.new[-1])


def _has_unnamed_twin(declaration: Declaration) -> bool:
    """What an unnamed namespace declares hides nothing from a qualified name, which may then find two."""
    variant, word = declaration.variant, declaration.name
    if not _is_unnamed(declaration):
        return False
    code = variant.source.codebase
    files = code.visibility.compiled_with(variant.source.path)
    others = (each for each in code.index(word).everywhere(files) if not each.is_local)
    return any(_is_unnamed(each) != (each.scope == declaration.scope) for each in others)


def _is_unnamed(declaration: Declaration) -> bool:
    return is_in_unnamed_namespace(declaration.variant, declaration.variant.block_at(declaration.position))


def _in_new_namespace(moves: Moves, rule: NameRule, declaration: Declaration) -> Iterator[Outcome]:
    variant, position = declaration.variant, declaration.position
    moving, friend = moving_at(moves, variant, position), friend_at(variant, position)
    renamed = [_new_word(rule, declaration)] if rule.new[-1] != rule.old[-1] else []
    site = Site(moves, variant, position, declaration.name)
    if _has_unnamed_twin(declaration):
        message = "An unnamed namespace may make {new} ambiguous with its namesake. Rename one of the two."
        yield diagnostic(rule, variant.source, position, "name-clash", message)
    elif moving and moving.anchor == position:
        yield from relocate(moves, moving, *renamed)
    elif moving and moving.namespace == rule.new[:-1] and (friend or moving.rule is rule):
        yield from [site.change(rule, *renamed)] if renamed else []
    elif (
        friend
        and not friend.is_definition
        and (qualifier := qualifier_edit(moves, variant, position, rule.new))
    ):
        qualifiers, diagnostics = qualify_for_friend(site, rule, position)
        yield site.change(rule, qualifier, *renamed, *qualifiers)
        yield from diagnostics
        yield from declare_ahead(site, rule)
    elif statement_around(variant, position) is None:
        message = "This declaration of {old} cannot be parsed. Move it by hand, then run again."
        yield diagnostic(rule, variant.source, position, "unparsed", message)
    else:
        message = (
            "This declaration of {old} cannot leave the code around it. Move it by hand, then run again."
        )
        yield diagnostic(rule, variant.source, position, "definition", message)
