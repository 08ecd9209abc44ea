"""Why a variable cannot be renamed."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.preprocess.directives import exclusive
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import unparsed_in
from kpsmigrate.cpp.syntax.heads import BlockKind, callee_before, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.statements import lambda_capturing
from kpsmigrate.kinds.variable.bindings import VariableScopes, bindings_of
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.variables import Variable


class Obstacle(NamedTuple):
    code: Reason
    message: str


UNPARSED = Obstacle(
    "unparsed", "A statement that may declare this variable cannot be parsed. Rename it by hand."
)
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
        if _may_be_field(declaration, variable):
            yield Obstacle("macro-argument", "A macro may make a class of its block. Rename it by hand.")
    if _may_lack_head(variable):
        yield Obstacle("ambiguous", "Some builds take its function's head from elsewhere. Rename it by hand.")
    yield from (Obstacle(u.problem, _OF_USAGE[u.problem]) for _, u in variable.usages if u.problem)
    variants = {d.variant for d in variable.declarations} | {variant for variant, _ in variable.usages}
    if any(_is_taken(variable, variant, rule.new, rivals) for variant in variants):
        message = f"`{rule.new}` already means something else in its scope. Rename one of the two by hand."
        yield Obstacle("name-clash", message)


def _of_scope(declaration: Declaration) -> Iterator[Obstacle]:
    variant = declaration.variant
    source = variant.source
    if declaration.in_macro_call:
        yield Obstacle("macro-argument", "A macro decides how far this variable reaches. Rename it by hand.")
    if any(declaration.start <= at <= declaration.end for at in unparsed_in(variant, declaration.name)):
        yield UNPARSED
    scope = variant.base + declaration.start, variant.base + declaration.end
    if any(
        whole_word(declaration.name).search(pragma[0]) for pragma in _PRAGMA.finditer(source.text, *scope)
    ):
        yield Obstacle("macro-argument", "A _Pragma in its scope may name it. Rename it by hand.")
    if variant.macro:
        return
    if source.fragment and declaration.end >= len(variant.code):
        yield Obstacle("fragment", "Its scope goes on outside this piece of code. Rename it by hand.")
    if not variant.balanced and not source.fragment:
        yield Obstacle(
            "unbalanced", "The file's braces do not pair up, so its scope is unknown. Rename it by hand."
        )
    # The body of a function may be in a file that is included after its head.
    is_head = variant.code.startswith(")", declaration.end)
    end = variant.next_token(declaration.end + 1)[1] if is_head else declaration.end
    if source.has_directive(declaration.start, end) and _includes_use(declaration, end):
        yield Obstacle("included-use", "A file that is included in its scope may use it. Rename it by hand.")


def _may_lack_head(variable: Variable) -> bool:
    """Whether it is a parameter, and the body is compiled where none of its lists of parameters is."""
    own = [each for each in variable.written if each.arms and not each.variant.macro]
    if not own or len(own) < len(variable.written):
        return False
    openings = [each.variant.enclosing(each.position) for each in own]
    variant, end = own[0].variant, own[0].end
    if not variant.code.startswith("}", end) or not variant.code.startswith("(", max(openings[0], 0)):
        return False
    conditionals = variant.source.conditionals
    return not conditionals.cover(list(map(conditionals.at, openings)), conditionals.at(end))


def _may_be_field(declaration: Declaration, variable: Variable) -> bool:
    """As in `TEST_GROUP(Stack) { int size; };`. A statement that uses it shows the block to be code."""
    variant = declaration.variant
    block, macros = variant.block_at(declaration.position), variant.source.codebase.macros
    if (
        variant.next_token(min(block.close + 1, len(variant.code)))[0] != ";"
        or declaration.end != block.close
    ):
        return False
    callee = callee_before(variant, block)[0]
    if not block.parent or not (callee in macros or macros.may_decorate(callee)):
        return False
    is_outermost = head_of(variant, block.parent).kind is BlockKind.NAMESPACE and not variant.macro
    uses = (usage.position for user, usage in variable.usages if user is variant)
    return is_outermost and not any(
        at != declaration.position and variant.block_at(at) is block for at in uses
    )


def _includes_use(declaration: Declaration, end: int) -> bool:
    """A file that is not found, or that a macro names, may."""
    source = declaration.variant.source
    code, files = source.codebase, dict(zip(*source.included, strict=True))
    for directive in source.directives:
        if declaration.start < directive.start < end and directive.keyword.startswith("include"):
            if directive.start not in files:
                return True
            paths = code.visibility.paths(code.visibility.closure(files[directive.start]))
            if any(whole_word(declaration.name).search(code.source_file(path).code) for path in paths):
                return True
    return False


def _is_taken(variable: Variable, variant: Variant, new: str, rivals: Sequence[VariableRule]) -> bool:
    source = variant.source
    if variant.macro and variant.macro.has_parameter(new):
        return True
    if any(m.parameters is None for m in source.codebase.macros.active(new, source, variable.offset)):
        return True
    return _collides(variable, bindings_of(variant, new), None) or any(
        _collides(variable, bindings_of(variant, rival.old), partial(is_wanted, rule=rival))
        for rival in rivals
    )


def _collides(
    variable: Variable, others: VariableScopes | None, only: Callable[[Declaration], bool] | None
) -> bool:
    """Whether giving the variable the name of `others` would redeclare one or rebind a use."""
    if not others or not (others.declarations or others.usages):
        return False
    own = [declaration for declaration in variable.declarations if declaration.variant is others.variant]
    for variant, usage in variable.usages:
        outermost = usage.bound[-1].start if usage.bound else -1
        inner = filter(only, others.around(usage.position)) if variant is others.variant else ()
        if any(other.start >= outermost for other in inner):
            return True
        if variant is others.variant and (parameters := _parameters_of_capturer(variant, usage.position)):
            beside = filter(only, others.around(parameters.end - 1))
            if any(other.position > parameters.start for other in beside):
                return True
    return any(
        _redeclares(d, others, only) or _captures(d, others, only) or _repeats_capture(d, others, only)
        for d in own
    )


def _repeats_capture(
    declaration: Declaration, others: VariableScopes, only: Callable[[Declaration], bool] | None
) -> bool:
    """A lambda cannot have a parameter and a capture of one name."""
    variant = others.variant
    opening = variant.enclosing(declaration.position)
    if opening < 0 or variant.previous_token(opening)[0] not in ("]", ">"):
        return False
    return any(
        (parameters := _parameters_of_capturer(variant, usage.position))
        and parameters.start == opening
        and (only is None or any(map(only, usage.bound)))
        for usage in others.usages_between(variant.statement_start(opening), opening)
    )


def _parameters_of_capturer(variant: Variant, position: int) -> Node | None:
    function = lambda_capturing(variant, position)
    declarator = function and function.field("declarator")
    return declarator and declarator.field("parameters")


def _redeclares(
    declaration: Declaration, others: VariableScopes, only: Callable[[Declaration], bool] | None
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
    variant = declaration.variant
    opening = variant.enclosing(declaration.position)
    if opening < 0 or variant.code[opening] != "(":
        return {declaration.end}
    token, brace = variant.next_token(variant.closing(opening) + 1)
    return {declaration.end, variant.closing(brace) if token == "{" else declaration.end}


def _captures(
    declaration: Declaration, others: VariableScopes, only: Callable[[Declaration], bool] | None
) -> bool:
    variant = others.variant
    return any(
        (not usage.bound or usage.bound[-1].start < declaration.start)
        and (only is None or any(map(only, usage.bound)))
        and not exclusive(declaration.arms, variant.source.conditionals.at(variant.base + usage.position))
        for usage in others.usages_between(declaration.start, declaration.end)
    )
