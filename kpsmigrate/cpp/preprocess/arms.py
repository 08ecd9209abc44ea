"""Whole-file readings for conditionals whose arms cannot stand side by side.

    #ifdef WIDE
    if (x > 4) {
    #else
    if (x > 0) {
    #endif

Each variant keeps one arm of every such conditional, and together they keep every arm.
Arms that hold whole statements stay in all variants.
"""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS, Directive, condition_of
from kpsmigrate.cpp.preprocess.lexer import Span

MAX_VARIANTS = 64
_LONGEST_HEAD = 1000
_CONTROL_HEAD = re.compile(r"\b(?:else|(?:if|while)\b[^;{}]*|for\b[^{}]*)\Z")
# A label, or a macro such as `Q_OBJECT`.
_WHOLE_WITHOUT_SEMICOLON = re.compile(r"(?:\A[\s\w]*+|\bcase\b.*)(?<!:):\Z|[A-Z\d_]{3}\Z", re.DOTALL)
_BRACE = re.compile("[{}]")
_FIRST_TOKEN = re.compile(r"\w+|\S")
_AFTER_PARAMETERS = ("{", ":", ",", "=", "const", "noexcept", "try")

_Facts = dict[str, bool]


@dataclass(eq=False)
class _Branch:
    directive: Directive | None  # None for the `#else` that is not written
    end: int = 0
    nested: list[list["_Branch"]] = field(default_factory=list)  # the ragged conditionals in it
    kept: bool = False

    @property
    def done(self) -> bool:
        return self.kept and all(branch.done for branches in self.nested for branch in branches)


def dropped_spans(text: str, code: str, directives: list[Directive]) -> list[list[Span]] | None:
    """For each variant, the spans that it leaves out. None where that would take too many variants."""
    conditionals = _ragged_conditionals(code, directives)
    variants: list[list[Span]] = []
    while not variants or not all(branch.done for branches in conditionals for branch in branches):
        if len(variants) == MAX_VARIANTS:
            return None
        facts = {"0": False, "1": True} if not variants else _facts_for_unkept(text, conditionals)
        variants.append([])
        _choose(text, conditionals, facts, variants[-1], forced=len(variants) > 1)
    return variants


def _ragged_conditionals(code: str, directives: list[Directive]) -> list[list[_Branch]]:
    top = _Branch(None)
    stack = [[top]]
    for directive in directives:
        if directive.keyword in OPENERS:
            stack.append([_Branch(directive)])
        elif len(stack) > 1 and directive.keyword in ALTERNATIVES:
            stack[-1][-1].end = directive.start
            stack[-1].append(_Branch(directive))
        elif len(stack) > 1 and directive.keyword == "endif":
            branches = stack.pop()
            branches[-1].end = directive.start
            bodies = [code[branch.directive.end : branch.end] for branch in branches if branch.directive]
            if _is_ragged(bodies) or _continues_statement(code, branches[0], bodies):
                last = branches[-1].directive
                unwritten = [] if last and last.keyword == "else" else [_Branch(None)]
                stack[-1][-1].nested.append(branches + unwritten)
            else:
                stack[-1][-1].nested += (inner for branch in branches for inner in branch.nested)
    return top.nested


def _is_ragged(bodies: list[str]) -> bool:
    if any(body.count("{") != body.count("}") or body.count("(") != body.count(")") for body in bodies):
        return True
    endings = [ending for body in bodies if (ending := body.rstrip()[-1:])]
    return len(endings) > 1 and (
        any(ending not in ";}" for ending in endings) or any(map(_leaves_block, bodies))
    )


def _leaves_block(body: str) -> bool:
    """As `} else {` does, though its braces are as many."""
    return min(accumulate(1 if brace == "{" else -1 for brace in _BRACE.findall(body)), default=0) < 0


def _continues_statement(code: str, first: _Branch, bodies: list[str]) -> bool:
    """Whether each arm holds the rest of one statement, such as the body of a function or loop."""
    starts = [start[0] for body in bodies if (start := _FIRST_TOKEN.search(body))]
    if len(starts) < 2 or not first.directive:
        return False
    if "else" in starts or "catch" in starts:
        return True
    above = code[max(0, first.directive.start - _LONGEST_HEAD) : first.directive.start].rstrip()
    if not above or above.endswith((";", "{", "}")):
        return False
    if above.endswith(")"):  # a macro's call needs no semicolon
        return any(each in _AFTER_PARAMETERS for each in starts) or _CONTROL_HEAD.search(above) is not None
    statement = above[max(map(above.rfind, ";{}")) + 1 :]
    is_class_head = statement.split()[0] in ("struct", "class")
    return "=" in starts or is_class_head or not _WHOLE_WITHOUT_SEMICOLON.search(statement)


def _tests(text: str, branches: list[_Branch], chosen: _Branch) -> _Facts:
    tests = {}
    for branch in branches:
        if branch.directive and branch.directive.keyword != "else":
            test, value = condition_of(text, branch.directive)
            tests[test] = value == (branch is chosen)
        if branch is chosen:
            break
    return tests


def _facts_for_unkept(text: str, conditionals: list[list[_Branch]]) -> _Facts:
    """The tests that select the first arm that no variant has kept yet."""
    for branches in conditionals:
        for branch in branches:
            if not branch.done:
                return _tests(text, branches, branch) | _facts_for_unkept(text, branch.nested)
    return {}


def _choose(
    text: str, conditionals: list[list[_Branch]], facts: _Facts, dropped: list[Span], forced: bool
) -> None:
    """Pick arms that agree with each other, so that a brace opened under a test closes under it."""
    for branches in conditionals:
        possible = [
            branch
            for branch in branches
            if all(facts.get(test, value) == value for test, value in _tests(text, branches, branch).items())
        ]
        # The first unkept arm is taken even if its tests contradict each other, or this would never end.
        wanted = [branch for branch in (branches if forced else possible) if not branch.done]
        chosen = (wanted or possible or branches)[0]
        facts.update(_tests(text, branches, chosen))
        dropped += ((b.directive.end, b.end) for b in branches if b is not chosen and b.directive)
        chosen.kept = True
        _choose(text, chosen.nested, facts, dropped, forced and bool(wanted))
        forced = forced and not wanted
