"""Which `#if` arms are compiled, given the values that some macros may have."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice, product

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.conditions import UNKNOWN, MacroState, Value, condition_tokens, evaluate
from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS, Directive, macro_name
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.workspace.tree import is_header

KnownMacros = Mapping[str, Sequence[MacroState]]  # a name may hold `*`

_MAX_CONFIGURATIONS = 256


class Compiled(IntEnum):
    NEVER = 0
    SOMETIMES = 1
    ALWAYS = 2


_BRANCHES: Memo[None, dict[int, list[Directive]]] = Memo()


class Liveness:
    def __init__(self, known: KnownMacros) -> None:
        self._known = known
        self._states = cache(self._find_states)
        self._unread: dict[str, bool] = {}
        self._tests: dict[tuple[str, Directive], Compiled] = {}

    def at(self, source: SourceFile, offset: int) -> Compiled:
        compiled = Compiled.ALWAYS
        for arm in source.conditionals.at(offset):
            *earlier, own = _branches(source)[arm.conditional][: arm.number + 1]
            failing = (Compiled(Compiled.ALWAYS - self._holds(source, test)) for test in earlier)
            compiled = min(compiled, self._holds(source, own), *failing)
        return compiled

    def is_dead(self, source: SourceFile, offset: int) -> bool:
        """Also in a header that only dead code includes."""
        return self.at(source, offset) is Compiled.NEVER or self._is_unread(source)

    def _is_unread(self, source: SourceFile) -> bool:
        code, path = source.codebase, source.path
        if path not in self._unread:
            self._unread[path] = False  # includes may form a circle
            lines = (
                list(code.visibility.includers(path)) if code.tree.is_source(path) and is_header(path) else []
            )
            dead = (self.is_dead(code.source_file(includer), offset) for includer, offset in lines)
            self._unread[path] = bool(lines) and all(dead)
        return self._unread[path]

    def _find_states(self, name: str) -> Sequence[MacroState]:
        """Empty for a macro that is not known."""
        alike = (states for glob, states in self._known.items() if fnmatchcase(name, glob))
        return self._known.get(name) or next(alike, ())

    def _holds(self, source: SourceFile, test: Directive) -> Compiled:
        key = source.path, test
        if source.fragment:  # several may share a path
            return self._judge(source, test)
        if key not in self._tests:
            self._tests[key] = Compiled.SOMETIMES  # a macro may be defined under a test of itself
            self._tests[key] = self._judge(source, test)
        return self._tests[key]

    def _judge(self, source: SourceFile, test: Directive) -> Compiled:
        if test.keyword == "else":
            return Compiled.ALWAYS
        condition = condition_tokens(source.text[test.operand : test.end])
        if test.keyword.endswith("def"):
            negation = ["!"] if test.keyword.endswith("ndef") else []
            condition = [*negation, "defined", macro_name(source.text, test)]
        truths = {None if value is None else bool(value) for value in self._values(source, test, condition)}
        if truths == {True}:
            return Compiled.ALWAYS
        return Compiled.NEVER if truths == {False} else Compiled.SOMETIMES

    def _values(
        self, source: SourceFile, place: Directive, condition: list[str], expanding: tuple[str, ...] = ()
    ) -> set[Value]:
        """Those that a condition takes, over all states of its macros."""
        words = [word for word in dict.fromkeys(condition) if word.isidentifier()]
        states = (self._states(word) or self._derived(word, source, place, expanding) for word in words)
        configurations = list(islice(product(*states), _MAX_CONFIGURATIONS + 1))
        if len(configurations) > _MAX_CONFIGURATIONS:
            return {None}
        return {evaluate(condition, dict(zip(words, each, strict=True))) for each in configurations}

    def _derived(
        self, name: str, source: SourceFile, place: Directive, expanding: tuple[str, ...]
    ) -> Sequence[MacroState]:
        """The states of a project's own switch that follows from the known macros."""
        macros = [] if name in expanding else source.codebase.macros.active(name, source, place.start - 1)
        live = [macro for macro in macros if self._of_definition(macro) is not Compiled.NEVER]
        if len(live) != 1 or live[0].parameters is not None or self._of_definition(live[0]) < Compiled.ALWAYS:
            return [UNKNOWN]
        macro, body = live[0], condition_tokens(live[0].body.code)
        # Any other switch is there for people to flip.
        if not macro.source.conditionals.at(macro.body_start) and not any(map(self._states, body)):
            return [UNKNOWN]
        return [MacroState(True, value) for value in self._values(source, place, body, (*expanding, name))]

    def _of_definition(self, macro: Macro) -> Compiled:
        return self.at(macro.source, macro.body_start - 1)


def _branches(source: SourceFile) -> dict[int, list[Directive]]:
    """The directives that start the arms of each conditional, by the offset of its `#if`."""
    known = source.memos[_BRANCHES]
    if None not in known:
        branches = known[None] = {}
        for directive in source.directives:
            if directive.keyword in (*OPENERS, *ALTERNATIVES) and (
                arms := source.conditionals.at(directive.end)
            ):
                branches.setdefault(arms[-1].conditional, []).append(directive)
    return known[None]
