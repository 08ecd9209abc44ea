"""Which declaration each use of one word is bound to, counting what macros declare and read."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.preprocess.directives import Arms, exclusive, is_pragma_operand
from kpsmigrate.cpp.preprocess.lexer import Span, positions_of, whole_word
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Declarations, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import ArgumentRole, Use, call_around
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import statement_end

_position = attrgetter("position")
_TYPE_KEYS = ("struct", "class", "union", "enum")


class Usage(NamedTuple):
    position: int
    bound: list[Declaration]  # several where `#if` arms disagree; none for a member or a global
    macro: Macro | None = None  # the macro that is expanded here and reads the word
    problem: Reason | None = None  # the code of a finding


class VariableScopes:
    """Of one word in one variant."""

    def __init__(self, variant: Variant, word: str) -> None:
        self.variant = variant
        self.word = word
        self.origins: dict[Declaration, Macro] = {}  # of the declarations that an expanded macro makes
        self._own = declarations_of(variant, word)
        self.scopes = self._own
        self._declared_by_argument: list[Declaration] = []
        is_parameter = variant.macro is not None and variant.macro.has_parameter(word)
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
        if found and (arms := self.variant.source.conditionals.at(self.variant.base + position)):
            return [declaration for declaration in found if not exclusive(declaration.arms, arms)]
        return found

    def _mentions(self) -> Iterator[Usage]:
        variant, word = self.variant, self.word
        arguments = variant.source.codebase.arguments
        for match in whole_word(word).finditer(variant.code):
            start, end = match.span()
            if start in self._own.by_position or not is_looked_up(variant, start, end):
                continue
            if variant.next_token(end)[0] == "::" or variant.previous_token(start)[0] in _TYPE_KEYS:
                continue
            roles = arguments.roles(variant, start, end)
            yield from self._in_argument(start, roles) if roles else [Usage(start, [])]
        if not variant.macro:
            yield from self._in_pragmas()

    def _in_argument(self, position: int, roles: list[ArgumentRole]) -> Iterator[Usage]:
        uses = {role.use for role in roles} - {Use.STRING}
        problem: Reason | None = "macro-argument" if uses - {Use.PLAIN, Use.DECLARED} else None
        if declared := [role.declaration for role in roles if role.declaration]:
            call = call_around(self.variant, position)
            assert call
            close = self.variant.closing(call.opening)
            end = max(self._end_in_caller(each, call.position, close + 1) or close for each in declared)
            own = self._in_caller(declared[0], call.position, (call.position, end))
            own.position, own.in_macro_call = position, bool(problem)
            self._declared_by_argument.append(own)
        elif uses & {Use.PLAIN, Use.PASTED}:
            yield Usage(position, [], problem=problem)

    def _in_pragmas(self) -> Iterator[Usage]:
        source = self.variant.source
        for pragma in source.pragmas:
            for match in whole_word(self.word).finditer(source.text, pragma.operand, pragma.end):
                is_operand = is_pragma_operand(source.text, pragma, match.start())
                if is_operand and not source.comment_at(match.start()):
                    yield Usage(match.start(), [])

    def _expansions(self) -> Iterator[Usage]:
        variant = self.variant
        table = variant.source.codebase.macros
        # The file's own code, since a variant has braces in place of a macro that opens a block.
        code = variant.code if variant.macro else variant.source.code
        for position, name in table.reaching(self.word).whole_words(code.encode("latin-1")):
            if variant.code[position] == " " or (variant.macro and variant.macro.has_parameter(name)):
                continue
            for macro in table.active(name, variant.source, variant.base + position):
                inner = bindings_of(macro.body, self.word)
                if inner and any(not usage.bound for usage in inner.usages):
                    yield Usage(position, [], macro)
                for declaration in inner.declarations if inner else ():
                    for span in self._reach(macro, declaration, position):
                        self.origins[self._in_caller(declaration, position, span)] = macro

    def _reach(self, macro: Macro, declaration: Declaration, position: int) -> Iterator[Span]:
        """The parts of the caller that see a macro's declaration: arguments, and what follows the call."""
        variant, after = self.variant, position + len(macro.name)
        token, opening = variant.next_token(after)
        if macro.parameters is not None and token == "(":
            after = variant.closing(opening) + 1
            for number, span in enumerate(argument_spans(variant, opening)):
                parameter = macro.parameter_for(number)
                if parameter and whole_word(parameter).search(
                    macro.body.code, declaration.start, declaration.end
                ):
                    yield span
        if end := self._end_in_caller(declaration, position, after):
            yield after, end

    def _end_in_caller(self, declaration: Declaration, position: int, after: int) -> int | None:
        variant, body = self.variant, declaration.variant
        if not outlives_macro(declaration):
            return None
        if variant.code[position] in "{}" or body.block_at(declaration.position).parent:
            return variant.block_at(after).close
        heads_statement = body.enclosing(declaration.position) >= 0  # `for (int i = 0; i < n; ++i)`
        return statement_end(variant, after) if heads_statement else variant.block_at(position).close

    def _in_caller(self, declaration: Declaration, position: int, span: Span) -> Declaration:
        variant, body = self.variant, declaration.variant
        in_function = variant.macro or head_of(variant, variant.block_at(position)).kind is BlockKind.CODE
        is_member = (
            not in_function and outlives_macro(declaration) and body.enclosing(declaration.position) < 0
        )
        kind = Kind.FIELD if is_member else declaration.kind
        return replace(
            declaration,
            name=self.word,
            kind=kind,
            variant=variant,
            position=position,
            start=span[0],
            end=span[1],
            scope=None,
        )

    def _bind(self, usage: Usage) -> Usage:
        visible = self.around(usage.position)
        if not visible:
            return usage
        variant, position = self.variant, usage.position
        conditionals = variant.source.conditionals
        arms = conditionals.at(variant.base + position)
        candidates: list[Arms] = []
        for count, declaration in enumerate(visible, 1):
            candidates.append(declaration.arms)
            if conditionals.cover(candidates, arms):
                if not self._is_in_derived_class(position, visible[0]):
                    usage.bound.extend(visible[:count])
                    return usage
                visible = visible[:count]
                break
        bindings = variant.source.codebase.lookup.resolve(variant, position, Spelling((self.word,)))
        found = {binding.declaration for binding in bindings if binding.declaration}
        if found and found.isdisjoint(visible) and visible[0] in self._own.all:
            return usage  # a local class inherits the name
        problem: Reason | None = (
            "ambiguous" if any(declaration.scope is not None for declaration in found) else None
        )
        return usage._replace(bound=visible, problem=usage.problem or problem)

    def _is_in_derived_class(self, position: int, declaration: Declaration) -> bool:
        """Whether a class with bases stands between a use and a declaration."""
        starts = self._class_starts
        if bisect_left(starts, declaration.start) == bisect_left(starts, position):
            return False
        block = self.variant.block_at(position)
        while block.parent and block.open > declaration.start and not head_of(self.variant, block).bases:
            block = block.parent
        return block.open > declaration.start

    @cached_property
    def _class_starts(self) -> list[int]:
        """Where one may start. No head is read in a function that has none."""
        keywords = (at for key in ("struct", "class") for at in positions_of(self.variant.code, key))
        return sorted((*keywords, *self.variant.macro_heads))


_SCOPES: Memo[str, VariableScopes | None] = Memo()


def outlives_macro(declaration: Declaration) -> bool:
    return declaration.variant.macro is not None and declaration.end >= len(declaration.variant.code)


def bindings_of(variant: Variant, word: str) -> VariableScopes | None:
    """None for a macro that is met again inside its own expansion."""
    known = variant.memos[_SCOPES]
    if word not in known:
        known[word] = None
        known[word] = VariableScopes(variant, word)
    return known[word]
