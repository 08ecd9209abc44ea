"""Which declaration each use of one word is bound to, counting what macros declare and read."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from kpsmigrate.cpp.arguments import Role, Use, argument_spans, call_around
from kpsmigrate.cpp.declarations import Declaration, Declarations, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.directives import Arms, exclusive, is_pragma_operand
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import Span, whole_word
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import Spelling
from kpsmigrate.cpp.references import is_looked_up
from kpsmigrate.cpp.statements import statement_end
from kpsmigrate.cpp.view import View

_position = attrgetter("position")
_TYPE_KEYS = ("struct", "class", "union", "enum")
# Two patterns, since only one that starts with a literal is found quickly.
_CLASSES_WITH_BASES = [re.compile(rf"{key}(?=\b[^;{{}}():<]*:[^:])") for key in ("struct", "class")]


class Usage(NamedTuple):
    position: int
    bound: list[Declaration]  # several where `#if` arms disagree; none for a member or a global
    macro: Macro | None = None  # the macro that is expanded here and reads the word
    problem: str = ""  # the code of a finding


class Bindings:
    """Of one word in one view."""

    def __init__(self, view: View, word: str) -> None:
        self.view = view
        self.word = word
        self.origins: dict[Declaration, Macro] = {}  # of the declarations that an expanded macro makes
        self._own = declarations_of(view, word)
        self.scopes = self._own
        self._declared_by_argument: list[Declaration] = []
        is_parameter = view.macro is not None and view.macro.has_parameter(word)
        mentions = [] if is_parameter else list(self._mentions())
        mentions += self._expansions()
        self.declarations = [*self._own.all, *self._declared_by_argument, *self.origins]
        if len(self.declarations) > len(self._own.all):
            self.scopes = Declarations(self.declarations)
        self.usages = [self._bind(usage) for usage in sorted(mentions, key=_position)]

    def usages_between(self, start: int, end: int) -> list[Usage]:
        usages = self.usages
        return usages[bisect_left(usages, start, key=_position) : bisect_right(usages, end, key=_position)]

    def around(self, position: int) -> list[Declaration]:
        """The declarations that reach a position in some configuration, innermost first."""
        found = list(self.scopes.around(position))
        if found and (arms := self.view.source.conditionals.at(self.view.base + position)):
            return [declaration for declaration in found if not exclusive(declaration.arms, arms)]
        return found

    def _mentions(self) -> Iterator[Usage]:
        view, word = self.view, self.word
        arguments = view.source.codebase.arguments
        for match in whole_word(word).finditer(view.code):
            start, end = match.span()
            if start in self._own.by_position or not is_looked_up(view, start, end):
                continue
            if view.next_token(end)[0] == "::" or view.previous_token(start)[0] in _TYPE_KEYS:
                continue
            roles = arguments.roles(view, start, end)
            yield from self._in_argument(start, roles) if roles else [Usage(start, [])]
        if not view.macro:
            yield from self._in_pragmas()

    def _in_argument(self, position: int, roles: list[Role]) -> Iterator[Usage]:
        uses = {role.use for role in roles} - {Use.STRING}
        problem = "macro-argument" if uses - {Use.PLAIN, Use.DECLARED} else ""
        if declared := [role.declaration for role in roles if role.declaration]:
            call = call_around(self.view, position)
            assert call
            close = self.view.closing(call.opening)
            end = max(self._end_in_caller(each, call.position, close + 1) or close for each in declared)
            own = self._in_caller(declared[0], call.position, (call.position, end))
            own.position, own.in_macro_call = position, bool(problem)
            self._declared_by_argument.append(own)
        elif uses & {Use.PLAIN, Use.PASTED}:
            yield Usage(position, [], problem=problem)

    def _in_pragmas(self) -> Iterator[Usage]:
        source = self.view.source
        for pragma in source.pragmas:
            for match in whole_word(self.word).finditer(source.text, pragma.operand, pragma.end):
                is_operand = is_pragma_operand(source.text, pragma, match.start())
                if is_operand and not source.comment_at(match.start()):
                    yield Usage(match.start(), [])

    def _expansions(self) -> Iterator[Usage]:
        view = self.view
        table = view.source.codebase.macros
        # The file's own code, since a view has braces in place of a macro that opens a block.
        code = view.code if view.macro else view.source.code
        for position, name in table.reaching(self.word).whole_words(code.encode("latin-1")):
            if view.code[position] == " " or (view.macro and view.macro.has_parameter(name)):
                continue
            for macro in table.active(name, view.source, view.base + position):
                inner = bindings_of(macro.body, self.word)
                if inner and any(not usage.bound for usage in inner.usages):
                    yield Usage(position, [], macro)
                for declaration in inner.declarations if inner else ():
                    for span in self._reach(macro, declaration, position):
                        self.origins[self._in_caller(declaration, position, span)] = macro

    def _reach(self, macro: Macro, declaration: Declaration, position: int) -> Iterator[Span]:
        """The parts of the caller that see a macro's declaration: arguments, and what follows the call."""
        view, after = self.view, position + len(macro.name)
        token, opening = view.next_token(after)
        if macro.parameters is not None and token == "(":
            after = view.closing(opening) + 1
            for number, span in enumerate(argument_spans(view, opening)):
                parameter = macro.parameter_for(number)
                if parameter and whole_word(parameter).search(
                    macro.body.code, declaration.start, declaration.end
                ):
                    yield span
        if end := self._end_in_caller(declaration, position, after):
            yield after, end

    def _end_in_caller(self, declaration: Declaration, position: int, after: int) -> int | None:
        view, body = self.view, declaration.view
        if not outlives_macro(declaration):
            return None
        if view.code[position] in "{}" or body.block_at(declaration.position).parent:
            return view.block_at(after).close
        heads_statement = body.enclosing(declaration.position) >= 0  # `for (int i = 0; i < n; ++i)`
        return statement_end(view, after) if heads_statement else view.block_at(position).close

    def _in_caller(self, declaration: Declaration, position: int, span: Span) -> Declaration:
        view, body = self.view, declaration.view
        in_function = view.macro or head_of(view, view.block_at(position)).kind is BlockKind.CODE
        is_member = not in_function and body.enclosing(declaration.position) < 0
        kind = Kind.FIELD if is_member else declaration.kind
        return replace(
            declaration,
            name=self.word,
            kind=kind,
            view=view,
            position=position,
            start=span[0],
            end=span[1],
            scope=None,
        )

    def _bind(self, usage: Usage) -> Usage:
        visible = self.around(usage.position)
        if not visible:
            return usage
        view, position = self.view, usage.position
        conditionals = view.source.conditionals
        arms = conditionals.at(view.base + position)
        candidates: list[Arms] = []
        for count, declaration in enumerate(visible, 1):
            candidates.append(declaration.arms)
            if conditionals.cover(candidates, arms):
                if not self._holds_derived_class(visible[0]):
                    usage.bound.extend(visible[:count])
                    return usage
                visible = visible[:count]
                break
        meanings = view.source.codebase.lookup.resolve(view, position, Spelling((self.word,)))
        found = {meaning.declaration for meaning in meanings if meaning.declaration}
        if found and found.isdisjoint(visible) and visible[0] in self._own.all:
            return usage  # a local class inherits the name
        problem = "ambiguous" if any(declaration.scope is not None for declaration in found) else ""
        return usage._replace(bound=visible, problem=usage.problem or problem)

    def _holds_derived_class(self, declaration: Declaration) -> bool:
        starts = self._derived_classes
        return bisect_left(starts, declaration.start) < bisect_left(starts, declaration.end)

    @cached_property
    def _derived_classes(self) -> list[int]:
        return sorted(
            match.start() for head in _CLASSES_WITH_BASES for match in head.finditer(self.view.code)
        )


def outlives_macro(declaration: Declaration) -> bool:
    return declaration.view.macro is not None and declaration.end >= len(declaration.view.code)


def bindings_of(view: View, word: str) -> Bindings | None:
    """None for a macro that is met again inside its own expansion."""
    known: dict[str, Bindings | None] = view.memos[Bindings]
    if word not in known:
        known[word] = None
        known[word] = Bindings(view, word)
    return known[word]
