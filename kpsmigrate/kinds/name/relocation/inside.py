"""Keeping the meaning of the names in a statement that leaves its namespace."""

import re
from collections.abc import Iterator

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.semantics.operators import Operator, operators_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling, common_depth
from kpsmigrate.kinds.name.departures import Departure, Lost
from kpsmigrate.kinds.name.lost_operators import operators_before
from kpsmigrate.kinds.name.moves import Moves, scopes_only_around
from kpsmigrate.kinds.name.qualifying import Qualifier
from kpsmigrate.kinds.name.relocation.calls import needs_its_arguments
from kpsmigrate.kinds.name.relocation.friends import are_all_friends, friend_at
from kpsmigrate.kinds.name.relocation.selection import Moving, leader_of, moving_at
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.spelling import qualifier_edit


class MovedCode(Qualifier):
    """It leaves the namespace of `from` itself behind, where a namespace's block takes that along."""

    def __init__(self, moves: Moves, moving: Moving) -> None:
        rule, statement = moving.rule, moving.statement
        old, new = rule.old[:-1], rule.new[:-1]
        lost, gained = scopes_only_around(old, new), scopes_only_around(new, old)
        self._moving = moving
        span = statement.start, statement.end
        super().__init__(Departure(moves, rule, statement.variant, span, lost, gained))

    def results(self) -> Iterator[Edit | Lost | Diagnostic]:
        yield from super().results()
        yield from self._local_externs()
        for line in self._variant.source.includes:
            if self._departure.span[0] < line.directive.start < self._departure.span[1]:
                message = "The names in that file may change their meaning in {new}. Move {old} by hand."
                yield self._departure.diagnostic(line.directive.start, message)

    def _local_externs(self) -> Iterator[Diagnostic]:
        """`extern int n;` in a function declares `n` in the namespace around that."""
        variant, departure = self._variant, self._departure
        for position, word in words_in(variant.code, *departure.span):
            declared = declarations_of(variant, word).by_position.get(position)
            scope = declared.other_scope if declared and declared.kind is not Kind.CONSTANT else None
            if declared and declared.is_local and scope == departure.rule.old[:-1]:
                message = f"In {{new}}, this would declare another `{word}`. Declare it outside the function."
                yield departure.diagnostic(position, message)

    def _operators(self) -> list[Operator]:
        """In a namespace inside the old one, the operators that go along hide those that stay."""
        old, moves = self._departure.rule.old[:-1], self._moves
        around = [] if old in self._departure.lost else operators_before(self._departure, [old])
        everywhere = operators_of(self._code, old, self._code.visibility.everything) if around else ()
        hiding = {each.symbol for each in everywhere if leader_of(moves, each) or is_generic(*each[:2])}
        operators = [
            *super()._operators(),
            *(each for each in around if each.symbol in hiding),
            *self._hidden_operators(),
        ]
        return [each for each in operators if not moving_at(moves, each.variant, each.position)]

    def _hidden_operators(self) -> list[Operator]:
        """Any operator of the new namespace hides those of the namespaces around it."""
        departure, rule = self._departure, self._departure.rule
        symbols = {each.symbol for each in operators_before(departure, departure.gained)}
        symbols -= {each.symbol for each in operators_before(departure, departure.lost)} if symbols else set()
        shared = [rule.old[:depth] for depth in range(common_depth(rule.old[:-1], rule.new[:-1]) + 1)]
        return (
            [each for each in operators_before(departure, shared) if each.symbol in symbols]
            if symbols
            else []
        )

    def _as_argument(self, position: int, name: FullName, uses: set[Use]) -> Lost | None:
        return super()._as_argument(position, name, uses) if Use.PLAIN in uses else None

    def _plainly_qualified(self, position: int, binding: Binding) -> Edit | Lost | None:
        variant, name, declared = self._variant, binding.names[-1], binding.declaration
        if variant.previous_token(position)[0] in TAGS and _is_friend_class(variant, position):
            return None
        if self._is_nominated(position, binding):
            return None
        if variant.previous_token(variant.previous_token(position)[1])[0] in ("cleanup", "__cleanup__"):
            return self._departure.lost_name(position, name, "This means")  # GCC takes only a word there
        members = self._departure.end.members(name[:-1], name[-1])
        if are_all_friends(members):  # lookup goes on outward
            outer = ((*scope, name[-1]) for scope in reversed(self._departure.lost) if scope != name[:-1])
            found = next((each for each in outer if self._departure.end.members(each[:-1], each[-1])), None)
            return self._departure.lost_name(position, found, "This call may mean") if found else None
        if needs_its_arguments(Site(self._moves, variant, position, name[-1]), name):
            return self._departure.lost_name(position, name, "This call may mean")
        if declared and declared.kind is Kind.USING and len(members) == 1:
            target = binding.alias_chain[len(binding.names) :][:1]
            if target and not self._moves.by_old.get(target[0]):
                return qualifier_edit(self._moves, variant, position, target[0])
        return super()._plainly_qualified(position, binding)

    def _is_nominated(self, position: int, binding: Binding) -> bool:
        """After `using namespace a;`, a definition `U T::f() {` that keeps its place finds `a::U`."""
        departure, word = self._departure, binding.names[-1][-1]
        if self._moving.is_enclosed or departure.may_gain(word):
            return False
        around = self._code.lookup.resolve(self._variant, departure.span[0], Spelling((word,)))
        inside = self._code.lookup.resolve(self._variant, position, Spelling((word,)))
        return {each.declaration for each in around} == {each.declaration for each in inside} != {None}

    def _may_be_undeclared(self, word: str) -> bool:
        """A statement is short, so each of its words can be asked about."""
        return bool(self._departure.lost)

    def _home_of(self, word: str) -> FullName | None:
        """A generated header may declare it, too."""
        homes = (scope for scope in reversed(self._departure.lost) if self._is_spelled_in(scope, word))
        return super()._home_of(word) or next(homes, None)

    def _is_spelled_in(self, scope: FullName, word: str) -> bool:
        """Whether some code qualifies a word with the namespace, and nothing in the root declares it."""
        code, qualifying = self._code, holding(scope[-1], f" :: {re.escape(word)}")
        for source in map(code.source_file, code.tree.gather(qualifying, code.files)):
            for site in (Site(self._moves, *place, word) for place in source.code_places(word)):
                bindings = site.resolve(site.name.spelling) if len(site.name.parts) > 1 else []
                if any((*scope, word) in each.names and not each.declaration for each in bindings):
                    return not code.index(word).everywhere(code.visibility.everything)
        return False


def _is_friend_class(variant: Variant, position: int) -> bool:
    friend = friend_at(variant, position)
    return friend is not None and friend.name.start == position
