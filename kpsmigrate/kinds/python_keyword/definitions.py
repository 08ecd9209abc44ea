"""Renaming the parameter where the function is defined."""

from collections.abc import Iterator

import libcst as cst

from kpsmigrate.core.outcomes import Ending, Outcome
from kpsmigrate.kinds.python_keyword.calls import Calls, defined_name
from kpsmigrate.python import syntax
from kpsmigrate.python.flow import Value


def rename_parameters(calls: Calls) -> Iterator[Outcome]:
    source, rule = calls.source, calls.rule
    for function in source.all(cst.FunctionDef):
        parameters = {p.name.value: p for p in (*function.params.params, *function.params.kwonly_params)}
        value = Value(calls.lookup, function)
        if rule.new in parameters:  # it has been renamed, or it takes both for a while
            continue
        if defined_name(value) in calls.targets:
            yield from (
                _rename(calls, parameters[rule.old])
                if rule.old in parameters
                else _read_by_key(calls, function)
            )
        elif rule.old in parameters and calls.is_method and _overrides(calls, value, function):
            message = f"This overrides {'.'.join(rule.function)}. Give it a rule of its own."
            yield calls.diagnostic(parameters[rule.old].name, "override", message)
    yield from _fields(calls)


def _rename(calls: Calls, parameter: cst.Param) -> Iterator[Outcome]:
    lookup, source, rule = calls.lookup, calls.source, calls.rule
    scope = lookup.scope_at(parameter.name)
    uses = [
        use
        for use in lookup.uses(rule.old)
        if any(b.scope is scope for b in lookup.variable_at(rule.old, use.node))
    ]
    imported = any(binding.imported for binding in lookup.variable(rule.old, scope))
    if imported or lookup.rivals(rule.new, scope, [use.node for use in uses]) != []:
        message = f"`{rule.new}` already means something else in this function. Rename that first."
        yield calls.diagnostic(parameter.name, "name-clash", message, holding=True)
    else:
        edits = (source.edit(use.spans[0], rule.new) for use in uses)
        change = source.change(rule.id, source.start(parameter.name), edits, calls.atomic_groups)
        yield change._replace(ends=Ending.IN_ROOT)


def _read_by_key(calls: Calls, function: cst.FunctionDef) -> Iterator[Outcome]:
    """A function that takes `**keywords` and looks the old one up there."""
    source, rule = calls.source, calls.rule
    strings = [
        node for node in source.all(cst.SimpleString) if syntax.string_value(node) in (rule.old, rule.new)
    ]
    inside = [node for node in strings if function.params.star_kwarg and function in source.ancestors(node)]
    if inside and all(syntax.string_value(node) == rule.old for node in inside):
        message = f"The function reads `{rule.old}` from its `**` parameter. Make it read `{rule.new}`."
        yield calls.diagnostic(inside[0], "unpacked-keywords", message, holding=True)


def _overrides(calls: Calls, value: Value, function: cst.FunctionDef) -> bool:
    owner = calls.source.parent(calls.source.parent(function))
    if function.name.value != calls.rule.function[-1] or not isinstance(owner, cst.ClassDef):
        return False
    return calls.flow.inherited(value.at(owner), (function.name.value,)) in calls.targets


def _fields(calls: Calls) -> Iterator[Outcome]:
    """The keywords of a dataclass or named tuple are attributes too, which any object may have."""
    source, rule = calls.source, calls.rule
    for name in source.named(rule.old):
        owner = source.enclosing(name, cst.ClassDef, cst.FunctionDef)
        declares = isinstance(source.parent(name), cst.AnnAssign) and syntax.is_assigned(source, name)
        if (
            declares
            and isinstance(owner, cst.ClassDef)
            and defined_name(Value(calls.lookup, owner)) in calls.targets
        ):
            constructors = (f for f in source.all(cst.FunctionDef) if f.name.value == "__init__")
            if not any(source.parent(f) is owner.body for f in constructors):
                message = f"This field is the keyword. Rename it and its uses to `{rule.new}`."
                yield calls.diagnostic(name, "definition-must-move", message, holding=True)
