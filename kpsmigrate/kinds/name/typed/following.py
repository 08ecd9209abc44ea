"""What becomes of each word that spells a field or method."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Ending, Outcome
from kpsmigrate.cpp.preprocess.open_macros import JOINING
from kpsmigrate.cpp.semantics.class_bodies import is_of_template
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.class_heads import class_parameters, is_class_by_macro
from kpsmigrate.cpp.types.deduction import Verdict
from kpsmigrate.cpp.types.model import Entity, Record
from kpsmigrate.cpp.types.occurrences import Occurrence, is_listed, occurrences_of
from kpsmigrate.cpp.types.outside_macros import is_whole_argument, outside_macro_before
from kpsmigrate.cpp.types.signatures import is_static, may_be_virtual
from kpsmigrate.kinds.name.definitions import follow_definition
from kpsmigrate.kinds.name.members import may_reach
from kpsmigrate.kinds.name.moves import RENAME_ONE, Definition
from kpsmigrate.kinds.name.rewriting import rewrite, unchanged_definition
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.typed.family import Family, family_of
from kpsmigrate.kinds.name.typed.hierarchy import keeps_name, problem_with_bases
from kpsmigrate.kinds.name.typed.missing import missing_in, unknown_object
from kpsmigrate.kinds.name.typed.namesakes import has_no_namesake
from kpsmigrate.kinds.name.typed.uses import meanings, verdicts

_MAY_OVERRIDE = "This may override {old}. If it does, rename it by hand."
_DISAGREE = (
    "It means {old} only for some overloads, instantiations, #if arms or macro expansions. Edit it by hand."
)


def follow_member(site: Site, rule: NameRule) -> Iterator[Outcome]:
    family = family_of(site.code, rule)
    variant, (position, word) = site.variant, site.name.parts[-1]
    if variant.macro and variant.macro.has_parameter(word):
        return
    if site.name.is_member_access and not site.is_scope:
        yield from follow_use(site, family)
        return
    declared = declarations_of(variant, word).by_position.get(position)
    if members := family.types.members.declared_at(variant, position, word):
        yield from _declaration(site, family, members, declared)
    elif (not declared or declared.kind is Kind.USING) and _may_name_member(site):
        yield from follow_use(site, family)
    elif declared and _may_override_unseen(family, declared) and _may_reach(site, family):
        yield site.diagnostic(rule, "unresolved", _MAY_OVERRIDE)


def _may_override_unseen(family: Family, declared: Declaration) -> bool:
    """For a function in what only a macro makes a class."""
    if declared.kind is not Kind.FUNCTION or not family.virtuals:
        return False
    variant, block = declared.variant, declared.variant.block_at(declared.position)
    is_headed = is_class_by_macro(variant, block) or outside_macro_before(variant, block) is not None
    return is_headed or may_be_virtual(Entity(declared))


def _may_name_member(site: Site) -> bool:
    variant, name = site.variant, site.name
    if site.is_scope or site.name.before in ("typename", *CLASS_KEYS):
        return False
    if len(name.parts) > 1 or name.is_member_access or name.is_dependent or site.is_pasted:
        return True
    if not is_looked_up(variant, name.start, name.end):
        word = node_at(variant, name.start) if site.after == ":" else None
        is_label = word is not None and word.type == "statement_identifier"
        return (site.after == ":" and not is_label) or in_initialiser_list(variant, name.start)
    nearest = next(declarations_of(variant, name.parts[0].text).around(name.start), None)
    is_beside = nearest is not None and variant.block_at(nearest.position) is variant.block_at(name.start)
    is_local = is_beside and nearest is not None and nearest.kind is Kind.VARIABLE and not nearest.arms
    is_given = is_whole_argument(variant, name.start, name.parts[0].text)  # a macro may put it after a dot
    return not is_local or is_given or _occurrences(site) != [Occurrence(variant, name.start)]


def _declaration(
    site: Site, family: Family, members: list[Entity | None], declared: Declaration | None
) -> Iterator[Outcome]:
    """A macro's body declares one member for each of its uses. None stands for one outside a class."""
    rule = family.rule
    held = {member is not None and family.holds(member) for member in members}
    if is_listed(site.variant, site.name.start) and True in held:
        # The other uses of a list, such as the cases of a switch, name what this one declares.
        held = {family.holds(each) for each in members if each}
    # A macro may also name a member with the word, as in `int f() { return inner.f(); }`.
    joined = (each for each in _occurrences(site) if each.variant is not site.variant)
    held = held.union(*(verdicts(family, each) for each in joined))
    is_own = any(member and rule.old in member.names for member in members)
    ends = Ending.IN_ROOT if is_own else Ending.NOWHERE
    if held == {False} or (None in held and not _may_reach(site, family)):
        return
    if None in held:
        yield site.diagnostic(rule, "unresolved", _MAY_OVERRIDE)
    elif False in held:
        message = "The macro means {old} by it only in some places or expansions. Edit it by hand."
        yield site.diagnostic(rule, "ambiguous", message)._replace(ends=ends)
    elif is_own and declared and declared.of_class and not site.variant.macro:
        yield from follow_definition(site.moves, rule, declared)
    elif any(place.is_pasted for place in _occurrences(site)):
        yield _pasted(site, family)._replace(ends=ends)
    elif problem := next((p for each in members if each and (p := _problem(site, family, each))), None):
        yield problem._replace(ends=ends)
    else:
        yield Definition(*site.change(rule, site.last_word_edit(rule))._replace(ends=ends))


def _problem(site: Site, family: Family, member: Entity) -> Outcome | None:
    """For an override, and for a member that a macro declares."""
    rule, classes = family.rule, family.types.classes
    assert isinstance(member.owner, Record)
    if problem := problem_with_bases(site.moves, family, member):
        return site.diagnostic(rule, "definition", problem)
    parameters = class_parameters(member.owner.variant, member.owner.body)
    if any(each.name and each.name.text == rule.new[-1] for each in parameters) or any(
        not family.renamed and all(site.moves.renamed(name) == name for name in each.names)
        for each in classes.own_members(member.owner, rule.new[-1])
    ):
        return site.diagnostic(rule, "name-clash", f"Its class has a `{rule.new[-1]}` already. {RENAME_ONE}")
    return None


def follow_use(site: Site, family: Family) -> Iterator[Outcome]:
    rule, places = family.rule, _occurrences(site)
    held = {place: _settled(site, family, place) for place in places}
    meant = set().union(*held.values())
    if True not in meant:
        if None in meant and _may_reach(site, family):
            yield _unknown(site, family, places)
    elif any(place.is_pasted for place in places):
        yield _pasted(site, family)
    elif meant != {True}:
        yield (
            site.diagnostic(rule, "ambiguous", _DISAGREE)
            if False in meant
            else _unknown(site, family, places)
        )
    else:
        yield from _renamed(site, family, places)


def _occurrences(site: Site) -> list[Occurrence]:
    return occurrences_of(site.variant, site.name.parts[-1].start)


def _settled(site: Site, family: Family, place: Occurrence) -> set[Verdict]:
    found = verdicts(family, place)
    is_member = place.before in (".", "->")
    if None in found and is_member and family.is_of_methods and _is_not_called(site):
        return found - {None}
    if None in found and site.name.is_member_access and site.after == "(" and family.cannot_be_called:
        return found - {None}
    is_open = None in found and False not in found and is_member
    return {True} if is_open and has_no_namesake(family, site.variant, site.name.start) else found


def _is_not_called(site: Site) -> bool:
    """A method of an object can only be called, though a macro may add the parentheses."""
    return site.name.is_member_access and not site.variant.macro and site.after not in ("(", "<", ")", ",")


def _may_reach(site: Site, family: Family) -> bool:
    holders = [each.declaration for each in family.own if each.declaration]
    if not holders or any(each.variant.macro for each in holders) or may_reach(site, holders):
        return True
    return bool(missing_in(site.variant.source))  # a header that the build makes may include the class


def _pasted(site: Site, family: Family) -> Outcome:
    message = "It is an operand of ##. Write {new} by hand if it is meant."
    return site.diagnostic(family.rule, "token-paste", message)


def _unknown(site: Site, family: Family, places: list[Occurrence]) -> Outcome:
    if any(place.before in JOINING for place in places):
        message = unknown_object(family, site.variant.source, places)
        return site.diagnostic(family.rule, "member-access", message)
    message = "Nothing shows what this means, and it may be {old}. If it is, edit it by hand."
    return site.diagnostic(family.rule, "unresolved", message)


def _renamed(site: Site, family: Family, places: list[Occurrence]) -> Iterator[Outcome]:
    rule, variant, name = family.rule, site.variant, site.name
    declared = next((each.declaration for each in family.members), None)
    if not rule.keeps_scope:
        yield site.diagnostic(rule, "member-access", "This names {old} through an object. Edit it by hand.")
    elif variant.macro and variant.macro.has_parameter(rule.new[-1]):
        message = "A parameter of this macro has a word of {new}. Rename it first."
        yield site.diagnostic(rule, "name-clash", message)
    elif _is_bare(site, places) and _is_hidden_by_local(site, family):
        # A qualifier would turn a virtual call off, and that of a template needs its arguments.
        needs_object = declared and is_of_template(declared) and not any(map(is_static, family.members))
        if not (family.virtuals or needs_object):
            yield from rewrite(site, rule, declared)
            return
        edit = site.last_word_edit(rule)
        yield site.change(rule, edit._replace(parts=(b"this->", *edit.parts)))
    elif family.new_is_taken and any(_finds_other(site, family, place) for place in places):
        message = f"Here `{name.parts[-1].text}` would become a name that means something else. {RENAME_ONE}"
        yield site.diagnostic(rule, "name-clash", message)
    else:
        yield site.change(rule, site.last_word_edit(rule))
    if declared and not site.moves.context.may_change(declared.variant.source.path, rule):
        yield from unchanged_definition(site, rule, declared)


def _is_bare(site: Site, places: list[Occurrence]) -> bool:
    variant, name = site.variant, site.name
    is_in_place = places == [Occurrence(variant, name.start)]
    return is_in_place and len(name.parts) == 1 and is_looked_up(variant, name.start, name.end)


def _is_hidden_by_local(site: Site, family: Family) -> bool:
    """In `void f(int New) { Old(); }`, a bare `New` would be the parameter."""
    found = (each.declaration for each in site.resolve(Spelling(family.rule.new[-1:])))
    return any(each and each.is_local and not each.of_class for each in found)


def _finds_other(site: Site, family: Family, place: Occurrence) -> bool:
    found = meanings(family, place, family.rule.new[-1])
    near = (each for each in found if each.declaration and (each.owner or each.declaration.variant.macro))
    return any(keeps_name(site.moves, family, each) for each in near)
