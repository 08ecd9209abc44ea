"""What becomes of a reference that means a rule's `from`."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Copy, Edit, replace
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic, Ending, Need, Outcome
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import lex_directive
from kpsmigrate.cpp.semantics.class_bodies import is_of_template
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import Spelling, starts_with, words_after, written
from kpsmigrate.cpp.syntax.out_of_line import is_defined_name
from kpsmigrate.cpp.syntax.statements import declaration_end
from kpsmigrate.cpp.types.circularity import is_circular
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.name.definitions import follow_definition
from kpsmigrate.kinds.name.moves import SELF_REFERENCE, Definition
from kpsmigrate.kinds.name.qualifying import qualify_inside
from kpsmigrate.kinds.name.relocation.calls import may_mean_friend
from kpsmigrate.kinds.name.relocation.definitions import relocate
from kpsmigrate.kinds.name.relocation.friends import declares_class_elsewhere, friend_at
from kpsmigrate.kinds.name.relocation.mentions import (
    declare_ahead,
    goes_from_root,
    obstacle_at,
    qualify_for_friend,
)
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.spelling import is_hidden, leading_colons, omitted_scopes
from kpsmigrate.workspace.tree import is_header

_UNCHANGED: Memo[tuple[NameRule, Declaration], bool] = Memo()


def rewrite(site: Site, rule: NameRule, declaration: Declaration | None) -> Iterator[Outcome]:
    variant, name = site.variant, site.name
    if has_moved(site, rule) or (rule.enum and _is_qualified_by_enum(site)):
        return
    if name.before in TAGS and declares_class_elsewhere(variant, name.start, rule.old):
        return
    stays = declaration is not None and site.moves.stays(rule, declaration)
    is_definition = is_defined_name(variant, name.start)
    if stays and declaration and _belongs_to(site, rule, declaration, is_definition):
        return
    goes = goes_from_root(site, rule, declaration)
    moving = moving_at(site.moves, variant, name.start) if goes else None
    if goes and (obstacle := obstacle_at(site, rule)):
        yield obstacle
    elif not (goes or rule.keeps_scope) and may_mean_friend(site, rule.old):
        message = (
            "The types of its arguments may lead this call to a friend, and not to {new}. Edit it by hand."
        )
        yield site.diagnostic(rule, "ambiguous", message)
    elif moving and moving.rule is rule and moving.anchor == name.parts[-1].start:
        yield from (*relocate(site.moves, moving), _respelled(site, rule))
    elif is_definition and (stays or not _is_enclosed_by_new(site, rule)):
        message = "This defines a part of {old} where {new} cannot be defined. Move it by hand."
        yield site.diagnostic(rule, "definition", message)
    elif not rule.keeps_scope and (macro := _macro_that_may_define(site)):
        if macro == "TEST":  # Google Test only pastes the name of a suite
            return
        message = "An unknown macro may build a name from that word. Write {new} by hand if it is meant."
        yield site.diagnostic(rule, "macro-argument", message)._replace(
            quiet=True
        )  # harmless if `from` lives on
    elif name.before in TAGS and _is_alias(site.moves.beside(rule.new, variant.source)):
        message = f"{{new}} is an alias, which cannot follow `{name.before}`. Edit it by hand."
        yield site.diagnostic(rule, "definition", message)
    elif declaration and declaration.kind is Kind.CLASS and _is_c_library_name(rule):
        yield site.diagnostic(
            rule, "name-clash", "The C library's {new} would hide the class. Edit it by hand."
        )
    elif not goes and (later := _later_declaration_of_new(site, rule)):
        if not later.target or variant.statement_start(later.position) > name.start:
            message = "{new} is declared further down, so it cannot be used yet. Reorder the code by hand."
            yield site.diagnostic(rule, "not-yet-declared", message)._replace(cause=variant.source.path)
    elif not (goes or declaration or rule.keeps_scope) and _befriends_unknown_class(site, rule):
        message = "Only this declares {old}, and nothing declares {new}. Declare that first, or remove this."
        yield site.diagnostic(rule, "not-yet-declared", message)
    elif not is_definition and _is_behind_new(site, rule, declaration):
        yield site.diagnostic(rule, "self-reference", SELF_REFERENCE)
    elif is_definition and not (declaration and declaration.target):
        qualifiers, diagnostics = qualify_inside(
            site.moves, rule, variant, name.end, declaration_end(variant, name.end)
        )
        yield from (_needing(site, rule, declaration, _respelled(site, rule, *qualifiers)), *diagnostics)
    else:
        qualifiers, diagnostics = qualify_for_friend(site, rule, name.start)
        yield from diagnostics
        respelled = _respelled(site, rule, *qualifiers)
        is_first = goes and declaration is None  # it gets a declaration of its own
        yield _as_declaration(
            site, rule, respelled if is_first else _needing(site, rule, declaration, respelled)
        )
        yield from declare_ahead(site, rule) if goes else ()
    if declaration and not site.moves.context.may_change(declaration.variant.source.path, rule):
        yield from unchanged_definition(site, rule, declaration)


def _befriends_unknown_class(site: Site, rule: NameRule) -> bool:
    """`friend class T;` declares `T` where nothing else does. With a qualifier it cannot."""
    is_bare_tag = site.name.before in TAGS and len(site.name.parts) == 1 and not site.variant.macro
    return is_bare_tag and bool(friend_at(site.variant, site.name.start)) and not site.code.declares(rule.new)


def _is_behind_new(site: Site, rule: NameRule, declaration: Declaration | None) -> bool:
    """Whether the definition of `to` relies on a reference. One through a shim means `to` already."""
    if declaration and site.moves.forwards_to_new(rule, declaration):
        return False
    variant = site.variant
    new = (*rule.new, *words_after(variant, site.name.end))
    names = (Spelling(new[:size], True) for size in range(len(rule.new), len(new) + 1))
    return any(is_circular(variant, site.name.start, name) for name in names)


def _is_qualified_by_enum(site: Site) -> bool:
    """In `a::Colour::kRed`, it is the enum's name that changes."""
    words, rooted = site.name.spelling
    owners = (
        site.code.lookup.resolve(site.variant, site.name.start, Spelling(words[:-1], rooted), True)
        if words[1:]
        else []
    )
    names = (owner.alias_chain[-1] for owner in owners if owner.alias_chain)
    return any(
        d.kind is not Kind.NAMESPACE for name in names for d in site.moves.beside(name, site.variant.source)
    )


def _is_c_library_name(rule: NameRule) -> bool:
    return not rule.keeps_scope and len(rule.new) == 1 and rule.new[0] in standard_library().global_names


def _is_alias(declarations: list[Declaration]) -> bool:
    return {each.kind for each in declarations} == {Kind.ALIAS}


def unchanged_definition(site: Site, rule: NameRule, declaration: Declaration) -> Iterator[Diagnostic]:
    """A definition outside PATH takes its references along. One that the rule leaves out lives on."""
    source = declaration.variant.source
    known = source.memos[_UNCHANGED]
    if (rule, declaration) not in known and source.path in site.code.tree and rule.applies_to(source.path):
        known[rule, declaration] = any(each.ends for each in follow_definition(site.moves, rule, declaration))
    if known.get((rule, declaration)):
        yield outside_paths(rule.id, source.path, declaration.offset)._replace(ends=Ending.IN_ROOT)


def _needing(site: Site, rule: NameRule, declaration: Declaration | None, outcome: Outcome) -> Outcome:
    """A shim that names `to` shows that it is in sight. Of a namespace, it is a member that is needed."""
    if isinstance(outcome, Diagnostic) or (declaration and site.moves.forwards_to_new(rule, declaration)):
        return outcome
    if declaration is None and _declares_own_tag(site, rule):
        return outcome._replace(ends=Ending.IN_ROOT)
    is_namespace = declaration is not None and declaration.kind is Kind.NAMESPACE
    member = words_after(site.variant, site.name.end)[:1] if is_namespace else ()
    old = (*rule.old, *member)
    return outcome._replace(needs=(Need(site.moves.renamed(old), True, (old,), declaration is None),))


def _declares_own_tag(site: Site, rule: NameRule) -> bool:
    """As `typedef struct Old Handle;` does, ahead of a definition in the root that takes the new name."""
    if site.name.before not in TAGS or len(site.name.parts) > 1 or not rule.keeps_scope:
        return False
    declared = site.code.index(rule.old[-1]).members(rule.old[:-1], site.code.visibility.everything)
    paths = (each.variant.source.path for each in declared if each.kind is Kind.CLASS)
    return any(path in site.code.tree and rule.applies_to(path) for path in paths)


def follow_last_word(site: Site, rule: NameRule) -> Iterator[Outcome]:
    """For a use of a using-declaration, which now declares the new word."""
    is_captured = _is_captured(site, rule)
    outcome = _respelled(site, rule) if is_captured else site.change(rule, site.last_word_edit(rule))
    yield _as_declaration(site, rule, outcome)


def _as_declaration(site: Site, rule: NameRule, outcome: Outcome) -> Outcome:
    """A using-declaration of `from` comes to declare the last word of `to` in its own scope."""
    variant, word = site.variant, rule.new[-1]
    if word == rule.old[-1] or site.after not in (";", ",") or isinstance(outcome, Diagnostic):
        return outcome
    using = declarations_of(variant, rule.old[-1]).by_position.get(site.name.parts[-1].start)
    if using is None:
        return outcome
    others = [other for other in declarations_of(variant, word).around(using.end) if other.end == using.end]
    others += site.moves.beside((*using.scope, word), variant.source) if using.scope is not None else ()
    bindings = site.code.lookup.qualified.bindings_of(others)
    if all(site.moves.becomes_new(binding, rule) for binding in bindings):
        return Definition(*outcome)
    return site.diagnostic(
        rule, "name-clash", f"This would declare `{word}` twice in one scope. Edit it by hand."
    )


def has_moved(site: Site, rule: NameRule) -> bool:
    """With `a` to `a::v2`, that holds for the `a` of `a::v2::T`."""
    if starts_with(rule.new, rule.old):
        return words_after(site.variant, site.name.end)[:1] == (rule.new[len(rule.old)],)
    return len(rule.new) > 1 and site.name.spelling.words == rule.new


def _belongs_to(site: Site, rule: NameRule, definition: Declaration, is_definition: bool) -> bool:
    """Whether a reference is inside a definition that stays, or beside it with `to` out of sight."""
    variant, position, body = site.variant, site.name.start, definition.body
    if is_definition:
        return site.moves.is_reexported(rule, variant.source)
    if any(rule.old in owner.names for owner in site.code.lookup.owners(variant, position)):
        return True
    if definition.variant.source is not variant.source:
        return False
    is_inside = body is not None and body.open < variant.base + position < body.close
    return is_inside or not site.place.members(rule.new[:-1], rule.new[-1])


def _macro_that_may_define(site: Site) -> str | None:
    """As in `TEST(Blob, Copies) {`, where the root does not define `TEST`. No qualified name would do."""
    variant, name = site.variant, site.name
    is_whole_argument = (
        len(name.parts) == 1 and name.before in ("(", ",") and variant.next_token(name.end)[0] in (",", ")")
    )
    call = call_around(variant, name.start) if is_whole_argument else None
    if not call or call.name in site.code.macros or not site.code.macros.may_decorate(call.name):
        return None
    block, after = variant.block_at(name.start), variant.next_token(variant.closing(call.opening) + 1)[0]
    return call.name if namespace_block(variant, block) is block and after == "{" else None


def _is_enclosed_by_new(site: Site, rule: NameRule) -> bool:
    around = namespace_at(site.variant, site.name.start)
    return starts_with(site.moves.renamed(rule.old), site.moves.renamed(around))


def _later_declaration_of_new(site: Site, rule: NameRule) -> Declaration | None:
    """As for `namespace core { using old::Clamp; }` itself, and for all the code above it."""
    variant, position = site.variant, site.name.start
    own = [d for d in members_in(variant, rule.new[-1]) if d.scope == rule.new[:-1] and not d.of_class]
    if not own or any(declaration.start <= position for declaration in own):
        return None
    is_moved_here = any(d.kind is Kind.NAMESPACE for d in site.place.members(rule.old[:-1], rule.old[-1]))
    if (is_moved_here and not own[0].target) or site.place.members(rule.new[:-1], rule.new[-1]):
        return None
    return own[0]


def _respelled(site: Site, rule: NameRule, *more: Edit) -> Outcome:
    variant, name = site.variant, site.name
    if variant.macro and any(
        map(variant.macro.has_parameter, rule.new[-1:] if rule.keeps_scope else rule.new)
    ):
        return site.diagnostic(
            rule, "name-clash", "A parameter of this macro has a word of {new}. Rename it first."
        )
    if rule.keeps_scope and _is_hidden_where_pasted(site, rule):
        return site.diagnostic(
            rule, "name-clash", "A local hides {new} where this file is included. Rename it first."
        )
    if rule.keeps_scope and not _is_captured(site, rule):
        return site.change(rule, site.last_word_edit(rule), *more)
    if rule.keeps_scope and any(map(is_of_template, site.moves.beside(rule.old, variant.source))):
        message = (
            "Something else hides {new} here, and its class needs template arguments. Rename that first."
        )
        return site.diagnostic(rule, "name-clash", message)
    if not rule.keeps_scope and _can_stand_alone(site, rule):
        return site.change(
            rule, replace(variant.base + name.start, variant.base + name.end, rule.new[-1]), *more
        )
    new = site.moves.renamed(rule.old)
    is_rooted = rule.rooted or (len(new) == 1 and name.before == "using" and site.after != "::")
    omitted = omitted_scopes(site, rule) if rule.is_relative and not is_rooted else 0
    needs_colons = not (name.rooted or omitted) and (
        is_rooted or is_hidden(site.moves, variant, name.start, new)
    )
    if (needs_colons or len(new) > 1) and variant.source.is_c(variant.base + name.start):
        message = "{new} needs a :: here, which C does not have. Rename what hides it, or edit it by hand."
        return site.diagnostic(rule, "hidden-name", message)
    colons = leading_colons(variant, name.start) if needs_colons else ""
    if colons is None:
        message = "{new} needs a leading :: here, which would join it to the type before it. Edit it by hand."
        return site.diagnostic(rule, "hidden-name", message)
    start, end = variant.base + name.parts[0].start, variant.base + name.end
    comments = _comments_within(variant.source.text, start, end)
    return site.change(
        rule, Edit(start, end, (*comments, (colons + written(new[omitted:])).encode("latin-1"))), *more
    )


def _can_stand_alone(site: Site, rule: NameRule) -> bool:
    """Code that goes to the namespace of `to` needs no qualifier, and what it defines may have none."""
    moving, name = moving_at(site.moves, site.variant, site.name.start), site.name
    if moving is None or moving.namespace != rule.new[:-1]:
        return False
    if moving.anchor == name.parts[-1].start and site.variant.enclosing(name.start) < moving.statement.start:
        return True
    return len(name.parts) == 1 and not name.rooted and not _is_captured(site, rule)


def _is_captured(site: Site, rule: NameRule) -> bool:
    """In `void f(int New) { Old(); }`, a bare `New` would be the parameter."""
    words, rooted = site.name.spelling
    renamed = site.resolve(Spelling((*words[:-1], rule.new[-1]), rooted))
    is_taken = any(binding.declaration and not site.moves.becomes_new(binding, rule) for binding in renamed)
    return is_taken and not _is_in_own_class(site, rule)


def _is_in_own_class(site: Site, rule: NameRule) -> bool:
    """There nothing is nearer than the class's own name, and a constructor takes no qualifier."""
    variant, name = site.variant, site.name
    head = head_of(variant, block := variant.block_at(name.start))
    is_own_name = head.kind is BlockKind.CLASS and head.scope == rule.old and len(name.parts) == 1
    return is_own_name and variant.enclosing(name.start) == block.open


def _is_hidden_where_pasted(site: Site, rule: NameRule) -> bool:
    """A fragment that is included inside a function sees its locals."""
    path, code = site.variant.source.path, site.code
    if not is_header(path) or path.endswith((".h", ".hpp", ".cuh")) or len(site.name.parts) > 1:
        return False
    return any(
        binding.declaration and binding.declaration.is_local
        for includer, offset in code.visibility.includers(path)
        for variant in code.source_file(includer).variants[:1]
        for binding in code.lookup.resolve(variant, offset, Spelling(rule.new[-1:]))
    )


def _comments_within(text: str, start: int, end: int) -> list[Copy]:
    """Comments between the components move to the front, with the white space after them."""
    spelled = text[start:end]
    spans = lex_directive(spelled).comments if "/" in spelled else ()
    return [Copy(start + first, end - len(spelled[last:].lstrip())) for first, last in spans]
