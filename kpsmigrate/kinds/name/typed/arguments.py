"""Which function the types of its arguments lead a bare call to."""

from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.calls import candidate_for
from kpsmigrate.cpp.types.deduction import Verdict, agreed
from kpsmigrate.cpp.types.inference import types_of
from kpsmigrate.cpp.types.model import UNBOUND
from kpsmigrate.cpp.types.overloads import by_count
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def calls_old(site: Site, rule: NameRule) -> Verdict:
    types, word = types_of(site.code), node_at(site.variant, site.name.start)
    found, call = types.members.at(word) if word and word.run.is_readable else ([], None)
    if not word or not call or not (callee := call.field("function")):
        return None
    arguments = types.calls.arguments_of(call, UNBOUND)
    associated = types.calls.by_arguments(callee, arguments)
    declared = [each for each in (*found, *associated) if each.entity.declaration]
    candidates = [each for each in map(candidate_for, declared) if each]
    if len(candidates) < len(declared) or not all(each.entity.declaration for each in associated):
        return None
    chosen = types.overloads.by_types(by_count(candidates, arguments), arguments)
    verdict = agreed(each.entity is not None and rule.old in each.entity.names for each in chosen)
    if not any(rule.old in each.entity.names for each in declared):
        return False
    # A function that nothing declares, such as the standard `swap`, loses only to an exact match.
    has_unseen_rival = any(
        not each.entity.declaration and len(each.entity.names[-1:][0]) > 1
        for each in found
        if each.entity.names
    )
    return (
        None if verdict and has_unseen_rival and not types.overloads.is_exact(chosen, arguments) else verdict
    )
