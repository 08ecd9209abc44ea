"""Keeping the meaning of the names in a statement that leaves its namespace."""

from collections.abc import Iterator
from functools import cached_property

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import word_set, words_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.semantics.operators import Operator, operators_of
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, common_depth
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.kinds.name.departures import Departure, Lost
from kpsmigrate.kinds.name.lost_operators import operators_before
from kpsmigrate.kinds.name.moves import Moves, scopes_only_around
from kpsmigrate.kinds.name.qualifying import Qualifier, is_reference
from kpsmigrate.kinds.name.relocation.calls import needs_its_arguments
from kpsmigrate.kinds.name.relocation.friends import are_all_friends, friend_at
from kpsmigrate.kinds.name.relocation.selection import Moving, leader_of, moving_at
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.spelling import qualifier_edit

_MADE_BY_MACROS: Memo[None, list[tuple[FullName, Variant]]] = Memo()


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
        if self._departure.lost:
            yield from self._undeclared_names()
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

    def _undeclared_names(self) -> Iterator[Edit | Lost]:
        """Lookup does not know what a macro or a generated header declares."""
        variant, library = self._variant, standard_library()
        homes: dict[str, FullName | None] = {}
        for position, word in words_in(variant.code, *self._departure.span):
            if word in self._code.macros or word in library.global_names or word == "std":
                continue
            if (
                not is_reference(variant, position, word)
                or position in declarations_of(variant, word).by_position
            ):
                continue
            bindings = self._code.lookup.resolve(variant, position, Spelling((word,)))
            if any(each.declaration or each.names != ((word,),) for each in bindings):
                continue
            if word not in homes:
                homes[word] = self._home_of(word)
            home, uses = homes[word], self._code.arguments.roles(variant, position, position + len(word))
            if home and variant.previous_token(position)[0] not in TAGS:
                edit = None if uses else qualifier_edit(self._moves, variant, position, (*home, word))
                if not uses or Use.PLAIN in {role.use for role in uses}:
                    yield edit or self._departure.lost_name(position, (*home, word), "This means")

    def _home_of(self, word: str) -> FullName | None:
        for scope, output in self._made_by_macros:
            if any(not each.is_local and not each.scope for each in declarations_of(output, word).all):
                return scope
        return next(
            (scope for scope in reversed(self._departure.lost) if self._is_spelled_in(scope, word)), None
        )

    def _is_spelled_in(self, scope: FullName, word: str) -> bool:
        """Whether some code qualifies a word with the namespace, and nothing in the root declares it."""
        code, text = self._code, f"{scope[-1]}::{word}"
        for source in map(code.source_file, code.files_holding(text)):
            for site in (Site(self._moves, *place, word) for place in source.code_places(word)):
                bindings = site.resolve(site.name.spelling) if len(site.name.parts) > 1 else []
                if any((*scope, word) in each.names and not each.declaration for each in bindings):
                    return not code.index(word).everywhere(code.visibility.everything)
        return False

    @cached_property
    def _made_by_macros(self) -> list[tuple[FullName, Variant]]:
        code = self._code
        files = self._departure.end.files | code.visibility.bit(self._variant.source.path)
        return [
            (scope, output)
            for scope in reversed(self._departure.lost)
            for path in code.visibility.paths(code.index(scope[-1]).openers(scope[:-1], files))
            for around, output in _output_in_namespaces(code.source_file(path))
            if around == scope
        ]


def _is_friend_class(variant: Variant, position: int) -> bool:
    friend = friend_at(variant, position)
    return friend is not None and friend.name.start == position


def _output_in_namespaces(source: SourceFile) -> list[tuple[FullName, Variant]]:
    """That of the macros which stand directly in a namespace."""
    known, macros = source.memos[_MADE_BY_MACROS], source.codebase.macros
    if None not in known:
        known[None] = [
            (namespace_at(variant, position), output)
            for variant in source.variants[:1]
            for word in word_set(variant.code)
            if word in macros
            for position in source.offsets_of(word)
            if variant.code.startswith(word, position) and outermost_position(variant, position) == position
            for output in output_of(variant, position, word)
            if ";" in output.code or "{" in output.code or variant.previous_token(position)[0] in ";{}"
        ]
    return known[None]
