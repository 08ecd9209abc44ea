"""What the classes above and below a member's own have against its new name."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.syntax.names import written
from kpsmigrate.cpp.types.macro_members import spelled_at
from kpsmigrate.cpp.types.model import Entity, Record
from kpsmigrate.cpp.types.occurrences import occurrences_of
from kpsmigrate.cpp.types.signatures import is_function, is_static, says_override
from kpsmigrate.kinds.name.moves import RENAME_ONE, Moves, blocker
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import sites_of
from kpsmigrate.kinds.name.typed.family import Family, family_of
from kpsmigrate.kinds.name.typed.uses import meanings


def hierarchy_obstacles(moves: Moves, rule: NameRule) -> Iterator[Diagnostic]:
    family = family_of(moves.context.code, rule)
    for member in family.members:
        if member.declaration and (problem := problem_with_bases(moves, family, member)):
            variant, position = spelled_at(member.declaration, member.bound)
            yield blocker(rule, variant.source, variant.base + position, "definition", problem)
    if family.new_is_taken:
        yield from _derived_namesakes(moves, family)
        yield from _rivals(moves, family)


def problem_with_bases(moves: Moves, family: Family, member: Entity) -> str | None:
    """A member must not stop overriding something, nor start to override or hide something."""
    rule, classes = family.rule, family.types.classes
    assert isinstance(member.owner, Record)
    inherited = (each for base in classes.bases(member.owner) for each in classes.members(base, rule.new[-1]))
    if any(each.declaration and keeps_name(moves, family, each) for each in inherited):
        return "A base has a member `" + rule.new[-1] + "`, which {new} would hide or override."
    overridden = list(family.overridden_by(member))
    for name in (each.names[-1] for each in reversed(overridden) if each and each.names):
        if moves.renamed(name)[-1] != rule.new[-1]:
            return f"This overrides {written(name)}. Name that in a rule, and its overrides follow."
    is_own = rule.old in member.names
    may_override = says_override(member) or (None in overridden and not is_static(member))
    if is_own and is_function(member) and may_override and not any(overridden):
        return "{old} may override a member of a base out of sight. Add its headers to `include-dirs`."
    return None


def keeps_name(moves: Moves, family: Family, other: Entity) -> bool:
    """For something that has the new word. It may be renamed itself, or be the member already."""
    is_member = family.rule.new in other.names or (bool(family.renamed) and family.holds(other))
    return not is_member and all(moves.renamed(name) == name for name in other.names)


def _derived_namesakes(moves: Moves, family: Family) -> Iterator[Diagnostic]:
    """The name of a class hides the members that it inherits."""
    code, rule = moves.context.code, family.rule
    message = f"The name of the class there would hide {{new}}. {RENAME_ONE}"
    for each in code.index(rule.new[-1]).everywhere(code.visibility.everything):
        if each.kind is not Kind.CLASS or not each.body or each.name == rule.old[-2]:
            continue
        stays = moves.renamed((*(each.scope or ()), each.name))[-1] == each.name
        owner = Record(each.variant, each.body)
        if stays and any(map(family.holds, family.types.classes.members(owner, rule.old[-1]))):
            yield blocker(rule, each.variant.source, each.offset, "name-clash", message)


def _rivals(moves: Moves, family: Family) -> Iterator[Diagnostic]:
    """A derived class that has the new word, and a use of that word that would then find two members."""
    rule, types = family.rule, family.types
    old, new = rule.old[-1], rule.new[-1]
    for site in sites_of(moves, new):
        variant, position = site.variant, site.name.parts[-1].start
        if declared := list(filter(None, types.members.declared_at(variant, position, new))):
            owners = (each.owner for each in declared if each.owner and keeps_name(moves, family, each))
            found = [each for owner in owners for each in types.classes.members(owner, old)]
            message = "The member there would hide or override {new}. Rename one of the two."
        elif site.name.is_member_access:
            places = occurrences_of(variant, position)
            others = (each for place in places for each in meanings(family, place, new))
            is_other = any(keeps_name(moves, family, each) for each in others)
            found = [each for place in places for each in meanings(family, place, old)] if is_other else []
            message = f"The `{new}` there would find {{new}} too. {RENAME_ONE}"
        else:
            continue
        if any(map(family.holds, found)):
            yield blocker(rule, variant.source, variant.base + position, "name-clash", message)
