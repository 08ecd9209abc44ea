"""The module that defines a moved attribute."""

from collections.abc import Iterator

import libcst as cst

from kpsmigrate.core.outcomes import Ending, Outcome
from kpsmigrate.kinds.python_name.bindings import Bindings, Variable
from kpsmigrate.kinds.python_name.rule import PythonNameRule, definition_atomic_group
from kpsmigrate.python import syntax
from kpsmigrate.python.modules import starts_with


def rename_definition(bindings: Bindings, variable: Variable) -> Iterator[Outcome]:
    """A rename within one module renames the variable, unless it is a shim beside the new one."""
    lookup, (scope, name) = bindings.lookup, variable
    own = (*lookup.module, name)
    rule, new = bindings.moves.rule_for(own), bindings.moves(own)
    if scope is not lookup.top or not rule or rule.old != own or new[:-1] != bindings.moves(lookup.module):
        return
    if lookup.variable(new[-1], scope) or new[-1] == name:
        return
    if bindings.claim(new[-1], new, variable):
        bindings.renamed[variable] = new[-1]
    elif not all(binding.meaning == own and binding.imported for binding in bindings.of(variable)):
        message = f"`{new[-1]}` already means something else where `{name}` is used. Rename that first."
        position = lookup.source.start(bindings.of(variable)[0].name)
        yield lookup.source.diagnostic(
            rule.id, position, "name-clash", message, [definition_atomic_group(rule.id)]
        )


def definition_diagnostics(bindings: Bindings) -> Iterator[Outcome]:
    """Definitions that would have to leave their module, and members, which any object may be asked for."""
    lookup, source = bindings.lookup, bindings.source
    for rule in bindings.moves.rules:
        inner = rule.old[len(lookup.module) :]
        if not starts_with(rule.old, lookup.module) or not inner or _has_arrived(bindings, rule):
            continue
        if (lookup.top, inner[-1]) in bindings.renamed and len(inner) == 1:
            continue
        if definition := next(_definitions(bindings, inner), None):
            advice = "Move it there." if len(inner) == 1 else "Change it, and its uses on instances, by hand."
            message = f"This must become {'.'.join(rule.new)}. {advice}"
            if len(inner) > 1 or rule.new[:-1] != bindings.moves(lookup.module):
                diagnostic = source.diagnostic(
                    rule.id, source.start(definition), "definition-must-move", message
                )
                yield diagnostic._replace(ends=Ending.IN_ROOT)


def _definitions(bindings: Bindings, inner: tuple[str, ...]) -> Iterator[cst.Name]:
    source = bindings.source
    for name in source.named(inner[-1]):
        if syntax.is_declared(source, name) or syntax.is_assigned(source, name):
            owners = [
                node for node in source.ancestors(name) if isinstance(node, cst.FunctionDef | cst.ClassDef)
            ]
            path = tuple(owner.name.value for owner in reversed(owners) if owner.name is not name)
            value = syntax.assigned_value(source, name)
            if path == inner[:-1] and (len(inner) > 1 or not syntax.spelling(value)):
                yield name


def _has_arrived(bindings: Bindings, rule: PythonNameRule) -> bool:
    """Whether the new home knows the name already, or lies outside the tree."""
    modules = bindings.lookup.modules
    home = modules.home_of(rule.new)
    if not home:
        return rule.new[0] != rule.old[0]
    if home == bindings.lookup.module:
        return any(_definitions(bindings, rule.new[len(home) :])) if home != rule.new else False
    holding = (path for path in modules.paths_of(home) if rule.new[-1].encode() in modules.tree.read(path))
    return home == rule.new or any(holding)
