"""Whether a word that declares nothing names a rule's member."""

from kpsmigrate.cpp.syntax.declarators import declarator_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.calls import candidate_for
from kpsmigrate.cpp.types.deduction import Verdict
from kpsmigrate.cpp.types.model import UNBOUND, UNKNOWN_ENTITY, Bound, Entity
from kpsmigrate.cpp.types.names import Found, Part, Query
from kpsmigrate.cpp.types.occurrences import Occurrence
from kpsmigrate.cpp.types.signatures import same_parameters
from kpsmigrate.kinds.name.typed.family import Family


def meanings(family: Family, place: Occurrence, word: str) -> list[Entity]:
    """What a word would name at a place. Overloads are told apart only where that matters to the rule."""
    types, (variant, position, bound, _) = family.types, place
    node = node_at(variant, position)
    if node is None or not node.run.is_readable:
        is_bare = variant.previous_token(position)[0] not in (".", "->", "::")
        found = types.names.find(Query(variant, position, bound, (Part(word),))) if is_bare else []
        return [each.entity for each in found] or [UNKNOWN_ENTITY]
    found, call = types.members.at(node, bound, word)
    if len(found) > 1 and len({family.holds(each.entity) for each in found}) > 1:
        found = _called(family, found, call, bound) if call else _defined(family, found, node)
    return [each.entity for each in found]


def verdicts(family: Family, place: Occurrence) -> set[Verdict]:
    rule = family.rule
    found = meanings(family, place, rule.old[-1])
    if family.renamed and not any(each.declaration for each in found):
        found = meanings(family, place, rule.new[-1])
    return {family.holds(each) for each in found}


def _called(family: Family, found: list[Found], call: Node, bound: Bound) -> list[Found]:
    """Each class that the object may have makes its own choice."""
    types = family.types
    arguments = types.calls.arguments_of(call, bound)
    kept = [each for each in found if not candidate_for(each)]
    for scope in {each.scope for each in found}:
        candidates = [
            candidate for each in found if each.scope == scope and (candidate := candidate_for(each))
        ]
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
