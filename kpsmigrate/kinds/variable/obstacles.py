"""Why a variable cannot be renamed."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.directives import exclusive
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.statements import callee_of, parameters_after_capture
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.variable.bindings import Bindings, bindings_of
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.variables import Variable


class Obstacle(NamedTuple):
    code: str
    message: str


_PRAGMA = re.compile(r'_Pragma\s*\(\s*"[^"]*"')
_OF_USAGE = {
    "macro-argument": "A macro pastes this name, or also uses it as a member. Rename it by hand.",
    "ambiguous": "A use means something else in some #if arms. Rename it by hand.",
}


def is_wanted(declaration: Declaration, rule: VariableRule) -> bool:
    return declaration.kind is Kind.VARIABLE and rule.types.accepts(declaration)


def obstacles(variable: Variable, rule: VariableRule, rivals: Sequence[VariableRule]) -> Iterator[Obstacle]:
    """`rivals` rename other variables to the same new name."""
    if not all(is_wanted(declaration, rule) for declaration in variable.written):
        message = "In another #if arm its uses mean something that the rule leaves alone. Rename it by hand."
        yield Obstacle("ambiguous", message)
    if any(declaration.kind is not Kind.VARIABLE for declaration in variable.expanded):
        yield Obstacle("shared-macro", "The macro declares a member or a global here. Rename it by hand.")
    for declaration in variable.declarations:
        yield from _of_scope(declaration)
    yield from (Obstacle(u.problem, _OF_USAGE[u.problem]) for _, u in variable.usages if u.problem)
    views = {d.view for d in variable.declarations} | {view for view, _ in variable.usages}
    if any(_is_taken(variable, view, rule.new, rivals) for view in views):
        message = f"`{rule.new}` already means something else in its scope. Rename one of the two by hand."
        yield Obstacle("name-clash", message)


def _of_scope(declaration: Declaration) -> Iterator[Obstacle]:
    view = declaration.view
    source = view.source
    if declaration.in_macro_call:
        yield Obstacle("macro-argument", "A macro decides how far this variable reaches. Rename it by hand.")
    scope = view.base + declaration.start, view.base + declaration.end
    if any(
        whole_word(declaration.name).search(pragma[0]) for pragma in _PRAGMA.finditer(source.text, *scope)
    ):
        yield Obstacle("macro-argument", "A _Pragma in its scope may name it. Rename it by hand.")
    if view.macro:
        return
    if source.fragment and declaration.end >= len(view.code):
        yield Obstacle("fragment", "Its scope goes on outside this piece of code. Rename it by hand.")
    if not view.balanced and not source.fragment:
        yield Obstacle(
            "unbalanced", "The file's braces do not pair up, so its scope is unknown. Rename it by hand."
        )
    if source.has_directive(declaration.start, declaration.end) and _includes_use(declaration):
        yield Obstacle("included-use", "A file that is included in its scope may use it. Rename it by hand.")


def _includes_use(declaration: Declaration) -> bool:
    source = declaration.view.source
    code = source.codebase
    for line in source.includes:
        if declaration.start < line.directive.start < declaration.end:
            path = code.includes.resolve(source.path, line.name, line.quoted)
            if path is None or whole_word(declaration.name).search(code.outline(path).code):
                return True
    return False


def _is_taken(variable: Variable, view: View, new: str, rivals: Sequence[VariableRule]) -> bool:
    source = view.source
    if view.macro and view.macro.has_parameter(new):
        return True
    if any(m.parameters is None for m in source.codebase.macros.active(new, source, variable.offset)):
        return True
    return _collides(variable, bindings_of(view, new), None) or any(
        _collides(variable, bindings_of(view, rival.old), partial(is_wanted, rule=rival)) for rival in rivals
    )


def _collides(
    variable: Variable, others: Bindings | None, only: Callable[[Declaration], bool] | None
) -> bool:
    """Whether giving the variable the name of `others` would redeclare one or rebind a use."""
    if not others or not (others.declarations or others.usages):
        return False
    own = [declaration for declaration in variable.declarations if declaration.view is others.view]
    for view, usage in variable.usages:
        outermost = usage.bound[-1].start if usage.bound else -1
        inner = filter(only, others.around(usage.position)) if view is others.view else ()
        if any(other.start >= outermost for other in inner):
            return True
        if view is others.view and (parameters := parameters_after_capture(view, usage.position)):
            beside = filter(only, others.around(parameters[1]))
            if any(other.position > parameters[0] for other in beside):
                return True
    return any(
        _redeclares(d, others, only) or _captures(d, others, only) or _repeats_capture(d, others, only)
        for d in own
    )


def _repeats_capture(
    declaration: Declaration, others: Bindings, only: Callable[[Declaration], bool] | None
) -> bool:
    """A lambda cannot have a parameter and a capture of one name."""
    view = others.view
    opening = view.enclosing(declaration.position)
    if opening < 0 or view.code[opening] != "(" or (callee := callee_of(view, opening))[0] != "]":
        return False
    return any(
        parameters_after_capture(view, usage.position) and (only is None or any(map(only, usage.bound)))
        for usage in others.usages_between(view.opening(callee[1]), callee[1])
    )


def _redeclares(
    declaration: Declaration, others: Bindings, only: Callable[[Declaration], bool] | None
) -> bool:
    ends = _scope_ends(declaration)
    return any(
        (other.kind is Kind.TYPE_PARAMETER or not ends.isdisjoint(_scope_ends(other)))
        and not exclusive(other.arms, declaration.arms)
        for end in ends
        for other in filter(only, others.scopes.around(end))
    )


def _scope_ends(declaration: Declaration) -> set[int]:
    """In `if (T x = f()) {} else {}`, `x` shares a scope with both blocks."""
    view = declaration.view
    opening = view.enclosing(declaration.position)
    if opening < 0 or view.code[opening] != "(":
        return {declaration.end}
    token, brace = view.next_token(view.closing(opening) + 1)
    return {declaration.end, view.closing(brace) if token == "{" else declaration.end}


def _captures(declaration: Declaration, others: Bindings, only: Callable[[Declaration], bool] | None) -> bool:
    view = others.view
    return any(
        (not usage.bound or usage.bound[-1].start < declaration.start)
        and (only is None or any(map(only, usage.bound)))
        and not exclusive(declaration.arms, view.source.conditionals.at(view.base + usage.position))
        for usage in others.usages_between(declaration.start, declaration.end)
    )
