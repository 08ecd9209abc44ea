"""Calls of free functions and destructors that the types of their operands decide."""

from functools import partial
from itertools import compress

from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.types.calls import candidates_in
from kpsmigrate.cpp.types.conversions import Fit
from kpsmigrate.cpp.types.deduction import Verdict, agreed
from kpsmigrate.cpp.types.inference import types_of
from kpsmigrate.cpp.types.model import UNBOUND, Pointer, Record, Type, Undefined
from kpsmigrate.cpp.types.overloads import by_count
from kpsmigrate.cpp.types.shapes import readable_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site

_MAX_STEPS = 1000  # arguments that take longer come from traits, which seldom lead to an answer


def calls_old(site: Site, rule: NameRule) -> Verdict:
    """It counts as one question, so that its cost has one limit."""
    return types_of(site.code).guarded(site, partial(_calls_old, site, rule), None, _MAX_STEPS)


def _calls_old(site: Site, rule: NameRule) -> Verdict:
    types, word = types_of(site.code), readable_at(site.variant, site.name.start)
    found, call = types.members.at(word) if word else ([], None)
    if not word or not call or not (callee := call.field("function")):
        return None
    arguments = types.calls.arguments_of(call, UNBOUND)
    associated = types.callees.by_arguments(callee, arguments)
    if associated is None:
        return None
    declared = [each for each in (*found, *associated) if each.entity.declaration]
    candidates = candidates_in(declared)
    if len(candidates) < len(declared):
        return None
    chosen = types.overloads.by_types(by_count(candidates, arguments), arguments)
    verdict = agreed(each.entity is not None and rule.old in each.entity.names for each in chosen)
    # A function that nothing declares, such as the standard `swap`, loses only to an exact match.
    unseen = [name for each in found if not each.entity.declaration for name in each.entity.names[-1:]]
    if standard_library().lists(word.text) and ("std",) in types.callees.associated(arguments):
        unseen.append(("std", word.text))
    is_contested = any(
        (name == rule.old) != verdict and (len(name) > 1 or name == rule.old) for name in unseen
    )
    is_out_of_reach = not any(rule.old in each.entity.names for each in declared)
    if is_out_of_reach and not is_contested and (chosen or site.moves.beside(rule.old, site.variant.source)):
        return False
    return None if is_contested and not types.overloads.is_exact(chosen, arguments) else verdict


def may_call_standard(site: Site) -> bool:
    """Whether a bare call has an argument from `std` that each function in sight would have to convert."""
    types, word = types_of(site.code), readable_at(site.variant, site.name.start)
    found, call = types.members.at(word) if word else ([], None)
    arguments = types.calls.arguments_of(call, UNBOUND) if call else []
    standard = [("std",) in types.callees.associated([each], keep_parameters=True) for each in arguments]
    candidates = by_count(candidates_in(found), arguments) if any(standard) else []
    fits = (compress(types.overloads.fits(each, arguments), standard) for each in candidates)
    return any(standard) and all(not {Fit.NONE, Fit.USER_DEFINED}.isdisjoint(each) for each in fits)


def has_argument_from(site: Site, namespace: FullName) -> bool:
    """Whether a bare call has an argument whose class is out of sight, in a namespace."""
    types, word = types_of(site.code), readable_at(site.variant, site.name.start)
    call = types.members.at(word)[1] if word else None
    arguments = types.calls.arguments_of(call, UNBOUND) if call else []
    options = (each for argument in arguments for each in types.options(argument))
    classes = (each for option in options for each in types.options(_pointee(option)))
    names = (name for each in classes if isinstance(each, Undefined) for name in each.names[-1:])
    return any(name[:-1] == namespace for name in names)


def _pointee(type_: Type) -> Type:
    return type_.to if isinstance(type_, Pointer) else type_


def destroys_old(site: Site, rule: NameRule) -> Verdict:
    """For the `A` of `p->~A()`."""
    types, word = types_of(site.code), readable_at(site.variant, site.name.start)
    access = word and word.parent and word.parent.parent
    if not word or not access or access.type != "field_expression":
        return None
    options = types.options(types.expressions.object_of(access, UNBOUND))
    names = (each.name if isinstance(each, Record) else None for each in options)
    # Where the class has another name, the word is an alias.
    return agreed(name == rule.old if name and name[-1] == word.text else None for name in names)
