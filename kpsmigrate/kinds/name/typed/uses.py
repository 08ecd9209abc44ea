"""Whether a word that declares nothing names a rule's member."""

from functools import partial

from kpsmigrate.cpp.preprocess.open_macros import JOINING
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.syntax.declarators import declarator_of
from kpsmigrate.cpp.syntax.heads import callee_before
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.calls import candidate_for, candidates_in
from kpsmigrate.cpp.types.deduction import Verdict
from kpsmigrate.cpp.types.inference import types_of
from kpsmigrate.cpp.types.macros import expansions_of
from kpsmigrate.cpp.types.model import UNBOUND, UNKNOWN_ENTITY, Bound, Entity, Undefined
from kpsmigrate.cpp.types.occurrences import Occurrence, occurrences_of
from kpsmigrate.cpp.types.outside_macros import classes_before, is_outside_macro, is_whole_argument
from kpsmigrate.cpp.types.queries import Found, Part, Query
from kpsmigrate.cpp.types.shapes import readable_at
from kpsmigrate.cpp.types.signatures import same_parameters
from kpsmigrate.cpp.types.standard import described_macros
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.typed.family import Family, family_of


def meanings(family: Family, place: Occurrence, word: str) -> list[Entity]:
    """What a word would name at a place. It counts as one question, so that its cost has one limit."""
    return family.types.guarded((place, word), partial(_meanings, family, place, word), [UNKNOWN_ENTITY])


def _meanings(family: Family, place: Occurrence, word: str) -> list[Entity]:
    return _as_written(family, place, word) + _through_outside_macro(family, place, word)


def _through_outside_macro(family: Family, place: Occurrence, word: str) -> list[Entity]:
    """An argument may name a member of an earlier one, as in `container_of(p, struct A, link)`."""
    types, (variant, position, bound, *_) = family.types, place
    is_whole = place.before == "," and is_whole_argument(variant, position, variant.next_token(position)[0])
    call = call_around(variant, position) if is_whole else None
    if not call or call.name in types.code.macros or described_macros(call.name):
        return []
    earlier = (each.split()[-1:] for each in variant.code[call.opening + 1 : position].split(","))
    is_given_class = list(family.rule.old[-2:-1]) in earlier  # which no function could be
    if not is_given_class and not is_outside_macro(variant, call.name):
        return []
    owners = classes_before(types, variant, call, position, bound)
    return [each for owner in owners for each in types.classes.members(owner, word) if each.declaration]


def _as_written(family: Family, place: Occurrence, word: str) -> list[Entity]:
    """Overloads are told apart only where that matters to the rule."""
    types, (variant, position, bound, *_) = family.types, place
    members = types.members.after_plain_object(variant, position, word)
    is_absent = members == [] and word != family.rule.old[-1]
    if members is not None and (is_absent or len({family.holds(each) for each in members}) == 1):
        return members
    node = readable_at(variant, position)
    if node is None:
        is_bare = place.before not in JOINING
        found = types.names.find(Query(variant, position, bound, (Part(word),))) if is_bare else []
        return [each.entity for each in found] or [UNKNOWN_ENTITY]
    members = types.members.in_any_instance(node, bound, word)
    if word == family.rule.old[-1] and {family.holds(each) for each in members} == {False}:
        return members
    found, call = types.members.at(node, bound, word)
    if len(found) > 1 and len({family.holds(each.entity) for each in found}) > 1:
        found = _called(family, found, call, bound) if call else _defined(family, found, node)
    return [each.entity for each in found]


def verdicts(family: Family, place: Occurrence) -> set[Verdict]:
    rule = family.rule
    found = meanings(family, place, rule.old[-1])
    if family.renamed and not any(each.declaration for each in found):
        found = meanings(family, place, rule.new[-1])
    held = {_of_undeclared(family, place, each) if _is_free(each) else family.holds(each) for each in found}
    return {None} if place.is_lost and True not in held else held


def means_other(site: Site, rule: NameRule) -> bool:
    """Whether a word is a member of another class, or only a label such as a test's name."""
    family, (position, word) = family_of(site.code, rule), site.name.parts[-1]
    places = occurrences_of(site.variant, position)
    found = [each for place in places for each in meanings(family, place, word)]
    return all(each.owner and each.type is None and family.holds(each) is False for each in found)


def may_be_object(expression: Node, rule: NameRule, word: str) -> bool:
    """Whether a word would be the rule's member in the class of an expression."""
    family = family_of(expression.variant.source.codebase, rule)
    members = family.types.classes.members(family.types.type_of(expression), word)
    return any(family.holds(each) is not False for each in members)


def is_member_here(site: Site) -> bool:
    query = Query(
        site.variant, site.name.start, UNBOUND, (Part(site.name.parts[0].text),), wants_type=site.is_scope
    )
    return any(each.declaration for each in types_of(site.code).enclosing.members(query, -1))


def _is_free(entity: Entity) -> bool:
    return not (entity.declaration or entity.owner or entity.type)


def _of_undeclared(family: Family, place: Occurrence, entity: Entity) -> Verdict:
    """Lookup would have found the member, unless something that it cannot see brings the class in."""
    types, (variant, position, bound, *_) = family.types, place
    if entity.names and len(name := entity.names[-1]) > 1:
        return family.holds(entity._replace(owner=Undefined((name[:-1],), (), variant)))
    if variant.macro:
        uses = expansions_of(variant, bound)
        callers = (Occurrence(use.variant, use.position, use.setting) for use in uses)
        verdicts = (
            types.guarded(each, partial(_of_undeclared, family, each, entity), None) for each in callers
        )
        if not uses or None in verdicts:
            return None
    elif variant.source.fragment or _is_under_unknown_macro(variant, position):
        return None
    owners = types.enclosing.classes(variant, position, bound)
    inherited = (each for owner in owners for each in types.classes.members(owner, family.rule.old[-1]))
    return False if all(family.holds(each) is False for each in inherited) else None


def _is_under_unknown_macro(variant: Variant, position: int) -> bool:
    """Such a macro may put its argument after a dot, or make a member function of the block after it."""
    block = variant.block_at(position)
    before, word = variant.previous_token(position)[0], variant.next_token(position)[0]
    is_first_call = before == "(" and variant.next_token(position + len(word))[0] == "("
    call = call_around(variant, position) if before in ("(", ",") and not is_first_call else None
    callees = [call.name] if call else []
    while block.parent:
        callees.append(callee_before(variant, block)[0])
        block = block.parent
    return any(is_outside_macro(variant, each) for each in callees)


def _called(family: Family, found: list[Found], call: Node, bound: Bound) -> list[Found]:
    """Each class that the object may have makes its own choice."""
    types = family.types
    arguments = types.calls.arguments_of(call, bound)
    kept = [each for each in found if not candidate_for(each)]
    for scope in {each.scope for each in found}:
        candidates = candidates_in(each for each in found if each.scope == scope)
        chosen = types.overloads.choose(candidates, arguments) or candidates
        kept += (Found(each.entity, each.arguments) for each in chosen if each.entity)
    return kept


def _defined(family: Family, found: list[Found], word: Node) -> list[Found]:
    """As in `int A::f(int) { ... }`."""
    declarator = declarator_of(word)
    if declarator is None:
        return found
    verdicts = [
        candidate
        and same_parameters(family.types, (declarator, UNBOUND), (candidate.declarator, candidate.bound))
        for candidate in map(candidate_for, found)
    ]
    best = True if True in verdicts else None
    return [each for each, verdict in zip(found, verdicts, strict=True) if verdict is best] or found
